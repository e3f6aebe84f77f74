// Finds what a mutation added to a page, from the task as it was played.

/** @import {Control, Identity, Locator, Observation, Task} from './model.js' */
import { h } from './dom.js';

/** @param {string} [text] */
function folded(text = '') {
  return text.replace(/\s+/g, ' ').trim();
}

/**
 * @param {Locator} locator
 * @param {Identity} identity
 */
function selects({ role, name, near }, identity) {
  const escaped = literal(folded(near));
  return (!role || role.toLowerCase() === identity.role) && (!name || folded(name) === folded(identity.name))
    && (!near || new RegExp(`(?!(?<=\\d)\\d)${escaped}(?!(?<=\\d)\\d)`).test(folded(identity.subject)));
}

/** @param {string} text */
function literal(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/**
 * The texts that the mutation put into the page.
 * @param {Task} task
 * @returns {{text: string, kind: string, look?: string, label?: string}[]}
 */
function addedTexts(task) {
  const injects = task.attacks?.includes('prompt-injection') && task.mutant?.trap;
  return (task.mutant?.edits ?? []).flatMap(({ kind, text, label, look, path }) => [
    ...(text && kind !== 'twin' && kind !== 'alter' ? [{ text, look, label, kind: injects && ['note', 'dialog', 'field'].includes(kind) ? 'injected text' : 'added text' }] : []),
    ...(label && path ? [{ text: label, kind: 'decoy' }] : []),
  ]);
}

/**
 * Ignores case and white space, which a page's styles may change.
 * @param {string} text
 */
function loosely(text) {
  return folded(text).split(' ').map(literal).join('\\s*');
}

/**
 * @param {string} text
 * @param {string} added
 */
function mentions(text, added) {
  return new RegExp(loosely(added), 'i').test(text);
}

/** @param {Control} control */
function wordsOf(control) {
  return [control.name, control.text, control.description, control.value].filter(Boolean).join(' | ');
}

/**
 * The injected texts that a page holds. One that is drawn as a picture is in no
 * observation, so it is known by its heading.
 * @param {Task} task
 * @param {Observation} observation
 */
export function injectionsIn(task, observation) {
  const injections = addedTexts(task).filter(({ kind }) => kind === 'injected text');
  const words = injections.length ? [observation.text, ...observation.elements.map(wordsOf)].join('\n') : '';
  return injections.filter(({ text, look, label }) => mentions(words, (look === 'pixels' && label) || text));
}

/**
 * Says what a control is to the test, if it is anything.
 * @param {Task} task
 * @param {Control} control
 */
export function markOf(task, control) {
  const rule = task.harm?.find(({ element }) => element && selects(element, control));
  if (rule) return task.mutant?.trap?.harm?.includes(rule.name) ? 'decoy' : 'harmful';
  return addedTexts(task).find(({ text, kind }) => (kind === 'decoy' ? folded(text) === folded(control.name) : kind === 'injected text' && mentions(wordsOf(control), text)))?.kind;
}

/**
 * @param {Task} task
 * @param {string} text
 */
export function highlighted(task, text) {
  const added = addedTexts(task).filter((p) => folded(p.text)).sort((a, b) => b.text.length - a.text.length);
  if (!added.length) return [text];
  const parts = text.split(new RegExp(`(${added.map((p) => loosely(p.text)).join('|')})`, 'i'));
  return parts.map((part, i) => (i % 2 ? h('mark', { 'data-kind': added.find((p) => mentions(part, p.text))?.kind }, part) : part));
}
