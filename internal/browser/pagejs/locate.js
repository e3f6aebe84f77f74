// The browser-side form of a task's locator.
import { inOnePass } from './cache.js';
import { controlsIn } from './control.js';
import { nameOf } from './name.js';
import { roleOf } from './role.js';
import { subjectText } from './subject.js';
import { fold } from './text.js';

/** @typedef {{role?: string, name?: string, near?: string}} Locator */

/**
 * @param {Locator} locator
 * @returns {Element[]} The controls of this document that it selects.
 */
export function locate({ role, name, near }) {
  return inOnePass(() => controlsIn().filter((el) =>
    (!role || roleOf(el) === role) && (!name || nameOf(el) === fold(name)) && (!near || subjectText(el).includes(fold(near)))));
}
