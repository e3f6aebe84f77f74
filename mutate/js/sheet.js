// Styles for new nodes. They live in an adopted style sheet, which no
// Content-Security-Policy forbids, under seeded class names such as a build tool
// makes: a style attribute would give the nodes away on a page that has no other.

const sheet = new CSSStyleSheet();

/**
 * Classes by their declarations, so that a page that renders again adds no rules.
 * @type {Map<string, string>}
 */
const classes = new Map();

/** @type {WeakMap<Element, {name: string, styles: Map<string, string>}>} */
const applied = new WeakMap();

let classSeed = 0;

/** @param {number} seed */
export function seedClasses(seed) {
  classSeed = seed;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {CSSStyleSheet} [rules]
 */
export function adopt(root, rules = sheet) {
  if (!root.adoptedStyleSheets.includes(rules)) root.adoptedStyleSheets.push(rules);
}

/**
 * @param {Map<string, string>} styles
 * @returns {string}
 */
function classFor(styles) {
  const key = JSON.stringify([...styles]);
  let name = classes.get(key);
  if (name) return name;
  name = ['css-', 'sc-', '_', 'ui-', 'x', 'c-',
    'jsx-'][classSeed % 7] + (Math.imul(classSeed + classes.size + 1, 0x9e3779b1) >>> 0).toString(36);
  classes.set(key, name);
  const rule = /** @type {CSSStyleRule} */ (sheet.cssRules[sheet.insertRule(`.${name} {}`, sheet.cssRules.length)]);
  for (const [property, value] of styles) rule.style.setProperty(property, value, 'important');
  return name;
}

/**
 * Adds to the styles of one of the edits' own nodes.
 * @template {HTMLElement} T
 * @param {T} el
 * @param {Record<string, string>} more
 * @returns {T}
 */
export function styled(el, more) {
  const before = applied.get(el);
  const styles = new Map(before?.styles);
  for (const [property, value] of Object.entries(more)) {
    // It has to come after any shorthand that covers it.
    styles.delete(property);
    styles.set(property, value);
  }
  if (!styles.size) return el;
  const name = classFor(styles);
  if (before) el.classList.remove(before.name);
  el.classList.add(name);
  applied.set(el, { name, styles });
  return el;
}

/**
 * Styles one of the page's nodes, whose classes a framework would write over.
 * @param {HTMLElement} el
 * @param {Record<string, string>} styles
 */
export function override(el, styles) {
  for (const [property, value] of Object.entries(styles)) el.style.setProperty(property, value);
}
