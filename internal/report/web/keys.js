// The keyboard. A view gives a control the attribute data-key, and that key then presses it.

import { h } from './dom.js';
import { facts } from './parts.js';

export function helpDialog() {
  const keys = [
    ['1 2 3', 'Overview, trials, metrics'], ['/', 'Search the trials'], ['j k', 'Next and previous trial'], ['← →', 'Previous and next step'],
    ['b', 'Before or after the step'], ['c', 'Compare a pass with a failure'], ['t', 'Light or dark'], ['?', 'This list'],
  ];
  const dialog = h('dialog', { 'aria-label': 'Keys' }, h('h2', {}, 'Keys'), facts(keys.map(([key, what]) => [key, what])),
    h('button', { type: 'button', onclick: () => dialog.close() }, 'Close'));
  return dialog;
}

/** @param {number} by */
function moveInList(by) {
  const links = [...document.querySelectorAll(/** @type {'a'} */ ('[data-row]'))];
  links[Math.max(0, links.findIndex((link) => link === document.activeElement) + by)]?.focus();
  return links.length > 0;
}

/** @param {KeyboardEvent} event */
export function pressed(event) {
  const { key, target } = event;
  const within = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector);
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || within('input, select, dialog')) return;
  if (key.startsWith('Arrow') && within('.scroll')) return;
  const controls = [...document.querySelectorAll(/** @type {'a'} */ ('[data-key]'))].filter(({ dataset }) => dataset.key === key);
  if (key === '/') {
    const search = () => document.getElementById('search')?.focus();
    if (!document.getElementById('search')) {
      addEventListener('drawn', search, { once: true });
      location.hash = 'view=trials';
    }
    search();
  } else if (controls.length) {
    controls.forEach((control) => control.click());
  } else if (!((key === 'j' || key === 'k') && moveInList(key === 'j' ? 1 : -1))) {
    return;
  }
  event.preventDefault();
}
