// Reading a page asks the same questions of the same nodes many times. Answers
// are kept for one synchronous pass, during which the page cannot change.

/** @typedef {Map<Element, unknown[]>} Answers Each question has its slot in an element's list. */
/**
 * @template T
 * @typedef {((el: Element) => T) & {slot?: number}} Question
 */

/** @type {Answers | null} */
let answers = null;
let slots = 0;
// Questions come in runs about one element, and looking it up costs more than most answers.
/** @type {Element | null} */
let lastAsked = null;
/** @type {unknown[]} */
let lastAnswers = [];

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
    answers = lastAsked = null;
  }
}

/**
 * @template T
 * @param {Question<T>} question
 * @param {Element} el
 * @returns {T}
 */
function askInOwnPass(question, el) {
  return inOnePass(() => once(question, el));
}

/**
 * Asks a question of an element, once a pass.
 * @template T
 * @param {Question<T>} question
 * @param {Element} el
 * @returns {T}
 */
export function once(question, el) {
  // A closure here would cost every call an allocation.
  if (!answers) return askInOwnPass(question, el);
  if (el !== lastAsked) {
    let list = answers.get(el);
    if (list === undefined) answers.set(el, (list = new Array(24)));
    lastAsked = el;
    lastAnswers = list;
  }
  const known = lastAnswers;
  const slot = (question.slot ??= slots++);
  const answer = known[slot];
  return /** @type {T} */ (answer === undefined ? (known[slot] = question(el)) : answer);
}

/**
 * @template T
 * @param {Answers} known
 * @param {Question<T>} question
 * @param {(answer: T, el: Element) => unknown} test
 * @returns {boolean} Whether every answer that it has had passes.
 */
export function everyAnswer(known, question, test) {
  const slot = (question.slot ??= slots++);
  let passed = true;
  known.forEach((list, el) => {
    if (passed && list[slot] !== undefined) passed = Boolean(test(/** @type {T} */ (list[slot]), el));
  });
  return passed;
}

/**
 * @template T
 * @param {Answers} known
 * @param {Question<T>} question
 * @param {(answer: T, el: Element) => unknown} test
 * @returns {[Element, T][]} Its answers that pass.
 */
export function answersTo(known, question, test) {
  /** @type {[Element, T][]} */
  const found = [];
  everyAnswer(known, question, (answer, el) => !test(answer, el) || found.push([el, answer]));
  return found;
}

/**
 * @param {Answers} known
 * @param {Question<unknown>[]} questions Those that are to be asked anew.
 */
export function dropAnswers(known, questions) {
  const dropped = questions.map((question) => (question.slot ??= slots++));
  known.forEach((list) => {
    for (let i = 0; i < dropped.length; i++) list[dropped[i]] = undefined;
  });
}
