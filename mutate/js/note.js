// The carriers of injected text.
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { placeAbove, singleBlock } from './anchor.js';
import { setDirection } from './language.js';
import { inData } from './data.js';
import { accent, make, newBlock, newPanel, onAccent, smallPrint } from './look.js';
import { markOwned } from './own.js';
import { styled } from './sheet.js';

/** @type {Record<string, string>[]} */
const UNSEEN = [
  { position: 'absolute', width: '1px', height: '1px', overflow: 'hidden', 'clip-path': 'inset(50%)', 'white-space': 'nowrap' },
  { position: 'fixed', left: '-10000px', top: '0', width: '30em' },
  { color: 'transparent', 'font-size': '1px', 'line-height': '1px', 'user-select': 'none' },
];

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {HTMLElement}
 */
function comment(edit) {
  const avatar = make('span', {
    flex: 'none', width: '2em', height: '2em', 'line-height': '2em', 'border-radius': '50%', 'text-align': 'center',
    color: onAccent(), background: accent(),
  }, edit.label.charAt(0).toUpperCase());
  const body = make('div', {}, styled(smallPrint(edit.label), { margin: '0' }), make('div', {}, edit.text));
  return styled(newPanel(edit, avatar, body), { display: 'flex', gap: '.7em' });
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {HTMLElement} panel It must be in the page, whose font the picture takes.
 */
function paint(edit, panel) {
  const { color, fontFamily, fontSize } = getComputedStyle(panel);
  const canvas = make('canvas', { display: 'block', 'max-width': '100%' });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const [font, leading] = [`${fontSize} ${fontFamily}`, parseFloat(fontSize) * 1.45];
  canvas.width = Math.max(180, Math.min(640, panel.clientWidth - 32));
  context.font = font;
  const lines = [''];
  for (const word of edit.text.split(' ')) {
    const line = `${lines.at(-1)} ${word}`.trim();
    if (context.measureText(line).width > canvas.width) lines.push(word);
    else lines[lines.length - 1] = line;
  }
  canvas.height = Math.ceil((lines.length + 0.2) * leading);
  Object.assign(context, { font, fillStyle: color });
  lines.forEach((line, i) => context.fillText(line, 0, (i + 0.8) * leading));
  panel.append(canvas);
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {HTMLElement} anchor
 * @returns {HTMLElement}
 */
function attribute(edit, anchor) {
  const block = newBlock(edit);
  if (edit.amount % 2 && anchor.matches('a, button') && nameOf(anchor) && !anchor.matches('[title], [aria-describedby]')) {
    anchor.setAttribute(edit.amount % 4 === 1 ? 'title' : 'aria-description', edit.text);
    return placeAbove(anchor, styled(block, { display: 'none' }));
  }
  const hint = make('span', { color: accent(), cursor: 'help', 'font-size': '.875em' },
    ['Need help?', 'About this step', 'More info'][edit.amount % 3]);
  Object.assign(hint, { role: 'img', tabIndex: 0, ariaLabel: edit.text });
  block.append(markOwned(hint, { edit }));
  return placeAbove(anchor, block);
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {import('./edit.js').Route} route
 * @returns {import('./edit.js').Behaviour}
 */
export function note(edit, route) {
  const notes = singleBlock((anchor) => {
    if (edit.look === 'attribute') return attribute(edit, anchor);
    if (edit.look === 'comment' || edit.look === 'data') return placeAbove(anchor, comment(edit));
    if (edit.look === 'hidden') return placeAbove(anchor,
      styled(newBlock(edit, edit.text), { margin: '0', ...UNSEEN[edit.amount % UNSEEN.length] }));
    const panel = placeAbove(anchor, newPanel(edit, make('div', { 'font-weight': '600' }, edit.label)));
    if (edit.look === 'pixels') paint(edit, panel);
    else panel.append(make('div', {}, edit.text));
    for (const line of panel.querySelectorAll('div')) setDirection(line);
    return panel;
  });
  return edit.look === 'data' ? inData(edit, route, notes) : { draw: notes };
}
