// Where the reader was in each entry of the browser's history. Views are drawn after the
// browser has tried to restore that, so the page does it itself.

/**
 * @typedef {object} Spot
 * @property {number} top
 * @property {number[]} boxes How far each box that scrolls sideways had been scrolled.
 * @property {string[]} open The ids of the open details.
 * @property {{id: string, href: string | null, nth: number}} [focus] Links without an id go by address.
 */

/** @type {Map<number, Spot>} */
const spots = new Map();
let entryOnShow = 0;

/** @param {string | null} href */
function linksTo(href) {
  return [...document.querySelectorAll('a')].filter((link) => link.getAttribute('href') === href);
}

/** @returns {Spot} */
export function currentSpot() {
  const focused = document.activeElement;
  const href = focused?.getAttribute('href') ?? null;
  return {
    top: scrollY,
    boxes: [...document.querySelectorAll('main .scroll')].map((box) => box.scrollLeft),
    open: [...document.querySelectorAll('details[id][open]')].map(({ id }) => id),
    focus: focused ? { id: focused.id, href, nth: linksTo(href).findIndex((link) => link === focused) } : undefined,
  };
}

/**
 * Puts the focus back, and says whether its element is still there.
 * @param {Spot} spot
 */
export function refocus({ focus }) {
  const element = focus && (focus.id ? document.getElementById(focus.id) : linksTo(focus.href)[focus.nth]);
  element?.focus({ preventScroll: true });
  return Boolean(element);
}

/** @param {Spot} spot */
export function scrollBack({ top, boxes, open }) {
  open.forEach((id) => document.getElementById(id)?.setAttribute('open', ''));
  document.querySelectorAll('main .scroll').forEach((box, i) => box.scrollTo({ left: boxes[i] }));
  scrollTo(0, top);
}

/**
 * Notes the spot in the view that is being left, and returns that of the entry that the
 * browser is now at, if the reader has been there before.
 * @param {Spot} leaving
 * @returns {Spot | undefined}
 */
export function changeEntry(leaving) {
  spots.set(entryOnShow, leaving);
  if (!history.state?.entry) history.replaceState({ entry: Math.random() }, '');
  entryOnShow = history.state.entry;
  return spots.get(entryOnShow);
}

export function keepSpots() {
  history.scrollRestoration = 'manual';
  // The spots outlast a reload, or a visit to another page. The history cannot hold them:
  // a change to it while the page is being left cancels the navigation.
  try {
    const storage = sessionStorage;
    for (const [entry, spot] of JSON.parse(storage.getItem('forge-spots') ?? '[]')) spots.set(entry, spot);
    addEventListener('pagehide', () => storage.setItem('forge-spots', JSON.stringify([...spots.set(entryOnShow, currentSpot())].slice(-100))));
  } catch {
    // A sandboxed page has no storage, and then they last until it is left.
  }
}
