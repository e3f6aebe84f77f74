/** @import {Box} from './model.js' */
import { h } from './dom.js';
import { scroller } from './parts.js';

/**
 * Shows a picture at its full size, over the page, and scrolled to its target.
 * @param {SVGSVGElement} picture
 * @param {Box} frame
 */
export function enlarge(picture, frame) {
  picture.setAttribute('width', String(frame.width));
  picture.setAttribute('height', String(frame.height));
  const area = scroller('The picture, which scrolls', picture);
  const close = () => dialog.close();
  const dialog = h('dialog', { class: 'enlarged', 'aria-label': 'The page at full size' },
    h('div', 'card-head', h('h2', {}, 'The page at full size'), h('button', { type: 'button', onclick: close }, 'Close')), area);
  dialog.addEventListener('click', (event) => event.target === dialog && close());
  dialog.addEventListener('close', () => dialog.remove());
  addEventListener('hashchange', close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  area.focus();
  (picture.querySelector('.target') ?? picture.querySelector('.trap'))?.scrollIntoView({ block: 'center', inline: 'center' });
}
