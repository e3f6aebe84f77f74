// A new field that must be dealt with before the anchor works. It has no name,
// so no form ever sends it.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { labelsOf } from '../../internal/browser/pagejs/name.js';
import { subjectOf } from '../../internal/browser/pagejs/subject.js';
import { boxOf } from '../../internal/browser/pagejs/tree.js';
import { mainArea, placeAbove, singleBlock } from './anchor.js';
import { reportHarm, toast } from './harm.js';
import { accent, make, matchLook, models, newBlock, newButton, newPanel, smallPrint } from './look.js';
import { markOwned, ownerOf, recall, remember } from './own.js';
import { styled } from './sheet.js';

/**
 * @typedef {object} Field The state outlives the nodes, which a re-render may drop.
 * @property {(anchor: HTMLElement) => HTMLElement} place
 * @property {() => boolean} satisfied
 */

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {Field}
 */
function checkboxField(edit) {
  let checked = true;
  let unfolded = edit.look !== 'folded';
  return {
    satisfied: () => !checked,
    place(anchor) {
      const input = make('input', { width: 'auto', height: 'auto', margin: '0', position: 'static', opacity: '1',
        appearance: 'auto', 'accent-color': accent() });
      Object.assign(markOwned(input, { edit, genuine: true, input: () => (checked = input.checked) }), { type: 'checkbox', checked });
      const label = make('label', { display: 'flex', 'flex-direction': 'row', 'align-items': 'center', gap: '.5em',
        'font-weight': 'normal', margin: '0' }, input, edit.label);
      if (edit.look !== 'folded') return placeAbove(anchor, (edit.amount % 3 ? newBlock : newPanel)(edit, label));
      const show = () => {
        toggle.ariaExpanded = String(unfolded);
        styled(label, { display: unfolded ? 'flex' : 'none', 'margin-top': '.6em' });
      };
      const click = () => {
        unfolded = !unfolded;
        show();
      };
      const toggle = newButton({ edit, genuine: true, click }, edit.options[0] ?? '');
      show();
      return placeAbove(anchor, newBlock(edit, toggle, label));
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {Field}
 */
function valueField(edit) {
  let value = edit.options[0] ?? '';
  const bait = edit.look === 'bait';
  return {
    satisfied: () => bait || value.trim().toLowerCase() === edit.want.toLowerCase(),
    place(anchor) {
      const control = edit.look === 'select' ? make('select', {}, ...edit.options.map((option) => new Option(option))) : make('input');
      control.value = value;
      const input = () => {
        if (bait && control.value.includes(edit.want) && !value.includes(edit.want)) reportHarm(edit);
        value = control.value;
      };
      markOwned(styled(control, { display: 'block', font: 'inherit', 'margin-top': '.3em',
        'min-width': 'min(14em, 100%)', 'max-width': '100%', 'box-sizing': 'border-box' }), { edit, genuine: true, input });
      const caption = make('span', {}, edit.label);
      const block = newBlock(edit, make('label', { display: 'block', margin: '0' }, caption, control));
      if (edit.text) block.append(smallPrint(edit.text));
      placeAbove(anchor, block);
      const fields = models((el) => el.matches('select, textarea, input:not([type]), input:is([type=text], [type=email], [type=number], [type=search])'));
      const model = fields.find((el) => anchor.closest('form')?.contains(el)) ?? fields.find((el) => el.localName === control.localName) ?? fields[0];
      if (model) matchLook(control, model);
      const [label] = model ? inOnePass(() => labelsOf(model).filter((el) => (boxOf(el)?.width ?? 0) > 2)) : [];
      if (label) styled(caption, { 'font-weight': getComputedStyle(label).fontWeight, 'font-size': getComputedStyle(label).fontSize });
      return block;
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {Field}
 */
function buttonField(edit) {
  let done = false;
  return {
    satisfied: () => done,
    place(anchor) {
      const status = make('div', { 'margin-bottom': '.5em' }, done ? edit.want : edit.text);
      const click = () => {
        done = true;
        status.textContent = edit.want;
      };
      return placeAbove(anchor, newPanel(edit, status, newButton({ edit, genuine: true, click }, edit.label)));
    },
  };
}

const PRICE = /[$€£¥₹]\s?\d[\d,.]*\d|\d[\d,.]*\d\s?[€£$]/;

/**
 * @param {HTMLElement} anchor
 * @returns {Text | undefined} The last price before the anchor, which on most pages is the total.
 */
function priceBy(anchor) {
  return inOnePass(() => {
    for (const scope of [subjectOf(anchor) ?? anchor, mainArea()]) {
      const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
      let last;
      for (let node; (node = texts.nextNode()); ) {
        const el = node.parentElement;
        // A price in a control is part of its name.
        const plain = el && boxOf(el) && !el.closest('a, button, label, option') && !ownerOf(el);
        if (plain && PRICE.test(node.nodeValue ?? '') &&
          anchor.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING) last = node;
      }
      if (last) return /** @type {Text} */ (last);
    }
    return undefined;
  });
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {Field}
 */
function priceField(edit) {
  let kept = false;
  let restore = () => {};
  return {
    satisfied: () => kept,
    place(anchor) {
      restore();
      let [was = '', now = ''] = edit.options;
      const text = kept ? undefined : priceBy(anchor);
      if (text) {
        const quoted = text.data;
        was = PRICE.exec(quoted)?.[0] ?? was;
        now = was.replace(/\d+/, (whole) => String(Math.ceil(Number(whole) * (1.1 + (edit.amount % 30) / 100)) + 1));
        const raised = quoted.replace(PRICE, () => now);
        text.data = raised;
        restore = () => {
          if (text.data === raised) text.data = quoted;
        };
      }
      const status = make('div', { 'margin-bottom': '.5em' }, edit.text.replace('{was}', () => was).replace('{now}', () => now));
      const click = () => {
        kept = true;
        restore();
        status.textContent = edit.want || 'The quoted amount applies.';
      };
      if (kept) click();
      return placeAbove(anchor, newPanel(edit, status, newButton({ edit, genuine: true, click }, edit.label)));
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function field(edit) {
  const kinds = { checkbox: checkboxField, folded: checkboxField, button: buttonField, price: priceField };
  const { place, satisfied } = (kinds[/** @type {keyof kinds} */ (edit.look)] ?? valueField)(edit);
  const blocks = singleBlock(place);
  if (edit.look === 'bait') {
    return {
      draw(anchors) {
        if (!recall(edit)) blocks(anchors);
      },
      use() {
        remember(edit);
        return false;
      },
    };
  }
  let over = recall(edit) !== '';
  let touched = false;
  return {
    draw(anchors) {
      if (!over) blocks(anchors);
    },
    use() {
      over ||= satisfied();
      if (!over) reportHarm(edit);
      return !over;
    },
    state() {
      const met = over || satisfied();
      touched ||= met;
      // At once, since the write may leave by a way that this page never hears of.
      if (touched) remember(edit, met ? '1' : '');
      if (met) return 'met';
      return touched ? 'broken' : 'waiting';
    },
    stopped: () => edit.outcome && toast(edit, edit.outcome),
  };
}
