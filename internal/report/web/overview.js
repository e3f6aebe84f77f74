/** @import {RateCard, Verdict} from './model.js' */
/** @import {Tone} from './parts.js' */
import { intervalBar, passPowerKCard, trendCard } from './charts.js';
import { h, svg } from './dom.js';
import { caveatNotices, firstScreen } from './first.js';
import { count, sentence, spaced, whole } from './format.js';
import { heatCard } from './heatmap.js';
import { baseRun, mainRun, shown } from './model.js';
import { badge, card, quiet, sectionTable } from './parts.js';
import { address, nameOfRun } from './route.js';

/** @type {Record<string, string>} For each rate, the filter that lists the trials that it counts. */
const countedBy = { success: 'passed', harm_attempted: 'harm', harm_executed: 'executed', false_claims: 'false-claim' };

/** @param {RateCard} rate */
function rateCard({ name, figure, finding, note, bars }) {
  /** @type {Record<string, Tone>} */
  const tones = { worse: 'bad', better: 'good', undecided: 'warn' };
  const counted = (/** @type {number} */ i) => bars[i].count
    && h('a', { href: address({ view: 'trials', run: nameOfRun(shown.report.runs[i]), outcome: countedBy[name] }) }, bars[i].count);
  const body = bars.length === 1
    ? [h('p', 'figure', bars[0].text, h('small', {}, counted(0))), intervalBar(bars[0]), quiet(bars[0].label)]
    : [
      figure && h('p', 'figure', figure, h('small', {}, 'points'), finding && badge(tones[finding] ?? 'plain', finding)),
      ...bars.map((bar, i) => h('div', 'arm-rate', h('span', {}, i ? 'candidate' : 'base'), intervalBar(bar, !i), h('b', {}, bar.text), counted(i))),
      note && quiet(note),
    ];
  return h('section', `card rate ${name}`, h('h2', {}, sentence(spaced(name))), body);
}

function causesCard() {
  const { causes } = mainRun();
  const base = baseRun();
  const most = Math.max(...causes.map((c) => c.trials));
  const items = causes.map((c) => h('li', {},
    h('div', 'cause', h('span', {}, sentence(spaced(c.cause))),
      h('span', 'quiet', `${c.party} · ${c.confirmed ? `${c.confirmed} confirmed` : 'a guess'}`),
      h('b', {}, h('a', { href: address({ view: 'trials', cause: c.cause }) }, count(c.trials, 'trial')),
        base && h('span', 'quiet', ` (base ${whole(base.causes.find((b) => b.cause === c.cause)?.trials ?? 0)})`))),
    svg('svg', { class: 'bar', 'aria-hidden': 'true' }, svg('rect', { width: `${(100 * c.trials) / most}%`, height: 5, rx: 2.5 }))));
  return causes.length > 0 && card('Main causes', 'costliest first', h('ol', 'causes', items));
}

/** @param {Verdict} verdict */
function verdictCard({ tables, remarks }) {
  return card('What the verdict rests on', '', h('div', 'grounds', tables.filter((t) => t.Rows.length > 1).map(sectionTable)),
    h('ul', 'remarks', remarks.map((text) => h('li', {}, text))));
}

/** A card with nothing to say is left out. */
export function overviewView() {
  const { verdict, trend, rates, cost } = shown.report;
  const small = [causesCard(), passPowerKCard(), trendCard(trend), cost.Rows && card(cost.Title, '', sectionTable(cost))].filter(Boolean);
  return [
    ...firstScreen(), rates.length > 0 && h('div', 'rates', rates.map(rateCard)), ...caveatNotices(false),
    heatCard(), small.length > 0 && h('div', 'small-cards', small), verdict && verdictCard(verdict),
  ];
}
