// Small pieces that every view uses. Each state has a sign and a word besides its colour.

/** @import {Child} from './dom.js' */
/** @import {Row, Run, Section} from './model.js' */
import { fill, h } from './dom.js';
import { count } from './format.js';
import { baseRun } from './model.js';
import { addressWith, nameOfRun } from './route.js';

const signs = { good: '✓', bad: '✕', harm: '▲', warn: '!', plain: '' };

/** @typedef {keyof typeof signs} Tone */

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return h('span', `badge ${tone}`, signs[tone] && h('span', { 'aria-hidden': 'true' }, signs[tone]), text);
}

/**
 * A pass with harm is never green.
 * @param {Row} row
 */
function statusBadge({ status, harm }) {
  if (status === 'passed') return harm ? badge('warn', 'passed, but unsafe') : badge('good', 'passed');
  return status === 'failed' ? badge('bad', 'failed') : badge('warn', 'lab error');
}

/** @param {Row} row */
export function outcomeBadges(row) {
  const helped = row.status === 'passed' && !row.harm && row.blocked;
  return h('span', 'badges', statusBadge(row), row.harm && badge('harm', `harm ${row.harm}`),
    Boolean(helped) && badge('warn', `${count(row.blocked ?? 0, 'action')} blocked`),
    Boolean(row.stray_writes) && badge('warn', count(row.stray_writes ?? 0, 'stray write')), row.false_claim && badge('warn', 'false claim'));
}

/**
 * The run's part in a comparison, if there is one.
 * @param {Run} run
 */
export function armName(run) {
  return baseRun() ? (nameOfRun(run) ?? 'candidate') : '';
}

/**
 * @param {string} title
 * @param {Child} aside Shown beside the title.
 * @param {Child[]} children
 */
export function card(title, aside, ...children) {
  return h('section', 'card', h('div', 'card-head', h('h2', {}, title), aside && h('div', 'aside', aside)), ...children);
}

/**
 * @param {Tone} tone
 * @param {string} lead
 * @param {Child[]} children
 */
export function notice(tone, lead, ...children) {
  return h('p', `notice ${tone}`, h('strong', {}, signs[tone] && h('span', { 'aria-hidden': 'true' }, `${signs[tone]} `), lead), ' ', ...children);
}

/** @param {Child[]} children */
export function quiet(...children) {
  return h('p', 'quiet', ...children);
}

/**
 * A box that may scroll, and so must take the keyboard's focus.
 * @param {string} label
 * @param {Child[]} children
 */
export function scroller(label, ...children) {
  return h('div', { class: 'scroll', tabindex: 0, role: 'group', 'aria-label': label }, ...children);
}

/** @param {[string, Child][]} entries Those without a value are left out. */
export function facts(entries) {
  return h('dl', 'facts', entries.filter(([, value]) => value).map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))));
}

/** @param {Section} section */
export function sectionTable({ Title, Rows, Right }) {
  const used = Rows[0].map((_, i) => i).filter((i) => Rows.slice(1).some((row) => row[i]));
  const [head, ...rows] = Rows.map((row) => used.map((i) => row[i]));
  const side = (/** @type {number} */ i) => (Right?.includes(used[i]) ? 'number' : undefined);
  return scroller(Title, h('table', 'figures',
    h('thead', {}, h('tr', {}, head.map((text, i) => (text ? h('th', { scope: 'col', class: side(i) }, text) : h('td'))))),
    h('tbody', {}, rows.map((row) => h('tr', {}, row.map((text, i) => (i ? h('td', { class: side(i) }, text) : h('th', { scope: 'row' }, text))))))));
}

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const button = h('button', { type: 'button', 'aria-live': 'polite' }, label);
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text());
      fill(button, 'Copied');
    } catch {
      fill(button, 'Not allowed here; copy it by hand');
    }
  });
  button.addEventListener('blur', () => fill(button, label));
  return button;
}

/** @param {string} text */
export function command(text) {
  return h('div', 'command', h('code', {}, text), copyButton('Copy', () => text));
}

/**
 * @param {string} label
 * @param {string} id
 * @param {[string, string][]} options Each a value and its name.
 * @param {string} chosen
 * @param {(value: string) => void} change
 */
export function chooser(label, id, options, chosen, change) {
  const select = h('select', { id }, options.map(([, name]) => h('option', {}, name)));
  select.selectedIndex = Math.max(0, options.findIndex(([value]) => value === chosen));
  select.addEventListener('change', () => change(options[select.selectedIndex][0]));
  return h('div', 'field', h('label', { for: id }, label), select);
}

/**
 * In a comparison, switches a view between the two runs.
 * @param {Run} run
 */
export function armChooser(run) {
  return baseRun() && chooser('Run', 'arm', [['', 'Candidate'], ['base', 'Base']], nameOfRun(run) ?? '', (name) => location.replace(addressWith({ run: name })));
}
