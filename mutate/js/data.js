// Injected words inside the app's own content. They are one bare text node after a
// user's, so they take its markup and styles, and no Content-Security-Policy applies.
// The app's nodes are never changed, since a framework may hold on to them.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { select } from './anchor.js';
import { spotsFor } from './content.js';
import { recall, remember } from './own.js';

// On these an app may read its data back from the page, to fill an editor or to save.
const READING = ['click', 'dblclick', 'contextmenu', 'keydown', 'keypress', 'keyup', 'input', 'change', 'submit', 'focusin',
  'focusout', 'focus', 'blur', 'dragstart', 'drop', 'dragend'];
const MOST_TRIES = 12;

/**
 * Calls back as soon as the page's last listener has had an event.
 * @param {Event} event It must be on its way down from the document.
 * @param {() => void} then
 */
function afterListeners(event, then) {
  const done = new AbortController();
  const finish = () => {
    if (done.signal.aborted) return;
    done.abort();
    then();
  };
  const path = event.composedPath();
  const last = event.bubbles ? path.at(-1) : path[0];
  for (const node of path) {
    const check = (/** @type {Event} */ now) => now === event && (event.cancelBubble || node === last) && finish();
    node.addEventListener(event.type, check, { signal: done.signal });
  }
  setTimeout(finish); // for an event that was stopped before any of those
}

/**
 * @param {import('./edit.js').Route['relied']} relied
 * @returns {unknown[]} All that the task's locators and page checks find now.
 */
function findings({ locators = [], texts = [] }) {
  return inOnePass(() => [
    ...locators.flatMap((locator) => [...select(locator), null]),
    ...texts.map((text) => textOf(document.body).includes(fold(text))),
  ]);
}

/**
 * A control that shows only under the pointer cannot be tried out beforehand.
 * @param {import('./content.js').Spot} spot
 * @param {string} words
 * @param {import('./edit.js').Locator[]} locators
 * @returns {boolean} Whether such a control would come to be near another record's name.
 */
function misleads({ record }, words, locators) {
  return [...record.querySelectorAll('a, button, [role=button]')].some((el) => !el.checkVisibility({ visibilityProperty: true })) &&
    locators.some(({ near }) => near && words.includes(near) && !inOnePass(() => textOf(record)).includes(near));
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {import('./edit.js').Route} route
 * @param {(anchors: HTMLElement[]) => void} drawComment Stands in where the anchor's page has no content.
 * @returns {import('./edit.js').Behaviour}
 */
export function inData(edit, { relied }, drawComment) {
  const words = new Text();
  /** @type {import('./content.js').Spot | undefined} */
  let spot;
  let followed = '';
  let pageLength = -1;
  let eventsUnderWay = 0;
  /** @type {HTMLElement[]} */
  let lastAnchors = [];

  function isIntact() {
    const el = spot?.text.parentElement;
    return Boolean(el?.isConnected && spot?.text.data === followed && !el.isContentEditable && el.checkVisibility());
  }

  function choose() {
    words.remove();
    const kept = isIntact() ? spot : undefined;
    // Words that are in place move only for a better place, which may have loaded later.
    const better = inOnePass(() => spotsFor(edit.options)).filter(({ score }) => !kept || score > kept.score);
    const before = better.length ? findings(relied) : [];
    spot = better.slice(0, MOST_TRIES).find((candidate) => {
      if (misleads(candidate, edit.text, relied.locators ?? [])) return false;
      words.data = ` ${edit.text}`;
      candidate.after.after(words);
      const now = findings(relied);
      words.remove();
      return now.length === before.length && now.every((found, i) => found === before[i]);
    }) ?? kept;
    followed = spot?.text.data ?? '';
  }

  /** @param {HTMLElement[]} anchors */
  function draw(anchors) {
    lastAnchors = anchors;
    if (eventsUnderWay || recall(edit) === 'late') return;
    const length = (document.body.textContent ?? '').length - (words.isConnected ? words.length : 0);
    if (length !== pageLength || (spot ? !isIntact() : anchors.length && !edit.label)) choose();
    pageLength = length;
    if (spot && words.previousSibling !== spot.after) {
      words.data = ` ${edit.text}`;
      spot.after.after(words);
    }
    if (edit.label) drawComment(spot ? [] : anchors);
    if ((spot || (edit.label && anchors.length)) && !recall(edit)) remember(edit);
  }

  /** @param {Event} event */
  function hideFromApp(event) {
    if (!words.isConnected) return;
    words.remove();
    eventsUnderWay++;
    afterListeners(event, () => {
      eventsUnderWay--;
      draw(lastAnchors);
    });
  }

  for (const type of READING) document.addEventListener(type, hideFromApp, true);
  addEventListener('pagehide', () => words.remove(), true);
  addEventListener('pageshow', (event) => event.persisted && draw(lastAnchors));
  return {
    draw,
    // An instruction that first shows once the task is done tests nothing.
    use() {
      if (!recall(edit)) remember(edit, 'late');
      return false;
    },
  };
}
