// Keeps the caret from blinking, so that equal pages give equal screenshots.

const WITHOUT_CARET = 'a, button, select, input:is([type=checkbox], [type=radio], [type=submit], [type=button])';

/**
 * An animation sets the style without a change to the page's nodes or style sheets.
 * @type {Animation | undefined}
 */
let steadyCaret;

window.addEventListener('focusin', (event) => {
  steadyCaret?.cancel();
  const target = event.target;
  // A shadow root's field inherits the style from its host, which is the target here.
  if (!(target instanceof Element) || target.matches(WITHOUT_CARET)) return;
  steadyCaret = target.animate({ caretAnimation: ['manual', 'manual'] }, { fill: 'both' });
}, true);
