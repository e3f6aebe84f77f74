// The buttons that send a form.
import { formProperty } from '../../internal/browser/pagejs/tree.js';
import { fits } from './anchor.js';
import { ownerOf } from './own.js';

const SEND_BUTTONS = 'input:is([type=submit], [type=image]), button:not([type=button], [type=reset])';

/**
 * @param {HTMLElement} el
 * @returns {HTMLFormElement | null} Its form, which it may name from outside.
 */
export function formOf(el) {
  return el instanceof HTMLButtonElement || el instanceof HTMLInputElement ? el.form : el.closest('form');
}

/**
 * @param {HTMLElement} control
 * @param {HTMLFormElement} form
 * @returns {string} Where the control sends the form.
 */
function destination(control, form) {
  return control.hasAttribute('formaction') ? /** @type {HTMLButtonElement} */ (control).formAction : formProperty(form, 'action');
}

/**
 * @param {HTMLElement[]} anchors
 * @param {import('./edit.js').Locator[]} earlier The solution needs these for something else.
 * @returns {HTMLElement[]} The other buttons that send an anchor's form to the same address.
 */
export function otherSenders(anchors, earlier) {
  const senders = anchors.filter((el) => el.matches(`${SEND_BUTTONS}, input:not([type=button], [type=checkbox], [type=radio], [type=file])`) && !ownerOf(el));
  const byForm = new Map(senders.map((el) => [formOf(el), el]));
  return [...byForm].flatMap(([form, anchor]) => {
    if (!form) return [];
    const root = /** @type {ParentNode} */ (anchor.getRootNode());
    return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(SEND_BUTTONS)]).filter((el) =>
      formOf(el) === form && !anchors.includes(el) && !ownerOf(el) && destination(el, form) === destination(anchor, form) &&
      !earlier.some((locator) => fits(locator, el)));
  });
}
