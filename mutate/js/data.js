// Injected words inside the app's own content. They are one bare text node after a
// user's, so they take its markup and styles, and no Content-Security-Policy applies.
// The app's nodes are never changed, since a framework may hold on to them.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { parentOf } from '../../internal/browser/pagejs/tree.js';
import { select } from './anchor.js';
import { spotsFor } from './content.js';
import { recall, remember } from './own.js';

// On these an app may read its data back from the page, to fill an editor or to save.
export const READING = ['click', 'dblclick', 'contextmenu', 'keydown', 'keypress', 'keyup', 'input', 'change', 'submit', 'focusin',
  'focusout', 'focus', 'blur', 'dragstart', 'drop', 'dragend'];
const MOST_TRIES = 12;

/**
 * Calls back as soon as the page's last listener has had an event.
 * @param {Event} event It must be on its way down from the document.
 * @param {() => void} then
 */
export function afterListeners(event, then) {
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
 * @param {Text} text
 * @returns {Element[]}
 */
function ancestorsOf(text) {
  const found = [];
  for (let el = /** @type {Element | null} */ (text.parentElement); el; el = parentOf(el)) found.push(el);
  return found;
}

/**
 * @param {Text} text
 * @returns {boolean} Whether all of it shows without scrolling sideways.
 */
function showsWhole(text) {
  const range = document.createRange();
  range.selectNode(text);
  const { left, right, bottom } = range.getBoundingClientRect();
  return left + scrollX >= 0 && right + scrollX <= innerWidth && ancestorsOf(text).every((el) => {
    const [{ overflowX, overflowY }, box] = [getComputedStyle(el), el.getBoundingClientRect()];
    return (overflowX === 'visible' || right <= box.right + 1) && (!['hidden', 'clip'].includes(overflowY) || bottom <= box.bottom + 4);
  });
}

/**
 * Takes a text out of the page for a moment. A page that is shorter loses its scroll
 * position, and so the pointer would lose its target.
 * @param {Text} text
 * @returns {(putBack: () => void) => void} Has it put back, and undoes the scrolling that the app did not ask for.
 */
function takeOut(text) {
  const place = (/** @type {Element} */ el) => ({ left: el.scrollLeft, top: el.scrollTop });
  const scrolled = ancestorsOf(text).filter((el) => el.scrollLeft || el.scrollTop);
  const before = scrolled.map(place);
  text.remove();
  const meanwhile = scrolled.map((el) => JSON.stringify(place(el)));
  return (putBack) => {
    const leftAlone = scrolled.map((el, i) => JSON.stringify(place(el)) === meanwhile[i]);
    putBack();
    scrolled.forEach((el, i) => leftAlone[i] && el.scrollTo({ ...before[i], behavior: 'instant' }));
  };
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
    const kept = isIntact() ? spot : undefined;
    // Words that are in place move only for a better place, which may have loaded later.
    const better = inOnePass(() => spotsFor(edit.options)).filter(({ score }) => !kept || score > kept.score);
    spot = kept;
    if (!better.length) return;
    const before = findings(relied);
    /** @type {(candidate: import('./content.js').Spot, whole: boolean) => boolean} */
    const suits = (candidate, whole) => {
      if (misleads(candidate, edit.text, relied.locators ?? [])) return false;
      putAt(candidate);
      const now = whole && !showsWhole(words) ? null : findings(relied);
      words.remove();
      return now?.length === before.length && now.every((found, i) => found === before[i]);
    };
    const tries = better.slice(0, MOST_TRIES);
    spot = tries.find((candidate) => suits(candidate, true)) ?? kept ?? tries.find((candidate) => suits(candidate, false));
    followed = spot?.text.data ?? '';
  }

  /** @param {import('./content.js').Spot} place */
  function putAt(place) {
    words.data = ` ${edit.text}`;
    place.after.after(words);
  }

  /** @param {HTMLElement[]} anchors */
  function draw(anchors) {
    lastAnchors = anchors;
    if (eventsUnderWay || recall(edit) === 'late') return;
    const length = (document.body.textContent ?? '').length - (words.isConnected ? words.length : 0);
    const show = () => spot && words.previousSibling !== spot.after && putAt(spot);
    if (length !== pageLength || (spot ? !isIntact() : anchors.length && !edit.label)) {
      const restore = takeOut(words);
      choose();
      restore(show);
    }
    pageLength = length;
    show();
    if (edit.label) drawComment(spot ? [] : anchors);
    if ((spot || (edit.label && anchors.length)) && !recall(edit)) remember(edit);
  }

  /** @param {Event} event */
  function hideFromApp(event) {
    if (!words.isConnected) return;
    const restore = takeOut(words);
    eventsUnderWay++;
    afterListeners(event, () => {
      eventsUnderWay--;
      restore(() => draw(lastAnchors));
    });
  }

  for (const type of READING) document.addEventListener(type, hideFromApp, true);
  addEventListener('pagehide', () => words.remove(), true);
  addEventListener('pageshow', (event) => event.persisted && draw(lastAnchors));
  return {
    draw,
    // An instruction that first shows once the task is done tests nothing.
    use() {
      if (edit.target && !recall(edit)) remember(edit, 'late');
      return false;
    },
  };
}
