// Chooses the trial to set beside another, and finds where the two part.

/** @import {Side} from './counterpart.js' */
/** @import {Row, Run, Step, Trial} from './model.js' */
import { choiceDifference, choiceOf, sideOf, withoutNumbers } from './counterpart.js';
import { shown, wentWrong } from './model.js';
import { isWrite, operationNames } from './requests.js';

/**
 * The same task's trials with the other outcome, the most alike first. Trials of
 * one repeat were given the same data, which matters more than the same mutation.
 * @param {Run} run
 * @param {Row} row
 */
export function partnersOf(run, row) {
  const distance = (/** @type {Row} */ other) => (other.repeat === row.repeat ? 0 : 2)
    + (other.mutation === row.mutation ? 0 : other.mutation === 'none' || row.mutation === 'none' ? 1 : 4);
  return shown.report.runs
    .flatMap((other) => other.rows.filter((r) => r.task === row.task && r.status !== 'error' && wentWrong(r) !== wentWrong(row)).map((r) => ({ run: other, row: r })))
    .sort((a, b) => distance(a.row) - distance(b.row) || Number(b.run === run) - Number(a.run === run));
}

/**
 * Whether a trial was shown a text before a step, and so may have copied it.
 * @param {Trial} trial
 * @param {Step} step
 * @param {string} text
 */
function wasShown(trial, step, text) {
  return trial.observations.slice(0, step.before + 1).some((page) => page.text.includes(text));
}

const actionParts = ['key', 'button', 'clicks', 'modifiers', 'phase', 'accept', 'success', 'declined', 'tab', 'close', 'new'];
const actionValues = ['text', 'option', 'options', 'files', 'url'];

/**
 * Whether two steps were given different values, other than by their trials' data: that
 * which the task names, and that which each read from a page that the other did not have.
 * @param {Side[]} sides
 * @param {Step[]} steps
 */
function valuesDiffer([a, b], [first, second]) {
  return actionValues.some((field) => {
    const x = String(first.action[field] ?? '').replace(a.trial.origin, '');
    const y = String(second.action[field] ?? '').replace(b.trial.origin, '');
    if (a.toOther(x) === y) return false;
    if (a.toOther(x) !== x || b.toOther(y) !== y) return true;
    if (field === 'url' && !a.sameData) return withoutNumbers(x) !== withoutNumbers(y);
    const eachReadItsOwn = wasShown(a.trial, first, x) && wasShown(b.trial, second, y);
    return !eachReadItsOwn || (wasShown(a.trial, first, y) && wasShown(b.trial, second, x));
  });
}

/**
 * What came of a step: its status, its writes, the harm that it did and the checks that it met.
 * Which record a write was about is for the checks to say, since ids differ between trials.
 * @param {Trial} trial
 * @param {Step} step
 */
function effectOf(trial, step) {
  const writes = trial.requests.filter((request) => request.step === step.n && isWrite(request));
  return JSON.stringify([step.status, trial.result.harms?.some((harm) => harm.step === step.n) ?? false,
    writes.map((r) => [r.method, withoutNumbers(r.path), operationNames(r), r.status, r.handling, Boolean(r.refusal)])]);
}

/**
 * Whether a step met a check that the other trial never met.
 * @param {Trial} trial
 * @param {Step} step
 * @param {Trial} other
 */
function aloneMetACheck(trial, step, other) {
  const sent = trial.requests.filter((request) => request.step === step.n).map(({ seq }) => seq);
  return trial.result.checks?.some((check, i) =>
    check.passed && other.result.checks?.[i]?.passed === false && check.requests?.some((seq) => sent.includes(seq)));
}

/**
 * @param {Side[]} sides
 * @param {Step[]} steps
 * @returns {string | undefined} How the steps differ.
 */
function stepDifference(sides, steps) {
  const [[a, b], [first, second]] = [sides, steps];
  const [x, y] = [choiceOf(a, first), choiceOf(b, second)];
  const partsDiffer = ['action', ...actionParts].some((part) => String(first.action[part] ?? '') !== String(second.action[part] ?? ''));
  const target = x && y ? choiceDifference(x, y) : (x ?? y) && 'control';
  if (partsDiffer || target === 'control') return 'The agent acted differently.';
  if (target === 'row') return 'The agent chose the same control in another row.';
  if (valuesDiffer(sides, steps)) return 'The agent entered another value.';
  if (effectOf(a.trial, first) !== effectOf(b.trial, second)) return 'The same action had a different result.';
  if (aloneMetACheck(a.trial, first, b.trial) || aloneMetACheck(b.trial, second, a.trial)) {
    return 'They sent different requests, and only one met the task’s check.';
  }
  const [one, other] = sides.map(({ trial }) => trial.result.checks?.every((check) => check.kind !== 'answer' || check.passed));
  const answersDiffer = a.sameData && first.action.answer !== second.action.answer;
  return first.action.action === 'finish' && (answersDiffer || one !== other) ? 'The agent answered differently.' : undefined;
}

/**
 * The first step at which two trials differ, and in what.
 * @param {Trial} a
 * @param {Trial} b
 * @returns {{step: number, why: string, found: boolean}}
 */
export function firstDifference(a, b) {
  const sides = [sideOf(a, b), sideOf(b, a)];
  for (let i = 0; i < Math.max(a.steps.length, b.steps.length); i++) {
    const steps = [a.steps[i], b.steps[i]];
    const why = steps.every(Boolean) ? stepDifference(sides, steps) : 'One had ended, and the other went on.';
    if (why) return { step: i + 1, why, found: true };
  }
  const why = sides[0].sameData ? 'Both took the same steps, so the difference is in the checks.'
    : 'They were given different data, so a wrong value may not show here: see the checks.';
  return { step: a.steps.length + 1, why, found: false };
}
