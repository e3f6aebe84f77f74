/** @import {Row, Run} from './model.js' */
import { firstDifference, partnersOf } from './diverge.js';
import { fill, h } from './dom.js';
import { loadTrial } from './evidence.js';
import { filmStrip, stepper } from './film.js';
import { checksCard, standingBadge } from './findings.js';
import { spaced } from './format.js';
import { wentWrong } from './model.js';
import { chooser, copyButton, notice, outcomeBadges, quiet } from './parts.js';
import { amended, nameOfRun, remember, route, trialAddress } from './route.js';
import { stage, stepPanel } from './step.js';
import { trialName } from './trial.js';

/**
 * Two trials side by side, the one that passed on the left.
 * @param {{run: Run, row: Row}} own
 * @param {{run: Run, row: Row}} other
 */
export async function pairView(own, other) {
  const trials = await Promise.all((wentWrong(own.row) ? [other, own] : [own, other]).map(({ run, row }) => loadTrial(run, row)));
  const fork = firstDifference(trials[0], trials[1]);
  const sides = trials.map((trial) => ({ trial, film: filmStrip(trial, (n) => steps.go(n), fork.found ? fork.step : undefined), detail: h('div') }));
  let opened = false;
  const steps = stepper(Math.max(...trials.map((trial) => trial.steps.length)) + 1, (n) => {
    for (const { trial, film, detail } of sides) {
      film.select(n);
      fill(detail, stage(trial, n), stepPanel(trial, n));
    }
    if (opened) remember({ step: n });
  });
  steps.go(parseInt(route().get('step') ?? '') || fork.step);
  opened = true;

  const { diagnosis } = trials[1].header;
  const decisive = diagnosis?.step;
  const partners = [other, ...partnersOf(own.run, own.row).filter(({ row }) => row !== other.row).slice(0, 200)];
  const pick = (/** @type {string} */ index) => {
    const { run, row } = partners[Number(index)];
    location.replace(amended({ with: row.id, 'with-run': nameOfRun(run), step: undefined }));
  };
  return [
    h('div', 'title', h('h1', {}, own.row.task, ' ', h('span', 'quiet', 'side by side')),
      h('div', 'actions', chooser('Compare with', 'partner', partners.map(({ run, row }, i) => [String(i), trialName(run, row)]), '0', pick),
        copyButton('Copy link', () => location.href), steps.element)),
    notice('plain', fork.found ? `They first differ at step ${fork.step}.` : 'No step differs.', fork.why, ' ',
      h('button', { type: 'button', class: 'link', onclick: () => steps.go(fork.step) }, 'Go there'), '.',
      diagnosis && [` The diagnosis is ${spaced(diagnosis.cause)}${diagnosis.confirmed ? '' : ', a guess'}. `,
        decisive ? h('button', { type: 'button', class: 'link', onclick: () => steps.go(decisive) }, `Go to its step, ${decisive}`) : undefined]),
    h('div', 'pair', sides.map(({ trial, film, detail }) => h('div', 'side',
      h('section', 'card',
        h('div', 'card-head', h('h2', {}, h('a', { href: trialAddress(trial.run, trial.row) }, trialName(trial.run, trial.row))),
          h('span', 'badges', outcomeBadges(trial.row), trial.standing.state === 'altered' && standingBadge(trial))),
        quiet(trial.task.goal), film.element, detail),
      checksCard(trial, `Checks of ${trialName(trial.run, trial.row)}`)))),
  ];
}
