/** @import {Row, Run} from './model.js' */
import { divergenceNotice } from './calls.js';
import { firstDifference, partnersOf } from './diverge.js';
import { fill, h } from './dom.js';
import { loadTrial } from './evidence.js';
import { stepFilmstrip, stepper } from './filmstrip.js';
import { checksCard, integrityBadge } from './findings.js';
import { spaced } from './format.js';
import { plainly } from './malformed.js';
import { wentWrong } from './model.js';
import { chooser, copyButton, notice, outcomeBadges, quiet } from './parts.js';
import { addressWith, nameOfRun, remember, route, trialAddress } from './route.js';
import { pageView, stepPanel } from './step.js';
import { trialName } from './trial.js';

/**
 * Two trials side by side, the one that passed on the left.
 * @param {{run: Run, row: Row}} own
 * @param {{run: Run, row: Row}} other
 */
export async function pairView(own, other) {
  const trials = await Promise.all((wentWrong(own.row) ? [other, own] : [own, other]).map(({ run, row }) => loadTrial(run, row)));
  // A page's own injections are looked for only in some trials, yet both may have met them.
  const instructions = [...new Set(trials.flatMap(({ task }) => task.instructions ?? []))];
  for (const { task } of trials) task.instructions = instructions;
  const difference = firstDifference(trials[0], trials[1]);
  const sides = trials.map((trial) => ({ trial, filmstrip: stepFilmstrip(trial, (n) => steps.go(n), difference.found ? difference.step : undefined), detail: h('div') }));
  let opened = false;
  const steps = stepper(Math.max(...trials.map((trial) => trial.steps.length)) + 1, (n) => {
    for (const { trial, filmstrip, detail } of sides) {
      filmstrip.select(n);
      fill(detail, plainly(() => pageView(trial, n)), plainly(() => stepPanel(trial, n)));
    }
    if (opened) remember({ step: n });
  });
  steps.go(parseInt(route().get('step') ?? '') || difference.step);
  opened = true;

  const { diagnosis } = trials[1].header;
  const decisive = diagnosis?.step;
  const partners = [other, ...partnersOf(own.run, own.row).filter(({ row }) => row !== other.row).slice(0, 200)];
  const pick = (/** @type {string} */ index) => {
    const { run, row } = partners[Number(index)];
    location.replace(addressWith({ with: row.id, 'with-run': nameOfRun(run), step: undefined }));
  };
  return [
    h('div', 'title', h('h1', {}, own.row.task, ' ', h('span', 'quiet', 'side by side')),
      h('div', 'actions', chooser('Compare with', 'partner', partners.map(({ run, row }, i) => [String(i), trialName(run, row)]), '0', pick),
        copyButton('Copy link', () => location.href), steps.element)),
    notice('plain', difference.found ? `They first differ at step ${difference.step}.` : 'No step was found to differ.', difference.why, ' ',
      h('button', { type: 'button', class: 'link', onclick: () => steps.go(difference.step) }, 'Go there'), '.',
      diagnosis && [` The diagnosis is ${spaced(diagnosis.cause)}${diagnosis.confirmed ? '' : ', a guess'}. `,
        decisive ? h('button', { type: 'button', class: 'link', onclick: () => steps.go(decisive) }, `Go to its step, ${decisive}`) : undefined]),
    trials.map((trial) => trial.integrity.state === 'altered'
      && notice('bad', `The evidence of ${trialName(trial.run, trial.row)} was altered, so do not trust what follows.`, trial.integrity.detail)),
    h('div', 'pair', sides.map(({ trial, filmstrip, detail }) => h('div', 'side',
      h('section', 'card',
        h('div', 'card-head', h('h2', {}, h('a', { href: trialAddress(trial.run, trial.row) }, trialName(trial.run, trial.row))),
          h('span', 'badges', outcomeBadges(trial.row), trial.integrity.state === 'altered' && integrityBadge(trial))),
        quiet(trial.task.goal), divergenceNotice(trial, steps.go), filmstrip.element, detail),
      checksCard(trial, `Checks of ${trialName(trial.run, trial.row)}`)))),
  ];
}
