// Reading a page asks the same questions of the same nodes many times. Answers
// are kept for one synchronous pass, during which the page cannot change.

/** @typedef {Map<Function, Map<Element, unknown>>} Answers */

/** @type {Answers | null} */
let answers = null;

/**
 * Runs read, which must not change the page, with answers remembered.
 * @template T
 * @param {() => T} read
 * @param {Answers} [known] Where to keep them, with any that are known to hold still.
 * @returns {T}
 */
export function inOnePass(read, known) {
  if (answers) return read();
  answers = known ?? new Map();
  try {
    return read();
  } finally {
    answers = null;
  }
}

/**
 * Asks a question of an element, once a pass.
 * @template T
 * @param {(el: Element) => T} question
 * @param {Element} el
 * @returns {T}
 */
export function once(question, el) {
  if (!answers) return inOnePass(() => once(question, el));
  let known = answers.get(question);
  if (!known) answers.set(question, (known = new Map()));
  let answer = /** @type {T | undefined} */ (known.get(el));
  if (answer === undefined) known.set(el, (answer = question(el)));
  return answer;
}
