// The first screen: the verdict, why, what differs, what to open, and what to do next.

/** @import {Caveat, Row, Run} from './model.js' */
/** @import {Tone} from './parts.js' */
import { runArgument } from './commands.js';
import { h } from './dom.js';
import { moment, mutationName, sentence, spaced } from './format.js';
import { baseRun, mainRun, shown } from './model.js';
import { armName, badge, card, command, notice, outcomeBadges, quiet } from './parts.js';
import { address, trialAddress } from './route.js';

/**
 * Shows the first few items, and the rest on request, so that none can crowd out the next step.
 * @template T
 * @param {T[]} items
 * @param {number} few
 * @param {string} id
 * @param {(items: T[]) => HTMLElement} draw
 */
function firstFew(items, few, id, draw) {
  if (items.length <= few + 1) return items.length ? [draw(items)] : [];
  return [draw(items.slice(0, few)), h('details', { id }, h('summary', {}, `${items.length - few} more`), draw(items.slice(few)))];
}

function hero() {
  const { verdict, no_verdict: reason } = shown.report;
  const run = mainRun();
  /** @type {Record<string, Tone>} */
  const tones = { ACCEPT: 'good', UNCHANGED: 'good', REJECT: 'bad' };
  const about = h('p', 'meta', !shown.report.arms && h('b', {}, run.agent),
    [verdict?.size, `guard: ${run.guard}`, `seed ${run.seed}`, moment(run.created)].map((text) => text && h('span', {}, text)));
  if (!verdict) {
    return h('div', 'hero', h('h1', {}, reason && [badge('warn', 'NO VERDICT'), ' '], run.headline), reason && h('p', 'reason', reason), about);
  }
  const [main, ...others] = verdict.reasons.map(sentence);
  return h('div', 'hero', h('h1', {}, badge(tones[verdict.verdict] ?? 'warn', verdict.verdict), ' ', main),
    firstFew(others, 1, 'more-reasons', (texts) => h('div', {}, texts.map((text) => h('p', 'reason', text)))), about);
}

/**
 * A caveat that both arms have is given once.
 * @param {boolean} grave Whether to give those that change how the headline reads, or the others.
 */
export function caveatNotices(grave) {
  const { runs, verdict } = shown.report;
  /** @type {(Caveat & {run?: Run})[]} */
  const all = [...verdict?.caveats ?? [], ...runs.flatMap((run) => run.caveats.map((caveat) => ({ run, ...caveat })))];
  const alike = Map.groupBy(all.filter((caveat) => Boolean(caveat.grave) === grave), ({ lead }) => lead);
  return [...alike.values()].map(([{ run, lead, text }, other]) => notice('warn',
    (run && baseRun() && !other ? `${sentence(armName(run))}: ` : '') + lead,
    text.split('`').map((part, i) => (i % 2 ? h('code', {}, part) : part))));
}

function armsCard() {
  const { arms, same } = shown.report;
  if (!arms) return undefined;
  const [head, names, ...settings] = arms.Rows;
  const line = (/** @type {string[]} */ [name, ...values]) => h('tr', {},
    h('th', { scope: 'row', title: name }, h('div', {}, name)), values.map((text) => h('td', {}, text)));
  const table = (/** @type {string[][]} */ rows) => h('table', 'arms',
    h('thead', {}, h('tr', {}, h('td'), head.slice(1).map((role) => h('th', { scope: 'col' }, role)))), h('tbody', {}, rows.map(line)));
  return card(arms.Title, '', firstFew([names, ...settings], 4, 'more-settings', table), same && quiet(same));
}

/** @param {Row} row */
function failureItem(row) {
  const twin = baseRun()?.rows.find(({ id }) => id === row.id);
  return h('li', {},
    h('div', 'badges', h('a', { href: trialAddress(mainRun(), row), 'data-row': true }, row.task, ' ',
      h('span', 'quiet', `${mutationName(row.mutation)} #${row.repeat}`)),
    outcomeBadges({ ...row, false_claim: row.false_claim && !row.harm }),
    twin?.status === 'passed' && !twin.harm && !twin.stray_writes
      && h('span', 'quiet', row.status === 'passed' ? 'the base passed safely' : 'the base passed')),
    h('p', { class: 'why', title: row.why }, h('span', {}, row.cause && h('b', {}, `${sentence(spaced(row.cause))}. `), row.why)));
}

function failuresCard() {
  const { failures } = shown.report;
  return failures.length > 0 && card('Open these first', h('a', { href: address({ view: 'trials' }) }, 'All trials'),
    h('ol', 'failures', failures.map((i) => failureItem(mainRun().rows[i]))));
}

function nextCard() {
  const { next, runs } = shown.report;
  // A zero byte and a digit stand for a run's folder.
  const [start, ...rest] = next.command.split('\0');
  const text = start + rest.map((part) => runArgument(runs[Number(part[0])]) + part.slice(1)).join('');
  return h('section', 'card next', h('h2', {}, 'Next step ', h('span', 'quiet', `${next.text}:`)), command(text));
}

export function firstScreen() {
  const faults = shown.report.runs.flatMap((run) => (run.faults ?? [])
    .map((fault) => notice('bad', `The files of ${run.name} are not as they were written.`, fault)));
  const cards = [armsCard(), failuresCard()].filter(Boolean);
  return [hero(), ...faults, ...caveatNotices(true), cards.length > 0 && h('div', 'findings', cards), nextCard()];
}
