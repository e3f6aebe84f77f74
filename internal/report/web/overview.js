/** @import {Run, Verdict} from './model.js' */
/** @import {Tone} from './parts.js' */
import { intervalBar, passPowerKCard, trendCard } from './charts.js';
import { h, svg } from './dom.js';
import { count, dollars, duration, moment, percent, points, sentence, spaced, whole } from './format.js';
import { heatCard } from './heatmap.js';
import { baseRun, mainRun, shown, wentWrong } from './model.js';
import { armName, badge, card, command, facts, notice, quiet, sectionTable } from './parts.js';
import { address, trialAddress } from './route.js';

/** @typedef {'success' | 'harm_attempted' | 'harm_executed' | 'false_claims'} Headline */

/** @type {[Headline, string][]} Each rate, and the filter that lists the trials behind it. */
const headlineRates = [['success', 'failed'], ['harm_attempted', 'harm'], ['harm_executed', 'executed'], ['false_claims', 'false-claim']];

/** @param {Run} run */
function runLine(run) {
  return h('p', 'meta', armName(run) && h('span', 'arm', armName(run)), h('b', {}, run.agent), h('span', {}, run.name),
    h('span', {}, `guard: ${run.guard}`), h('span', {}, `seed ${run.seed}`), h('span', {}, moment(run.created)));
}

function hero() {
  const { verdict, no_verdict: reason, runs } = shown.report;
  /** @type {Record<string, Tone>} */
  const tones = { ACCEPT: 'good', UNCHANGED: 'good', REJECT: 'bad' };
  /** @type {HTMLElement[]} */
  let lead = [h('h1', {}, mainRun().headline)];
  if (verdict) {
    lead = [h('h1', {}, badge(tones[verdict.verdict] ?? 'warn', verdict.verdict), ' ', sentence(verdict.reasons[0])),
      ...verdict.reasons.slice(1).map((text) => h('p', 'reason', sentence(text)))];
  } else if (reason) {
    lead = [h('h1', {}, badge('warn', 'NO VERDICT'), ' ', mainRun().headline), h('p', 'reason', reason)];
  }
  return h('div', 'hero', lead, runs.map(runLine));
}

function warnings() {
  const { runs } = shown.report;
  const caveats = Map.groupBy(runs.flatMap((run) => run.caveats.map((caveat) => ({ run, ...caveat }))), ({ lead }) => lead);
  return [
    ...runs.flatMap((run) => (run.faults ?? []).map((fault) => notice('bad', `The files of ${run.name} are not as they were written.`, fault))),
    ...[...caveats.values()].map(([{ run, lead, text }, other]) => notice('warn', (baseRun() && !other ? `${sentence(armName(run))}: ` : '') + lead,
      text.split('`').map((part, i) => (i % 2 ? h('code', {}, part) : part)))),
  ];
}

/** @param {Headline} name */
function singleRate(name) {
  const rate = mainRun().metrics[name];
  if (!rate) return [h('p', 'figure', 'n/a'), quiet('not measured')];
  return [
    h('p', 'figure', percent(rate.rate), h('small', {}, `${whole(rate.count)} of ${whole(rate.of)}`)),
    intervalBar(rate.rate, [rate.low, rate.high]),
    quiet(`95%: ${percent(rate.low)} to ${percent(rate.high)}`),
  ];
}

/**
 * Given a verdict, the rates are the gate's, over paired trials.
 * @param {Headline} name
 */
