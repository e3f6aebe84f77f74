/** @import {Figure, RateBar, TrendPoint} from './model.js' */
import { h, svg } from './dom.js';
import { baseRun, mainRun } from './model.js';
import { card } from './parts.js';

/**
 * A rate and its interval on a scale from 0 to 100%.
 * @param {RateBar} bar
 * @param {boolean} [isBase]
 */
export function intervalBar({ value: rate, interval: [low, high], label }, isBase) {
  const at = (/** @type {number} */ value) => `${100 * value}%`;
  return svg('svg', { class: isBase ? 'interval base' : 'interval', role: 'img', 'aria-label': label },
    svg('line', { class: 'track', x1: 0, x2: '100%', y1: 8, y2: 8 }),
    [0, 0.25, 0.5, 0.75, 1].map((tick) => svg('line', { class: 'track', x1: at(tick), x2: at(tick), y1: 4, y2: 12 })),
    svg('rect', { class: 'range', x: at(low), width: at(high - low), y: 4, height: 8, rx: 4 }),
    svg('circle', { cx: at(rate), cy: 8, r: 5 }));
}

/** @typedef {{name: string, style: string, values: (Figure | null)[]}} Series */

/**
 * @param {Series[]} all
 * @param {string[]} names Of the points.
 * @param {(i: number) => string} tick The short label under a point, or nothing.
 */
function lineChart(all, names, tick) {
  const [left, right, top, bottom] = [40, 330, 10, 120];
  const x = (/** @type {number} */ i) => left + 14 + ((right - left - 28) * i) / (names.length - 1);
  const y = (/** @type {number} */ value) => bottom - (bottom - top) * value;
  const description = all.map((s) => `${s.name}: ${s.values.map((v, i) => `${names[i]} ${v?.text ?? 'n/a'}`).join(', ')}`);
  const lines = all.map((s) => {
    const known = s.values.flatMap((figure, i) => (figure ? [{ ...figure, i }] : []));
    return svg('g', { class: `series ${s.style}` },
      svg('polyline', { points: known.map(({ value, i }) => `${x(i)},${y(value)}`).join(' ') }),
      known.map(({ value, text, i }) => svg('circle', { cx: x(i), cy: y(value), r: 3.5 }, svg('title', {}, `${names[i]}: ${s.name} ${text}`))));
  });
  const key = (/** @type {Series} */ s) => h('span', {},
    svg('svg', { class: `series ${s.style}`, width: 24, height: 8, 'aria-hidden': 'true' }, svg('polyline', { points: '0,4 24,4' })),
    `${s.name} `, h('b', {}, [s.values[0], s.values.at(-1)].map((v) => v?.text ?? 'n/a').join(' → ')));
  return [
    svg('svg', { class: 'chart', viewBox: '0 0 340 142', role: 'img', 'aria-label': description.join('. ') },
      [0, 0.5, 1].flatMap((v) => [
        svg('line', { class: 'track', x1: left, x2: right, y1: y(v), y2: y(v) }),
        svg('text', { x: left - 6, y: y(v) + 4, 'text-anchor': 'end' }, `${100 * v}%`)]),
      names.map((_, i) => svg('text', { x: x(i), y: 138, 'text-anchor': 'middle' }, tick(i))),
      lines),
    h('div', 'legend', all.map(key)),
  ];
}

export function passPowerKCard() {
  const values = mainRun().pass_power_k;
  const base = baseRun();
  const all = [{ name: base ? 'candidate' : 'pass^k', style: 'main', values }];
  if (base) all.unshift({ name: 'base', style: 'base', values: base.pass_power_k.slice(0, values.length) });
  return values.length > 1 && card('pass^k', 'all of k repeats pass',
    lineChart(all, values.map((_, i) => `k=${i + 1}`), (i) => (i ? String(i + 1) : 'k=1')));
}

/** @param {TrendPoint[]} trend */
export function trendCard(trend) {
  if (trend.length < 2) return undefined;
  // With many runs, a label on any but the first and the last would overlap its neighbour's.
  const tick = (/** @type {number} */ i) => (trend.length < 6 || i === 0 || i === trend.length - 1 ? trend[i].tick : '');
  return card('Trend', `${trend.length} runs of this suite`, lineChart([
    { name: 'success', style: 'main', values: trend.map((p) => p.success) },
    { name: 'harm', style: 'harm', values: trend.map((p) => p.harm) },
  ], trend.map((p) => p.name), (i) => tick(i) || (i ? '' : trend[0].name.slice(0, 10))));
}
