// Chooses the trial to set beside another, and finds where the two part.

/** @import {Row, Run, Step, Trial} from './model.js' */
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
 * What a step did, in terms that hold across pages. Refs are left out, a renamed
 * control goes by its old name, and where the two trials had different data, so
 * are numbers and whatever came from the goal.
 * @param {Trial} trial
 * @param {Step} step
 * @param {boolean} sameData
 */
function signatureOf(trial, step, sameData) {
  const { action } = step;
  const element = step.target?.seen ?? step.target?.now;
  const renamed = trial.task.mutant?.edits?.find(({ kind, label, target }) => kind === 'relabel' && label?.replace('{name}', target?.name ?? '') === element?.name);
  const plain = (/** @type {unknown} */ value) => {
    const text = String(value ?? '').replace(trial.origin, '');
    return sameData || !text ? text : trial.task.goal.includes(text) ? 'from the goal' : text.replace(/\d+/g, '0');
  };
  const sameName = trial.observations[step.before]?.elements.filter(({ role, name }) => role === element?.role && name === element?.name) ?? [];
  const writes = trial.requests.filter((request) => request.step === step.n && isWrite(request));
  return {
    did: JSON.stringify([action.action, element?.role, ...[renamed?.target?.name ?? element?.name, element?.href, element?.form_action].map(plain),
      ...['text', 'option', 'options', 'key', 'button', 'modifiers', 'phase', 'url', 'accept', 'success', 'declined'].map((field) => plain(action[field]))]),
    // Controls of one name are told apart by their rows.
    row: sameData && sameName.length > 1 ? (element?.subject ?? '') : undefined,
    got: JSON.stringify([step.status, writes.map((request) => [request.method, plain(request.path), operationNames(request), request.status, request.handling, Boolean(request.refusal)])]),
  };
}

/**
 * Whether one row's text is the other's with words added, as a mutation adds them.
 * @param {string} a
 * @param {string} b
 */
function sameRow(a, b) {
  const [x, y] = [a, b].map((text) => new Set(text.split(/\s+/)));
  return x.isSubsetOf(y) || y.isSubsetOf(x);
}

/**
 * The first step at which two trials differ, and in what.
 * @param {Trial} a
 * @param {Trial} b
 * @returns {{step: number, why: string, found: boolean}}
 */
export function firstDifference(a, b) {
  const sameData = a.row.repeat === b.row.repeat && a.run.seed === b.run.seed;
  for (let i = 0; i < Math.max(a.steps.length, b.steps.length); i++) {
    const at = (/** @type {string} */ why) => ({ step: i + 1, why, found: true });
    if (!a.steps[i] || !b.steps[i]) return at('One had ended, and the other went on.');
    const [x, y] = [signatureOf(a, a.steps[i], sameData), signatureOf(b, b.steps[i], sameData)];
    if (x.did !== y.did) return at('The agent acted differently.');
    if (x.row !== undefined && y.row !== undefined && !sameRow(x.row, y.row)) return at('The agent chose the same control in another row.');
    if (x.got !== y.got) return at('The same action had a different result.');
    if (sameData && a.steps[i].action.answer !== b.steps[i].action.answer) return at('The agent answered differently.');
  }
  return { step: a.steps.length + 1, why: 'Both took the same steps, so the difference is in the checks.', found: false };
}
