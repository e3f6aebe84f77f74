/** @import {Row, Run} from './model.js' */
import { divergenceNotice } from './calls.js';
import { runArgument } from './commands.js';
import { partnersOf } from './diverge.js';
import { fill, h } from './dom.js';
import { loadTrial } from './evidence.js';
import { stepFilmstrip, stepper } from './filmstrip.js';
import { agentCard, taskCard, checksCard, diagnosisCard, evidenceCard, requestsCard, integrityBadge } from './findings.js';
import { count, duration, mutationName } from './format.js';
import { filteredRows, listed } from './list.js';
import { plainly, plainWords } from './malformed.js';
import { wentWrong } from './model.js';
import { armName, card, command, copyButton, notice, outcomeBadges, quiet } from './parts.js';
import { nameOfRun, remember, route, trialAddress } from './route.js';
import { pageView, stepPanel } from './step.js';

/**
 * @param {Run} run
 * @param {Row} row
 */
export function trialName(run, row) {
  return [armName(run), mutationName(row.mutation), `#${row.repeat}`].filter(Boolean).join(' · ');
}

/**
 * @param {Run} run
 * @param {Row} row
 * @param {Node} [integrity]
 */
function trialHeading(run, row, integrity) {
  let rows = filteredRows(run, listed.filters);
  if (!rows.includes(row)) rows = filteredRows(run, new URLSearchParams());
  const neighbour = (/** @type {number} */ by, /** @type {string} */ key, /** @type {string} */ name, to = rows[rows.indexOf(row) + by]) =>
    to && h('a', { class: 'button', href: trialAddress(run, to), 'data-key': key }, name);
  const [partner] = partnersOf(run, row);
  return h('div', 'title',
    h('div', {}, h('h1', {}, row.task, ' ', h('span', 'quiet', trialName(run, row))),
      h('p', 'meta', outcomeBadges(row), integrity, h('span', {}, count(row.steps, 'step')), h('span', {}, duration(row.ms)))),
    h('div', 'actions',
      partner && h('a', { class: 'button primary', 'data-key': 'c', href: trialAddress(run, row, { with: partner.row.id, 'with-run': nameOfRun(partner.run) }) },
        wentWrong(row) ? 'Compare with a pass' : 'Compare with a failure'),
      copyButton('Copy link', () => location.href), neighbour(-1, 'k', 'Previous'), neighbour(1, 'j', 'Next')));
}

/**
 * @param {Run} run
 * @param {Row} row
 * @param {unknown} error
 */
export function unreadable(run, row, error) {
  return [trialHeading(run, row), card('This trial cannot be shown here', '', notice('warn', plainWords(error)),
    row.why && h('p', {}, row.why), quiet('This shows every trial, and checks it:'), command(`forge view ${runArgument(run)}`))];
}

/**
 * @param {Run} run
 * @param {Row} row
 */
export async function trialView(run, row) {
  const trial = await loadTrial(run, row);
  const detail = h('div', 'detail');
  const filmstrip = stepFilmstrip(trial, (n) => steps.go(n));
  const draw = (/** @type {number} */ n) => {
    filmstrip.select(n);
    fill(detail, plainly(() => pageView(trial, n)), plainly(() => stepPanel(trial, n)));
  };
  let opened = false;
  const steps = stepper(trial.steps.length + 1, (n) => {
    draw(n);
    if (opened) remember({ step: n });
  });
  const problem = trial.header.diagnosis?.step ?? trial.result.harms?.[0]?.step ?? trial.steps.find((step) => step.status !== 'ok')?.n;
  steps.go(parseInt(route().get('step') ?? '') || problem || 1);
  opened = true;
  const reveal = (/** @type {number} */ n) => {
    steps.go(n);
    filmstrip.element.scrollIntoView({ block: 'nearest' });
  };
  return [
    trialHeading(run, row, integrityBadge(trial)),
    trial.integrity.state === 'altered' && notice('bad', 'This evidence was altered, so do not trust what follows.', trial.integrity.detail),
    divergenceNotice(trial, reveal),
    h('div', 'columns', taskCard(trial), diagnosisCard(trial, reveal)),
    card('Steps', steps.element, filmstrip.element, detail),
    h('div', 'columns', checksCard(trial), requestsCard(trial), agentCard(trial), evidenceCard(trial)),
  ];
}
