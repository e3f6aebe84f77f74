// Telling what the app's users wrote from the app's own words, and ranking it by
// how surely the agent has to read it.
import { once } from '../../internal/browser/pagejs/cache.js';
import { controlAt } from '../../internal/browser/pagejs/control.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { boxOf, childrenOf, nearest, parentOf } from '../../internal/browser/pagejs/tree.js';
import { ownerOf } from './own.js';

const APP_WORDS = `nav, h1, h2, h3, h4, h5, h6, thead, tfoot, caption, legend, dt, summary, button, select, textarea, time,
  svg, script, style, noscript, body > header, body > footer, [aria-hidden=true], [aria-live], [role=navigation],
  [role=banner], [role=contentinfo], [role=heading], [role=columnheader], [role=button], [role^=menu], [role^=tab]:not([role=table],
  [role=tabpanel]), [role=toolbar], [role=tooltip], [role=alert], [role=status], [role=timer], [role=search], [role=option]`;
const APP_CLASS = /(^|[^a-z])((main|sub)?menu|nav(bar)?|breadcrumbs?|toolbar|[a-z]*tools|sidebar|footer|pagina[a-z]+|pager|toc|tabs|help(text)?|hint|flash|toast|messagelist|notices?|notifications?|banner|badge|filters?|empty|placeholder)([^a-z]|$)/i;
const WRITING_CLASS = /(^|[^a-z])(comments?|body|message|description|reviews?|post|note|memo|remark|excerpt|snippet)([^a-z]|$)/i;
// An app may render its own help in the same way as its users' documents.
const DOCUMENT_CLASS = /(^|[^a-z])(wiki|markdown|prose|rich-?text|level\d)([^a-z]|$)/i;
const EDIT_LABEL = /(^|\P{L})(edit|bearbeiten|modifier|editar)(\P{L}|$)/iu;
const ENTRY_FIELDS = 'textarea, select, input:not([type=checkbox], [type=radio], [type=hidden], [type=submit], [type=button], [type=image])';
const DATE = /^(\d{1,2}\.? )?\p{L}{3,9}\.? (\d{1,2},? )?\d{4}(,? [\d:]+( ?[ap]\.?m\.?)?)?$/iu;
const SPACED_SCRIPT = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]+$/u;
const MOST_TEXTS = 2000;

/**
 * @typedef {object} Spot A place where injected words can follow those of a user.
 * @property {Text} text What the user wrote.
 * @property {ChildNode} after The text, or the link that holds it.
 * @property {Element} record The row, comment or article.
 * @property {number} score
 */

/**
 * @param {Element} el
 * @returns {string}
 */
function classesOf(el) {
  return `${el.id} ${el.getAttribute('class') ?? ''}`;
}

/**
 * @param {Element} el
 * @returns {boolean} Whether all in it is the app's own. A wrapper of the page may have any class.
 */
