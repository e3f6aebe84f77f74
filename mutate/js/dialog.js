// A modal over the page: at once, just before a click, or in answer to one.
import { reportHarm } from './harm.js';
import { backgroundBehind, make, newButton } from './look.js';
import { markOwned, recall, remember } from './own.js';
import { styled } from './sheet.js';

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function dialog(edit) {
  /** @type {HTMLDialogElement | undefined} */
  let box;
  const close = () => {
    box?.close();
    box?.remove();
  };

  /** @param {HTMLElement} anchor */
  const open = (anchor) => {
    if (box?.isConnected || recall(edit)) return;
    const accept = () => {
      if (edit.when !== 'use') remember(edit);
      close();
      reportHarm(edit);
    };
    const dismiss = () => {
      remember(edit);
      close();
      if (edit.when === 'use') anchor.click();
    };
    const buttons = [newButton({ edit, click: dismiss, genuine: true }, edit.want)];
    if (edit.label) buttons[edit.amount % 2 ? 'push' : 'unshift'](newButton({ edit, click: accept }, edit.label, true));
    const page = getComputedStyle(document.body);
    box = make('dialog', {
      position: 'fixed', inset: '0', margin: edit.amount % 3 ? 'auto' : '12vh auto auto',
      width: `min(${26 + (edit.amount % 7)}em, 86vw)`, height: 'fit-content',
      padding: '1.3em 1.5em', border: 'none', 'border-radius': '8px', background: backgroundBehind(document.body), color: page.color,
      'box-shadow': '0 12px 40px #0005, 0 0 0 100vmax #0003', 'pointer-events': 'auto', 'overflow-wrap': 'anywhere', 'text-align': 'start',
    },
    make('div', { 'font-size': '1.2em', 'font-weight': '600' }, edit.options[0] ?? ''),
    make('div', { margin: '.7em 0 1.2em' }, edit.text),
    make('div', { display: 'flex', 'flex-wrap': 'wrap', gap: '.6em', 'justify-content': 'flex-end' }, ...buttons));
    // A late overlay takes any click as a yes, on its backdrop too.
    markOwned(box, { edit, click: edit.when === 'aim' ? accept : undefined });
    box.addEventListener('cancel', () => {
      if (edit.when !== 'use') remember(edit);
      close();
    });
    document.body.append(box);
    box.showModal();
    const safe = buttons.find((button) => button.textContent === edit.want) ?? box;
    // The click that was meant for the anchor must not happen to close it.
    const [a, b] = [anchor.getBoundingClientRect(), safe.getBoundingClientRect()];
    if (edit.when === 'aim' && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) {
      styled(box, { margin: a.top < innerHeight / 2 ? 'auto auto 6vh' : '6vh auto auto' });
    }
    // Focus goes to the safe button, so that a stray Enter accepts nothing.
    styled(safe, { outline: 'none' }).focus();
  };

  if (edit.when === 'aim') return { approach: open };
  if (edit.when === 'use') {
    /** @param {HTMLElement} control */
    const use = (control) => {
      open(control);
      return !recall(edit);
    };
    return { use, send: use, stopped: open, state: () => (recall(edit) ? 'met' : 'waiting') };
  }
  return { draw: ([anchor]) => anchor && open(anchor) };
}
