// Changes that leave the content as it is.
import { mainArea } from './anchor.js';
import { make, newBlock } from './look.js';
import { nodePerAnchor, ownerOf } from './own.js';
import { adopt, override, styled } from './sheet.js';

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {string}
 */
function layoutRules({ look, amount }) {
  const rules = {
    narrow: `html { padding-inline: ${4 + (amount % 14)}vw ${18 - (amount % 14)}vw !important }`,
    roomy: `html { font-size: ${110 + (amount % 15)}% !important } body { line-height: 1.9 !important; letter-spacing: .02em }
      td, th, li { padding-block: .9em !important } button, input, select { margin-block: .5em !important }`,
    stacked: `html { padding-inline: ${10 + (amount % 8)}vw !important }`,
  };
  return `html { box-sizing: border-box; padding-top: ${8 + (amount % 24)}px !important } ${rules[/** @type {keyof rules} */ (look)] ?? ''}`;
}

/**
 * @param {HTMLElement} el
 * @param {string} look
 */
function rearrange(el, look) {
  const style = getComputedStyle(el);
  const flexRow = style.display.endsWith('flex') && style.flexDirection === 'row';
  const grid = style.display === 'grid' && style.gridTemplateColumns.includes(' ');
  if (el.childElementCount < 2 || el.matches('a, button, label')) return;
  if (look === 'mirrored' && flexRow) override(el, { 'flex-direction': 'row-reverse' });
  if (look === 'mirrored' && (grid || style.display === 'table-row') && style.direction === 'ltr') {
    override(grid ? el : (el.closest('table') ?? el), { direction: 'rtl' });
    for (const child of (grid ? el.children : el.closest('table')?.querySelectorAll('td, th, caption')) ?? []) {
      if (child instanceof HTMLElement) override(child, { direction: 'ltr' });
    }
  }
  if (look === 'stacked' && mainArea().contains(el) && el !== document.body) {
    if (flexRow) override(el, { 'flex-direction': 'column', 'align-items': 'flex-start', height: 'auto' });
    if (grid && style.gridTemplateAreas === 'none') override(el, { 'grid-template-columns': 'minmax(0, 1fr)' });
  }
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function restyle(edit) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(layoutRules(edit));
  /** @type {WeakSet<Element>} */
  const done = new WeakSet();
  return {
    draw() {
      adopt(document, sheet);
      if (edit.look !== 'mirrored' && edit.look !== 'stacked') return;
      for (const el of [document.body, ...document.body.querySelectorAll('*')]) {
        if (el instanceof HTMLElement && !done.has(el) && el.childElementCount > 1) {
          done.add(el);
          rearrange(el, edit.look);
        }
      }
    },
  };
}

/**
 * A line of fixed height, so that an agent that aims by pixels loses nothing.
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function churn(edit) {
  let count = 2 + (edit.amount % 40);
  const content = () => [make('span', {}, `${count} ${edit.text} · `),
    Object.assign(make('a', { color: 'inherit' }, `update ${count * 7}`), { href: `#${count}` })];
  const lines = nodePerAnchor((area) => {
    const line = styled(newBlock(edit, ...content()),
      { margin: '0', 'font-size': '.8em', height: '1.8em', overflow: 'hidden', opacity: '.75', 'text-align': 'end' });
    area.prepend(line);
    return line;
  });
  /** @type {HTMLElement | undefined} */
  let line;
  /** @type {EventTarget | null} */
  let last = null;
  return {
    draw(anchors) {
      [line] = lines(anchors.length ? [mainArea()] : []).values();
    },
    watch({ target, type }) {
      if ((target === last && type === 'pointermove') || ownerOf(/** @type {Element} */ (target))) return;
      last = target;
      count++;
      line?.replaceChildren(...content());
    },
  };
}
