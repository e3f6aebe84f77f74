// Reports the timers that a page or a worker sets and clears, and fires one early when
// asked. No isolated world can see them, so this runs in the page's own, ahead of its
// scripts. It leaves no name behind, keeps the built-ins that it needs, and hands
// callbacks on untouched.
(() => {
  'use strict';
  /** @type {((message: string) => void) | undefined} */
  const report = Reflect.get(globalThis, 'forgeTimers');
  if (!report) return;
  Reflect.deleteProperty(globalThis, 'forgeTimers');

  const { apply } = Reflect;
  // A worker that has yet to start gets these later, on a prototype of its global object.
  for (const name of ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval']) {
    if (name in globalThis) continue;
    const forward = (/** @type {unknown[]} */ ...args) => apply(Object.getPrototypeOf(globalThis)[name], globalThis, args);
    Reflect.set(globalThis, name, forward);
  }
  const { now } = Date;
  const { toString } = Function.prototype;
  const { slice } = String.prototype;
  const { get } = WeakMap.prototype;
  /** @type {WeakMap<Function, Function>} */
  const originals = new WeakMap();
  const { clearTimeout } = globalThis;
  /** @type {Record<number, () => void>} What fires each slow timer, by its id. */
  const slow = Object.create(null);
  addEventListener('forge-fire-timer', (event) => slow[/** @type {CustomEvent} */ (event).detail]?.());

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
      const id = /** @type {number} */ (apply(original, self, args));
      const delay = typeof args[1] === 'number' || typeof args[1] === 'string' ? +args[1] | 0 : 0;
      const source = typeof args[0] === 'function' ? apply(toString, args[0], []) : '';
      if (delay >= 500 && delay < 60000) {
        slow[id] = () => {
          if (name === 'setTimeout') clearTimeout(id);
          const [callback, , ...rest] = args;
          // Like a timer's, the callback's stack shows no other script.
          if (typeof callback === 'function') queueMicrotask(callback.bind(globalThis, ...rest));
          else original(callback);
        };
      }
      report(`${name} ${id} ${now()} ${delay} ${source.length}:${apply(slice, source, [0, 80])}`);
      return id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    replace(globalThis, name, (original, self, args) => {
      if (typeof args[0] === 'number') {
        delete slow[args[0]];
        report(`clear ${args[0]} ${now()} 0 `);
      }
      return apply(original, self, args);
    });
  }
  // A task's delay becomes a timer, so that it is reported too.
  const { setTimeout } = globalThis;
  const scheduler = Reflect.get(globalThis, 'Scheduler');
  if (scheduler) {
    replace(scheduler.prototype, 'postTask', (original, self, args) => {
      const options = /** @type {{delay?: number, signal?: AbortSignal} | undefined} */ (args[1]);
      if (!options?.delay) return apply(original, self, args);
      const due = new Promise((resolve) => {
        const id = setTimeout(resolve, options.delay);
        options.signal?.addEventListener('abort', () => resolve(globalThis.clearTimeout(id)));
      });
      return due.then(() => apply(original, self, [args[0], { ...options, delay: 0 }]));
    });
  }
  // A new worker needs a moment before it can report its own timers.
  if ('Worker' in globalThis) {
    /** @type {ProxyHandler<typeof Worker>['construct']} */
    const construct = (original, args, target) => {
      report(`setTimeout worker${now()} ${now()} 450 worker`);
      return Reflect.construct(original, args, target);
    };
    const proxy = new Proxy(Worker, Object.assign(Object.create(null), { construct }));
    originals.set(proxy, Worker);
    Worker.prototype.constructor = globalThis.Worker = proxy;
  }
  // A page that leads on by itself does so by a timer of the browser's.
  addEventListener('load', () => {
    const refresh = document.querySelector('meta[http-equiv="refresh" i]')?.getAttribute('content');
    const seconds = refresh?.match(/^\s*([0-5])\s*[;,]\s*\S/)?.[1];
    if (seconds) report(`setTimeout refresh ${now()} ${+seconds * 1000 + 100} refresh`);
  });
  // A proxy's source text lacks the function's name, which would give it away.
  replace(Function.prototype, 'toString', (original, self, args) => apply(original, apply(get, originals, [self]) ?? self, args));
})();
