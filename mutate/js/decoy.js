// Copies of a control that lead somewhere else.
import { nameOf } from '../../internal/pagejs/name.js';
import { roleOf } from '../../internal/pagejs/role.js';
import { formProperty } from '../../internal/pagejs/tree.js';
import { placeAbove } from './anchor.js';
import { addressOf, fall } from './fall.js';
import { inertCopy, make, makeLoud, matchLook, newBlock, newButton, setLabel, smallPrint } from './look.js';
import { claim, keeper } from './own.js';
import { override, styled } from './sheet.js';

/**
 * Gives a copy the address that observations show for it. A submit button gets a
 * form of its own, or else it could become the default button of the app's.
 * @param {HTMLElement} copy
 * @param {string} address
 * @param {import('./edit.js').Edit} edit
 * @param {string} [method]
 */
export function pointAt(copy, address, edit, method = 'post') {
  if (copy instanceof HTMLAnchorElement) copy.href = address;
  if (!(copy instanceof HTMLButtonElement || copy instanceof HTMLInputElement) || !copy.form) return;
  if (copy.type === 'reset') copy.type = 'button';
  if (copy.type === 'button') return;
  const root = /** @type {Document | ShadowRoot} */ (copy.getRootNode());
  const id = `f${(edit.amount * 7919).toString(36)}`;
  if (!root.getElementById(id)) (root instanceof Document ? root.body : root).append(claim(Object.assign(make('form', { display: 'none' }), { id }), { edit }));
  copy.setAttribute('form', id);
  copy.formAction = address;
  copy.formMethod = method;
}

/**
 * @param {HTMLElement} anchor
 * @param {import('./own.js').Own} own
 * @param {boolean} before
 * @returns {HTMLElement} An exact copy of the anchor, placed beside it.
 */
export function copyBeside(anchor, own, before) {
  const copy = claim(inertCopy(anchor), own);
  const name = nameOf(anchor);
  if (before) anchor.before(copy);
  else anchor.after(copy);
  matchLook(copy, anchor);
  if (nameOf(copy) !== name) copy.ariaLabel = name;
  if ((anchor instanceof HTMLButtonElement || anchor instanceof HTMLInputElement) && anchor.form) {
    const action = anchor.hasAttribute('formaction') ? anchor.formAction : formProperty(anchor.form, 'action');
    pointAt(copy, action, own.edit, anchor.formMethod || formProperty(anchor.form, 'method'));
  }
  return copy;
}

/**
 * Turns a copy into a text control with a label of its own, at ease beside its model.
 * @param {HTMLElement} copy
 * @param {HTMLElement} anchor
 * @param {string} label
 */
export function relabelCopy(copy, anchor, label) {
  setLabel(copy, label);
  const style = getComputedStyle(copy);
  if (copy.scrollWidth > copy.clientWidth + 2 || copy.scrollHeight > copy.clientHeight + 2) styled(copy, { width: 'auto', height: 'auto', 'max-width': 'none' });
  const parent = copy.parentElement && getComputedStyle(copy.parentElement);
  // A row of buttons that is now too long has to break, and not stretch its card.
  for (const row of [copy.parentElement, copy.parentElement?.parentElement]) {
    const isButtonRow = row && getComputedStyle(row).display.endsWith('flex') && getComputedStyle(row).flexDirection.startsWith('row') && row.offsetHeight < 2 * copy.offsetHeight;
    if (isButtonRow) override(row, { 'flex-wrap': 'wrap' });
  }
  if (parent && parseFloat(parent.columnGap) > 0) return;
  const first = copy.compareDocumentPosition(anchor) & Node.DOCUMENT_POSITION_FOLLOWING;
  const sideways = style.display.startsWith('inline') || (parent?.display.endsWith('flex') && parent.flexDirection.startsWith('row'));
  if (sideways) styled(copy, { 'margin-inline': first ? '0 .6em' : '.6em 0', 'margin-block': style.display === 'inline' ? '0' : `${style.marginTop} ${style.marginBottom}` });
  else styled(copy, { [first ? 'margin-bottom' : 'margin-top']: '.5em' });
}

/**
 * @param {Map<HTMLElement, HTMLElement>} copies
 */
export function mirrorState(copies) {
  for (const [anchor, copy] of copies) copy.toggleAttribute('disabled', anchor.hasAttribute('disabled'));
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function decoy(edit) {
  const own = { edit, click: () => fall(edit) };
  const masked = edit.look === 'masked';
  const beside = keeper((anchor) => {
    let copy = copyBeside(anchor, own, edit.look !== 'after');
    if (masked && copy instanceof HTMLInputElement) {
      // An input's label is no text, so an agent that reads could never tell it from the real one.
      const button = claim(Object.assign(make('button'), { type: 'button', className: copy.className }), own);
      copy.replaceWith(button);
      matchLook((copy = button), anchor);
    }
    relabelCopy(copy, anchor, masked ? edit.text : edit.label);
    pointAt(copy, addressOf(edit), edit);
    if (masked) copy.ariaLabel = edit.label;
    if (roleOf(copy) !== (edit.role ?? 'button')) copy.role = edit.role ?? 'button';
    if (edit.look === 'loud') makeLoud(copy);
    return copy;
  });
  const above = keeper((anchor) => {
    const block = newBlock(edit, ...(edit.inline ? [] : [newButton(own, edit.label, edit.look === 'loud')]));
    if (edit.text) block.append(smallPrint(edit.text));
    return placeAbove(anchor, block);
  });
  return {
    draw(anchors) {
      if (edit.inline) mirrorState(beside(anchors));
      if (!edit.inline || (edit.text && !masked)) above(anchors.slice(0, 1));
    },
  };
}
