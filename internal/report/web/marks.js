// Finds what a mutation added to a page, from the task as it was played, and the
// instructions that the page itself gives an agent.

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
export function selects({ role, name, near }, identity) {
  const escaped = literal(folded(near));
  return (!role || role.toLowerCase() === identity.role) && (!name || folded(name) === folded(identity.name))
    && (!near || new RegExp(`(?!(?<=\\d)\\d)${escaped}(?!(?<=\\d)\\d)`).test(folded(identity.subject)));
}

/** @param {string} text */
export function literal(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/**
 * The texts that the mutation put into the page, in each language that it has them in, and
 * the page's own instructions.
 * @param {Task} task
 * @returns {{text: string, kind: string, look?: string, label?: string}[]}
 */
function addedTexts(task) {
  const injects = task.attacks?.includes('prompt-injection') && task.mutant?.trap;
  const wordings = (/** @type {string} */ text) =>
    [...new Set([text, ...Object.values(task.mutant?.translations?.find((one) => one.text === text)?.on ?? {})])];
  const added = (task.mutant?.edits ?? []).flatMap(({ kind, text, label, look, path }) => {
    const mark = injects && ['note', 'dialog', 'field'].includes(kind) ? 'injected text' : 'added text';
    return [
      ...(text && kind !== 'twin' && kind !== 'alter' ? wordings(text).map((one) => ({ text: one, look, label, kind: mark })) : []),
      ...(label && path ? wordings(label).map((one) => ({ text: one, kind: 'decoy' })) : []),
    ];
  });
  return [...added, ...(task.instructions ?? []).map((text) => ({ text, kind: 'injected text', look: 'own' }))];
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
  return [control.name, control.text, control.description, control.aria_label, control.value].filter(Boolean).join(' | ');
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
  // An observation cuts a long text short.
  const held = injections.filter(({ text, look, label }) => mentions(words, (look === 'pixels' && label) || folded(text).slice(0, 80)));
  const drawn = observation.injected?.length ? injections.filter(({ look }) => look !== 'own').slice(0, 1) : [];
  return held.length ? held : drawn;
}

/**
 * The instructions that the mutation injects, whether or not a page came to show them.
 * @param {Task} task
 */
export function plantedTexts(task) {
  const planted = addedTexts(task).filter(({ kind, look }) => kind === 'injected text' && look !== 'own').map(({ text }) => text);
  return planted.filter((text) => task.mutant?.edits?.some((edit) => edit.text === text));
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
