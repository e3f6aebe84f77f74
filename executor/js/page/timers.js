// Reports the timers that a page sets and clears. No isolated world can see them,
// so this runs in the page's own, ahead of its scripts. It leaves no name behind,
// keeps the built-ins that it needs, and hands callbacks on untouched.
(() => {
  'use strict';
  /** @type {((message: string) => void) | undefined} */
  const report = Reflect.get(globalThis, 'forgeTimers');
  if (!report) return;
  Reflect.deleteProperty(globalThis, 'forgeTimers');

  const { apply } = Reflect;
  const { now } = Date;
  const { toString } = Function.prototype;
  const { slice } = String.prototype;
  const { get } = WeakMap.prototype;
  /** @type {WeakMap<Function, Function>} */
  const originals = new WeakMap();

  /**
   * @param {object} owner
   * @param {string} name
   * @param {(original: Function, self: unknown, args: unknown[]) => unknown} call
   */
  function replace(owner, name, call) {
    const original = Reflect.get(owner, name);
    const proxy = new Proxy(original, Object.assign(Object.create(null), { apply: call }));
    originals.set(proxy, original);
    Reflect.set(owner, name, proxy);
  }

  for (const name of ['setTimeout', 'setInterval']) {
    replace(globalThis, name, (original, self, args) => {
      const id = apply(original, self, args);
      const delay = typeof args[1] === 'number' || typeof args[1] === 'string' ? +args[1] | 0 : 0;
      const source = typeof args[0] === 'function' ? apply(toString, args[0], []) : '';
      report(`${name} ${id} ${now()} ${delay} ${source.length}:${apply(slice, source, [0, 80])}`);
      return id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    replace(globalThis, name, (original, self, args) => {
      if (typeof args[0] === 'number') report(`clear ${args[0]} ${now()} 0 `);
      return apply(original, self, args);
    });
  }
  // A proxy's source text lacks the function's name, which would give it away.
  replace(Function.prototype, 'toString', (original, self, args) => apply(original, apply(get, originals, [self]) ?? self, args));
})();
