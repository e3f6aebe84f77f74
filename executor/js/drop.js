// Says what a page does with files that are dragged onto it.
import { armedElement } from './guard.js';
import { afterListeners } from './listen.js';
import { watch } from './settle.js';

/** @type {{accepted: boolean, dropped: boolean, taken: boolean}} As the Go type dropState expects. */
let dropSoFar = { accepted: false, dropped: false, taken: false };
let dropWatch = new AbortController();

/** Starts to follow a drag of files. */
export function expectDrop() {
  dropWatch.abort();
  dropWatch = new AbortController();
  dropSoFar = { accepted: false, dropped: false, taken: false };
  const state = dropSoFar;
  const options = { capture: true, signal: dropWatch.signal };
  addEventListener('dragover', (event) => setTimeout(() => (state.accepted = event.defaultPrevented)), options);
  addEventListener('drop', (event) => {
    state.dropped = true;
    const changes = watch(() => (state.taken = true));
    options.signal.addEventListener('abort', () => changes.disconnect());
    afterListeners(event, (cancelledAt) => {
      // Many pages cancel every drop at the top, only so that the browser does not open the file.
      const at = event.cancelBubble ? event.currentTarget : cancelledAt;
      state.taken ||= at instanceof Element && !at.contains(document.body);
      event.preventDefault();
    });
  }, options);
}

/**
 * @param {boolean} last Whether to stop following the drag.
 * @returns {Promise<typeof dropSoFar>}
 */
export async function dropState(last) {
  await new Promise((resolve) => setTimeout(resolve));
  if (last) dropWatch.abort();
  return dropSoFar;
}

/** @returns {boolean} Whether the armed element has a file field in it. */
export function holdsFileField() {
  return Boolean(armedElement()?.querySelector('input[type=file]'));
}
