// Hears of an event after the page's own listeners have.

/**
 * Calls last once the page has had an event, even if it stops the event on its way.
 * @param {Event} event One that is being captured at the window.
 * @param {(cancelledAt: EventTarget | null) => void} last It gets where the page cancelled the event, if it did.
 */
export function afterListeners(event, last) {
  const over = new AbortController();
  /** @type {EventTarget | null} */
  let cancelledAt = null;
  for (const node of event.composedPath()) {
    node.addEventListener(event.type, (heard) => {
      if (heard !== event) return;
      if (event.defaultPrevented) cancelledAt ??= node;
      if (event.cancelBubble || node === window) last(cancelledAt);
    }, { passive: false, signal: over.signal });
  }
  setTimeout(() => over.abort());
}
