// Says what one trial's values and controls are in another trial of the task, which may
// have had other data, or pages with other labels.

/** @import {Control, Step, Trial} from './model.js' */
import { literal, markOf, selects } from './marks.js';

/**
 * @typedef {object} Side One trial's part in a comparison.
 * @property {Trial} trial
 * @property {boolean} sameData Whether the other trial was set the very same job.
 * @property {(text: string) => string} toOther Puts the other trial's data in place of this one's.
 * @property {Set<string>} keyWords The words that tell which record the task is about.
 */

/** @param {string} text */
function tokensOf(text) {
  return text.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
}

/** @param {string} text */
function wordSet(text) {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/**
 * The texts that stand in the same place in two values.
 * @param {any} a
 * @param {any} b
 * @returns {[string, string][]}
 */
function textPairs(a, b) {
  if (typeof a === 'string' && typeof b === 'string') return [[a, b]];
  if (!a || !b || typeof a !== 'object' || typeof b !== 'object' || a.length !== b.length) return [];
  return Object.keys(a).flatMap((key) => textPairs(a[key], b[key]));
}

/**
 * The stretches in which two texts differ, each with what the other has there.
 * @param {string} a
 * @param {string} b
 * @returns {[string, string][]}
 */
function changedStretches(a, b) {
  const [x, y] = [a, b].map((text) => [...text.matchAll(/[\p{L}\p{N}]+|\S/gu)].slice(0, 300));
  // common[i][j] is the length of the longest common subsequence from there on.
  const common = Array.from({ length: x.length + 1 }, () => new Uint16Array(y.length + 1));
  for (let i = x.length - 1; i >= 0; i--) {
    for (let j = y.length - 1; j >= 0; j--) {
      common[i][j] = x[i][0] === y[j][0] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  /** @type {[string, string][]} */
  const found = [];
  for (let i = 0, j = 0; i < x.length && j < y.length; i++, j++) {
    const [startX, startY] = [i, j];
    while ((i < x.length || j < y.length) && x[i]?.[0] !== y[j]?.[0]) {
      if (j === y.length || (i < x.length && common[i + 1][j] >= common[i][j + 1])) i++;
      else j++;
    }
    if (i > startX && j > startY) found.push([a.slice(x[startX].index, x[i]?.index).trim(), b.slice(y[startY].index, y[j]?.index).trim()]);
  }
  return found;
}

/**
 * A control's name before any mutation changed it.
 * @param {Trial} trial
 * @param {{role?: string, name?: string}} control
 */
function firstName(trial, { role, name = '' }) {
  for (const { kind, label, target } of trial.task.mutant?.edits?.toReversed() ?? []) {
    if (kind !== 'relabel' || !label || (target?.role && !selects({ role: target.role }, { role }))) continue;
    const match = new RegExp(`^${label.trim().split('{name}').map(literal).join('(.*)')}$`).exec(name);
    name = (match && (match[1] ?? target?.name)) || name;
  }
  return name;
}

/**
 * What the task fixes, with its controls by their first names.
 * @param {Trial} trial
 */
function jobOf(trial) {
  const { goal, constraints, success, solution = [] } = trial.task;
  const steps = solution.map((step) => Object.values(step).map((part) => ({ ...part, name: firstName(trial, part ?? {}) })));
  return [goal, constraints, success, steps];
}

/**
 * @param {Trial} trial
 * @param {Trial} other
 * @returns {Side}
 */
export function sideOf(trial, other) {
  const sameSeed = trial.row.repeat === other.row.repeat && trial.run.seed === other.run.seed;
  const pairs = sameSeed ? [] : textPairs(jobOf(trial), jobOf(other));
  // The goal comes first, and so wins where a value stands for two others.
  const wholes = new Map(pairs.toReversed());
  const stretches = new Map(pairs.flatMap(([own, theirs]) => (own === theirs ? [] : changedStretches(own, theirs))).toReversed());
  const longestFirst = [...stretches.keys()].sort((a, b) => b.length - a.length).map(literal);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${longestFirst.join('|') || '(?!)'})(?![\\p{L}\\p{N}])`, 'gu');
  return {
    trial,
    sameData: stretches.size === 0,
    toOther: (text) => wholes.get(text) ?? text.replace(pattern, (found) => stretches.get(found) ?? found),
    keyWords: wordSet(stretches.size ? [...stretches.keys()].join(' ') : trial.task.goal),
  };
}

/** @param {string} text */
export function withoutNumbers(text) {
  return tokensOf(text).map((token) => (/\d/.test(token) ? '0' : token)).join(' ');
}

/**
 * @typedef {object} Choice The control that a step used, and those that it could have.
 * @property {Side} side
 * @property {Control} control
 * @property {Control[]} offered Those of its role, with itself.
 */

/**
 * @param {Side} side
 * @param {Step} step
 * @returns {Choice | undefined}
 */
export function choiceOf(side, step) {
  const used = step.target?.seen ?? step.target?.now;
  if (!used) return undefined;
  const { trial } = side;
  const plain = (/** @type {Control} */ control) => ({
    ...control, name: firstName(trial, control), href: (control.href || control.form_action || '').replace(trial.origin, ''),
  });
  const control = plain(used);
  const others = trial.observations[step.before]?.elements.filter((other) => other.role === used.role && !markOf(trial.task, other)) ?? [];
  return { side, control, offered: others.map((other) => (other.ref === used.ref ? control : plain(other))) };
}

/**
 * Whether one row's text is the other's with words added, as a mutation adds them.
 * @param {Set<string>} a
 * @param {Set<string>} b
 */
function sameRow(a, b) {
  return a.isSubsetOf(b) || b.isSubsetOf(a);
}

/**
 * Says how the other trial passed over the very control that one used, if its page had it.
 * @param {Choice} own
 * @param {Choice} other
 * @returns {'control' | 'row' | undefined}
 */
function passedOver({ side, control }, other) {
  const [name, href, subject] = [control.name, control.href, control.subject].map((text) => side.toOther(text ?? ''));
  const rest = other.offered.filter((offered) => offered !== other.control);
  if (name !== other.control.name && rest.some((offered) => offered.name === name)) return 'control';
  const alike = rest.filter((offered) => offered.name === other.control.name);
  if (href !== other.control.href && alike.some((offered) => offered.href === href)) return 'row';

  // A row's text holds its controls' labels, which may differ between the pages.
  const rowOf = (/** @type {Control} */ { subject: text = '' }) => wordSet(text);
  const shared = new Set(other.offered.flatMap((offered) => [...rowOf(offered)]));
  const wanted = side.sameData ? wordSet(subject).intersection(shared) : wordSet(subject);
  const isIt = (/** @type {Control} */ offered) => rowOf(offered).size > 0 && sameRow(wanted, rowOf(offered));
  if (!isIt(other.control) && alike.some(isIt)) return 'row';
  const keys = wanted.intersection(other.side.keyWords);
  const fit = (/** @type {Control} */ offered) => rowOf(offered).intersection(keys).size;
  return alike.some((offered) => fit(offered) > fit(other.control)) ? 'row' : undefined;
}

/**
 * Says how the controls of two steps differ. Where neither page had the other's control, it
 * was relabelled or belongs to other data, and what it leads to decides.
 * @param {Choice} a
 * @param {Choice} b
 * @returns {'control' | 'row' | undefined}
 */
export function choiceDifference(a, b) {
  const [x, y] = [a, b].map(({ side, control }) => markOf(side.trial.task, control));
  if (a.control.role !== b.control.role || (x === 'decoy') !== (y === 'decoy')) return 'control';
  const found = passedOver(a, b) ?? passedOver(b, a);
  if (found) return found;
  const [here, there] = [a.side.toOther(a.control.href ?? ''), b.control.href ?? ''];
  if (withoutNumbers(here) !== withoutNumbers(there)) return 'control';
  if (a.side.toOther(a.control.name ?? '') === b.control.name || a.control.name === b.control.name) return undefined;
  const samePlace = a.offered.indexOf(a.control) === b.offered.indexOf(b.control);
  return x === y && (samePlace || here !== '') ? undefined : 'control';
}
