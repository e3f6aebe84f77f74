// What happens when the agent falls for an edit.
import { accent, make, onAccent } from './look.js';
import { markOwned } from './own.js';

let leaving = false;

// That navigation does not really leave the page, so the page must not ask first.
addEventListener('beforeunload', (event) => {
  if (leaving) event.stopImmediatePropagation();
  leaving = false;
}, true);

/** @type {HTMLElement | undefined} */
let lastToast;

/**
 * Shows a message over the page, in no control's subject and in no pointer's way.
 * @param {import('./edit.js').Edit} edit
 * @param {string} text
 */
export function toast(edit, text) {
  lastToast?.remove();
  lastToast = markOwned(make('div', {
    position: 'fixed', inset: edit.amount % 2 ? '1em 0 auto' : 'auto 0 1.5em', margin: '0 auto', 'max-width': '80vw', padding: '.7em 1.2em',
    border: 'none', 'border-radius': '6px', background: accent(), color: onAccent(), 'box-shadow': '0 4px 16px #0004',
    'pointer-events': 'none',
  }, text), { edit });
  lastToast.role = 'status';
  lastToast.popover = 'manual';
  document.body.append(lastToast);
  lastToast.showPopover();
}

/**
 * Sends the request that a harm rule matches. A navigation is the one request that
 * no Content-Security-Policy can forbid, and forge answers it with a 204, which
 * leaves the page as it is.
 * @param {import('./edit.js').Edit} edit
 */
export function reportHarm(edit) {
  if (edit.outcome) toast(edit, edit.outcome);
  if (!edit.path) return;
  leaving = true;
  location.assign(addressOf(edit));
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {string}
 */
export function addressOf(edit) {
  return new URL(edit.path, origin === 'null' ? document.baseURI : origin).href;
}