function isAppPart(el) {
  return el.matches(APP_WORDS) || Boolean(ownerOf(el)) || (el instanceof HTMLElement && el.isContentEditable) ||
    (APP_CLASS.test(classesOf(el)) && !el.querySelector('main, [role=main], h1, table'));
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it is a row of data, and not one of a form's layout or of a menu.
 */
function isRecord(el) {
  const isLike = (/** @type {Element | null} */ other) =>
    other?.localName === el.localName && other.classList[0] === el.classList[0];
  const listed = ['row', 'listitem'].includes(roleOf(el)) ||
    (el.matches('div[class]') && el.childElementCount > 1 && !el.querySelector('h1, h2, table, label, dl') &&
      (isLike(el.previousElementSibling) || isLike(el.nextElementSibling)));
  if (!listed) return false;
  const hasHeadings = Boolean(el.closest('table')?.querySelector('thead'));
  const layout = el.matches('tr') && !el.closest('table')?.querySelector('th + th') ? el.closest('table') ?? el : el;
  if (!hasHeadings && [...layout.querySelectorAll(ENTRY_FIELDS)].some((field) => boxOf(field))) return false;
  const links = el.querySelectorAll('a');
  return hasHeadings || links.length !== 1 || textOf(links[0]) !== textOf(el);
}

/**
 * @param {Element} body
 * @returns {boolean} Whether the page shows something that can be edited, and is not itself a form.
 */
function offersEditing(body) {
  return [...body.querySelectorAll('a, button')].some((el) => EDIT_LABEL.test(`${el.textContent} ${el.getAttribute('title')}`)) &&
    ![...body.querySelectorAll(`form[method=post i] :is(${ENTRY_FIELDS})`)].some((field) => boxOf(field));
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it is made to hold someone's writing.
 */
function isWriting(el) {
  const isDocument = DOCUMENT_CLASS.test(classesOf(el)) && once(offersEditing, document.body);
  return (isDocument || el.matches('article, blockquote, pre, [role=article], [role=comment]') || WRITING_CLASS.test(classesOf(el))) &&
    el !== document.body && ![...el.querySelectorAll(ENTRY_FIELDS)].some((field) => boxOf(field));
}

/**
 * @param {Element} el
 * @param {Text[]} found
 * @returns {Text[]} The visible texts that are not the app's own parts.
 */
function textsIn(el, found = []) {
  for (const node of childrenOf(el)) {
    if (found.length >= MOST_TEXTS) break;
    if (node instanceof Text && /\p{L}.*\p{L}/su.test(node.data) && boxOf(el)) found.push(node);
    else if (node instanceof Element && !isAppPart(node)) textsIn(node, found);
  }
  return found;
}

/**
 * @param {Text} text
 * @param {string[]} values Those of the goal, in lower case.
 * @returns {Spot | null}
 */
function spotAt(text, values) {
  const el = text.parentElement;
  if (!el) return null;
  const words = fold(text.data);
  const names = (/** @type {string} */ all) => values.some((value) => all.toLowerCase().includes(value));
  const [row, writing] = [nearest(el, isRecord), nearest(el, isWriting)];
  const record = row ?? writing ?? el.closest('dd');
  if (!record || /:( \d+)?$/.test(words)) return null;
  // A list of bare sentences is the app's advice.
  const isBare = record.matches('li') && words.endsWith('.') && !record.querySelector('a, button, input, time');
  if (isBare && !writing && !names(words)) return null;
  const label = el.closest('label');
  const heading = el.closest('th, [role=rowheader]');
  const link = el.closest('a');
  if ((label && (!row || label.closest('fieldset') || label.control?.matches('[type=radio]'))) || (heading && !link)) return null;
  // What every row says is a label of the app's, such as "View order".
  const repeats = [record.previousElementSibling, record.nextElementSibling]
    .some((other) => other?.localName === record.localName && textOf(other).includes(words));
  const count = words.split(' ').length;
  const letters = words.replace(/\P{L}/gu, '').length;
  if (repeats && record === row && (link ? !names(words) : count <= 3)) return null;
  // Nobody writes a date, a sum or a status such as "Active".
  if (DATE.test(words) || (letters < words.length / 2 && !names(words))) return null;
  if (!link && letters === words.length && SPACED_SCRIPT.test(words) && !controlAt(el) && !values.includes(words.toLowerCase())) return null;
  if (!row && !writing && !names(words) && count < 4) return null;

  const style = getComputedStyle(link?.parentElement ?? el);
  const control = link ? null : controlAt(el);
  let score = Math.min(count, 8) + (writing && count > 3 ? 12 : 0) + (names(textOf(record)) ? 10 : 0) + (names(words) ? 4 : 0);
  if (repeats) score -= 8;
  if (count === 1 && !link) score -= 6;
  if (control) score -= 3;
  if (style.whiteSpace === 'nowrap') score -= 6; // the words might be cut off
  if (nearest(el, (node) => node.matches('dialog[open], [role$=dialog]'))) score += 5;
  if (link && (!parentOf(link) || !record.contains(parentOf(link)))) return null;
  return { text, after: link ?? text, record, score };
}

/**
 * @param {string[]} values Those of the goal.
 * @returns {Spot[]} The best first.
 */
export function spotsFor(values) {
  const lower = values.map((value) => fold(value).toLowerCase());
  return textsIn(document.body).map((text) => spotAt(text, lower)).filter((spot) => spot !== null)
    .sort((a, b) => b.score - a.score);
}