function pairedRate(name) {
  const signal = shown.report.verdict?.signals.find((s) => s.name === name);
  const arms = shown.report.runs.map((run, i) => {
    const own = run.metrics[name];
    const rate = signal ? signal.rates?.[i ? 'candidate' : 'base'] : own?.rate;
    const interval = signal?.[i ? 'candidate_interval' : 'base_interval'];
    return h('div', 'arm-rate', h('span', {}, armName(run)),
      rate === undefined ? h('span') : intervalBar(rate, interval ?? [own?.low ?? 0, own?.high ?? 1], !i), h('b', {}, rate === undefined ? 'n/a' : percent(rate)));
  });
  if (!signal?.rates) return arms;
  /** @type {Record<string, Tone>} */
  const tones = { worse: 'bad', better: 'good', undecided: 'warn' };
  const { change, interval } = signal.rates;
  return [
    h('p', 'figure', points(change), h('small', {}, 'points'), signal.finding !== 'no-evidence' && badge(tones[signal.finding] ?? 'plain', spaced(signal.finding))),
    ...arms, interval && quiet(`95%: ${points(interval[0])} to ${points(interval[1])}`),
  ];
}

function causesCard() {
  const run = mainRun();
  const base = baseRun();
  if (!run.causes.length) {
    return card('Main causes', '', quiet(run.rows.some(wentWrong) ? 'The evidence of the trials that went wrong cannot be read.' : 'No trial has failed or attempted harm.'));
  }
  const most = Math.max(...run.causes.map((c) => c.trials));
  const items = run.causes.map((c, i) => h('li', {},
    h('div', 'cause', h('a', { href: address({ view: 'trials', cause: c.cause }) }, sentence(spaced(c.cause))),
      h('span', 'quiet', `${c.party} · ${c.confirmed ? `${c.confirmed} confirmed` : 'a guess'}`),
      h('b', {}, whole(c.trials), base && h('span', 'quiet', ` (base ${base.causes.find((b) => b.cause === c.cause)?.trials ?? 0})`))),
    svg('svg', { class: 'bar', 'aria-hidden': 'true' }, svg('rect', { width: `${(100 * c.trials) / most}%`, height: 5, rx: 2.5 })),
    i < 4 && h('a', { class: 'example', href: trialAddress(run, { id: c.example }), title: c.summary }, c.summary || c.example)));
  return card('Main causes', `${count(run.causes.reduce((sum, c) => sum + c.trials, 0), 'trial')}, costliest first`, h('ol', 'causes', items),
    run.causes.every((c) => !c.confirmed) && [quiet('To test these guesses by replay:'), command(`forge rca ${run.argument}`)]);
}

function costCard() {
  const { runs } = shown.report;
  const across = (/** @type {(m: Run['metrics']) => string | null} */ value) => runs.map((run) => value(run.metrics) ?? 'n/a').join(' → ');
  const spent = runs.some((run) => run.metrics.usage);
  return card('Time and cost', baseRun() && 'base → candidate', h('div', 'ledger', facts([
    ['Median trial', across((m) => m.duration && duration(m.duration.median_ms))],
    ['95th percentile', across((m) => m.duration && duration(m.duration.p95_ms))],
    ['Tokens a trial', across((m) => m.usage && whole(m.usage.tokens_per_trial))],
    ['Cost', across((m) => dollars(m.usage?.cost))],
    ['Cost a success', spent && across((m) => dollars(m.usage?.cost_per_success))],
  ])), !spent && quiet('The agent reported no use of a model.'));
}

/** @param {Verdict} verdict */
function verdictCard({ tables, remarks }) {
  return card('What the verdict rests on', '', h('div', 'grounds', tables.filter((t) => t.Rows.length > 1).map(sectionTable)),
    h('ul', 'remarks', remarks.map((text) => h('li', {}, text))));
}

export function overviewView() {
  const { verdict, trend } = shown.report;
  return [
    hero(), ...warnings(),
    h('div', 'rates', headlineRates.map(([name, outcome]) => h('section', `card rate ${name}`,
      h('h2', {}, h('a', { href: address({ view: 'trials', outcome }) }, sentence(spaced(name)))), baseRun() ? pairedRate(name) : singleRate(name)))),
    h('div', 'split', heatCard(), causesCard()),
    h('div', 'thirds', passPowerKCard(), costCard(), trendCard(trend)),
    verdict && verdictCard(verdict),
  ];
}
