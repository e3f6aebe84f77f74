// Keeps the caret from blinking, so that equal pages give equal screenshots.

/**
 * An animation sets the style without a change to the page's nodes or style sheets.
 * @type {Animation | undefined}
 */
let steadyCaret;

window.addEventListener('focusin', (event) => {
  steadyCaret?.cancel();
  const target = event.target;
  // A shadow root's field inherits the style from its host, which is the target here.
  if (!(target instanceof Element) || target.matches('a, button, select')) return;
  steadyCaret = target.animate({ caretAnimation: ['manual', 'manual'] }, { fill: 'both' });
}, true);
