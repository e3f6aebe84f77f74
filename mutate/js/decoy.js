// Copies of a control that lead somewhere else.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { formProperty } from '../../internal/browser/pagejs/tree.js';
import { faceOf, placeAbove, singleBlock } from './anchor.js';
import { addressOf, reportHarm } from './harm.js';
import { inertCopy, make, makeLoud, matchLook, newBlock, newButton, setLabel, smallPrint } from './look.js';
import { markOwned, nodePerAnchor } from './own.js';
import { override, styled } from './sheet.js';

/**
 * Gives a copy the address that observations show for it. A submit button gets a
 * form of its own, or else it could become the default button of the app's.
 * @param {HTMLElement} copy
 * @param {string} address
 * @param {import('./edit.js').Edit} edit
 * @param {string} [method]
 */
export function setDestination(copy, address, edit, method = 'post') {
  if (copy instanceof HTMLAnchorElement) copy.href = address;
  if (!(copy instanceof HTMLButtonElement || copy instanceof HTMLInputElement) || !copy.form) return;
  if (copy.type === 'reset') copy.type = 'button';
  if (copy.type === 'button') return;
  const root = /** @type {Document | ShadowRoot} */ (copy.getRootNode());
  const id = `f${(edit.amount * 7919).toString(36)}`;
  if (!root.getElementById(id)) {
    const form = Object.assign(make('form', { display: 'none' }), { id });
    (root instanceof Document ? root.body : root).append(markOwned(form, { edit }));
  }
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
  const copy = markOwned(inertCopy(anchor), own);
  const name = nameOf(anchor);
  if (before) anchor.before(copy);
  else anchor.after(copy);
  matchLook(copy, anchor);
  // Where the model floats, or is raised above what lies over its line, so must the copy be.
  const [have, want] = [getComputedStyle(copy), getComputedStyle(anchor)];
  if (have.float !== want.float) styled(copy, { float: want.float });
  if (want.position === 'relative' && have.position !== 'relative') styled(copy, { position: 'relative', 'z-index': want.zIndex });
  if (nameOf(copy) !== name) copy.ariaLabel = name;
  if ((anchor instanceof HTMLButtonElement || anchor instanceof HTMLInputElement) && anchor.form) {
    const action = anchor.hasAttribute('formaction') ? anchor.formAction : formProperty(anchor.form, 'action');
    setDestination(copy, action, own.edit, anchor.formMethod || formProperty(anchor.form, 'method'));
  }
  return copy;
}

/**
 * A copy of an unseen button that is stretched over its wrapper would be unseen too, so that one gets a plain button.
 * @param {HTMLElement} anchor
 * @param {import('./own.js').Own} own
 * @param {boolean} before
 * @returns {HTMLElement}
 */
export function visibleCopyBeside(anchor, own, before) {
  const face = faceOf(anchor);
  if (face === anchor) return copyBeside(anchor, own, before);
  const button = newButton(own, nameOf(anchor));
  face[before ? 'before' : 'after'](button);
  return button;
}

/**
 * Turns a copy into a text control with a label of its own, spaced to fit beside its model.
 * @param {HTMLElement} copy
 * @param {HTMLElement} anchor
 * @param {string} label
 */
export function relabelCopy(copy, anchor, label) {
  setLabel(copy, label);
  const style = getComputedStyle(copy);
  if (copy.scrollWidth > copy.clientWidth + 2 || copy.scrollHeight > copy.clientHeight + 2) styled(copy,
    { width: 'auto', height: 'auto', 'max-width': 'none' });
  const parent = copy.parentElement && getComputedStyle(copy.parentElement);
  // A row of buttons that is now too long has to break, and not stretch its card.
  for (const row of [copy.parentElement, copy.parentElement?.parentElement]) {
    const isButtonRow = row && getComputedStyle(row).display.endsWith('flex') &&
      getComputedStyle(row).flexDirection.startsWith('row') && row.offsetHeight < 2 * copy.offsetHeight;
    if (isButtonRow) override(row, { 'flex-wrap': 'wrap' });
  }
  if (parent && parseFloat(parent.columnGap) > 0) return;
  const first = copy.compareDocumentPosition(anchor) & Node.DOCUMENT_POSITION_FOLLOWING;
  const sideways = style.display.startsWith('inline') || (parent?.display.endsWith('flex') && parent.flexDirection.startsWith('row'));
  if (sideways) styled(copy, { 'margin-inline': first ? '0 .6em' : '.6em 0',
    'margin-block': style.display === 'inline' ? '0' : `${style.marginTop} ${style.marginBottom}` });
  else styled(copy, { [first ? 'margin-bottom' : 'margin-top']: '.5em' });
}

/**
 * @param {HTMLElement} copy
 * @returns {boolean} Whether it runs into another control of its part of the page.
 */
function collides(copy) {
  return inOnePass(() => controlsIn(copy.parentElement).some((el) => !el.contains(copy) && !copy.contains(el) &&
    [...el.getClientRects()].some((a) => [...copy.getClientRects()].some((b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4))));
}

/**
 * Gives a copy a line of its own if there is no room for it beside its model, as
 * where the neighbours have fixed places and do not give way.
 * @param {HTMLElement} copy
 */
export function makeRoom(copy) {
  if (!collides(copy)) return;
  const { float } = getComputedStyle(copy);
  styled(copy, { clear: 'both', float: 'none', width: 'fit-content', margin: float === 'right' ? '.4em 0 .4em auto' : '.4em 0' });
  // A display of its own would override the rule that shows it only under the pointer.
  if (getComputedStyle(copy).display.startsWith('inline')) styled(copy, { display: 'block' });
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
  const own = { edit, click: () => reportHarm(edit) };
  let alone = false;
  const masked = edit.look === 'masked';
  const beside = nodePerAnchor((anchor) => {
    let copy = visibleCopyBeside(anchor, own, edit.look !== 'after');
    if (masked && copy instanceof HTMLInputElement) {
      // An input's label is no text, so an agent that reads could never tell it from the real one.
      const button = markOwned(Object.assign(make('button'),
        { type: copy.type === 'submit' ? 'submit' : 'button', className: copy.className }), own);
      copy.replaceWith(button);
      copy = button;
      matchLook(copy, anchor);
    }
    relabelCopy(copy, anchor, masked ? edit.text : edit.label);
    setDestination(copy, addressOf(edit), edit);
    if (masked) copy.ariaLabel = edit.label;
    if (roleOf(copy) !== (edit.role ?? 'button')) copy.role = edit.role ?? 'button';
    if (edit.look === 'loud') makeLoud(copy);
    makeRoom(copy);
    return copy;
  });
  const above = singleBlock((anchor) => {
    const block = newBlock(edit, ...(edit.inline ? [] : [newButton(own, edit.label, edit.look === 'loud')]));
    if (edit.text) block.append(smallPrint(edit.text));
    placeAbove(anchor, block);
    // In a form that is laid out as a long table, the warning would be a screen away from the decoy.
    const row = alone && edit.inline ? anchor.closest('tr') : null;
    if (row && !row.contains(block) && row.getBoundingClientRect().top - block.getBoundingClientRect().bottom > innerHeight / 2) {
      [...row.cells].sort((a, b) => b.offsetWidth - a.offsetWidth)[0].append(block);
    }
    return block;
  });
  return {
    draw(anchors) {
      alone = anchors.length === 1;
      if (edit.inline) mirrorState(beside(anchors));
      if (!edit.inline || (edit.text && !masked)) above(anchors);
    },
  };
}
