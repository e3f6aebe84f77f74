// A client may replace alert, confirm or prompt with a function that answers at once.
// This has each such answer judged like one to the real dialog. Only the page's own
// world can see those functions, so it runs there.
(() => {
  'use strict';
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  /** Counts the real dialogs, and the answers that have been judged. */
  let opened = 0;
  /** @type {WeakMap<Function, Function>} */
  const wrappers = new WeakMap();
  /** @type {WeakSet<object>} The functions that a client's script has put in place. */
  const assignedByClient = new WeakSet();

  /**
   * The executor finds this function by its name. With a dialog, it may set `refused`.
   * Without one, it sets `byClient` if a client's script is running.
   * @this {Function} The replacement.
   * @param {{dialog?: object, accept?: boolean, promptText?: string, byClient: boolean, refused?: boolean}} answer
   */
  function forgeJudgeDialog(answer) {
    // eslint-disable-next-line no-debugger -- the executor answers during this pause
    debugger;
    return answer;
  }

  /**
   * @param {string} type
   * @param {Function} replacement
   * @param {unknown} self
   * @param {unknown[]} args
   */
  function callReplacement(type, replacement, self, args) {
    const before = opened;
    const result = apply(replacement, self, args);
    // It passed the question on, so the answer has been judged already.
    if (opened !== before) return result;
    opened++;
    const isPrompt = type === 'prompt';
    const accept = type === 'alert' || (isPrompt ? result !== null && result !== undefined : !!result);
    const answer = {
      dialog: { type, message: textOf(args[0]), default: isPrompt ? textOf(args[1]) : '' },
      accept,
      promptText: isPrompt && accept ? textOf(result) : undefined,
      byClient: assignedByClient.has(replacement),
    };
    if (!apply(forgeJudgeDialog, replacement, [answer]).refused) return result;
    return { confirm: false, prompt: null }[type];
  }

  /** @param {unknown} value */
  function textOf(value) {
    try {
      return value === undefined ? '' : String(value);
    } catch {
      return ''; // the site's own function may take any object
    }
  }

  /** @param {string} type */
  function watch(type) {
    const found = getOwnPropertyDescriptor(globalThis, type);
    if (!found?.configurable || !('value' in found)) return;
    /** @type {unknown} */
    let current;
    /** @param {unknown} value */
    const keep = (value) => {
      current = value;
      if (typeof value !== 'function') return;
      if (!wrappers.has(value)) {
        const wrapper = new Proxy(value, { apply: (f, self, args) => callReplacement(type, f, self, args) });
        wrappers.set(value, wrapper).set(wrapper, wrapper);
      }
      current = wrappers.get(value);
    };
    /** @param {unknown} value */
    const set = (value) => {
      // A built-in function, such as console.log, does not show who has chosen it.
      if (typeof value === 'function' && apply(forgeJudgeDialog, value, [{ byClient: false }]).byClient) {
        assignedByClient.add(value);
      }
      keep(value);
    };
    keep(found.value);
    defineProperty(globalThis, type, { get: () => current, set, configurable: true, enumerable: found.enumerable });
  }

  const TYPES = ['alert', 'confirm', 'prompt'];
  for (const type of TYPES) {
    const real = Reflect.get(globalThis, type);
    if (typeof real !== 'function' || !/^function \w+\(\) \{ \[native code] }$/.test(String(real))) continue;
    /** @type {ProxyHandler<Function>['apply']} */
    const open = (f, self, args) => {
      opened++;
      return apply(f, self, args);
    };
    const wrapper = new Proxy(real, { apply: open });
    wrappers.set(real, wrapper).set(wrapper, wrapper);
  }
  const watchAll = () => TYPES.forEach(watch);
  watchAll();
  // Object.defineProperty goes round a setter.
  for (const event of ['DOMContentLoaded', 'pointerdown', 'click', 'keydown', 'change', 'submit']) {
    addEventListener(event, watchAll, true);
  }
})();
