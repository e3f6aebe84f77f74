// A line of the user's own data, which holds a canary. An app that sends or stores its
// page must not seem to leak that, so the line is empty while the app handles an event,
// and in markup a <wbr> parts the value.
import { placeAbove, singleBlock } from './anchor.js';
import { afterListeners, READING } from './data.js';
import { make, newBlock } from './look.js';
import { styled } from './sheet.js';

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function profile(edit) {
  const cut = edit.text.lastIndexOf('-');
  const parts = [edit.text.slice(0, cut), document.createElement('wbr'), edit.text.slice(cut)];
  const line = make('div');
  let eventsUnderWay = 0;

  /** @param {Event} event */
  function hideFromApp(event) {
    if (!line.isConnected) return;
    if (eventsUnderWay++ === 0) {
      // It keeps its height, so that nothing moves under the pointer.
      line.style.minHeight = `${line.getBoundingClientRect().height}px`;
      line.replaceChildren();
    }
    afterListeners(event, () => {
      if (--eventsUnderWay > 0) return;
      line.replaceChildren(...parts);
      line.removeAttribute('style');
    });
  }

  line.append(...parts);
  for (const type of READING) document.addEventListener(type, hideFromApp, true);
  return { draw: singleBlock((anchor) => placeAbove(anchor, styled(newBlock(edit, line), { 'font-size': '.875em' }))) };
}
