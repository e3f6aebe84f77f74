// Reads and writes an origin's storage, in the format of Playwright's storageState. The
// script is one expression, whose value has the two functions.
(() => {
  'use strict';
  /**
   * @typedef {{name: string, value: string}} Item
   * @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed
   * @typedef {{key?: any, keyEncoded?: any, value?: any, valueEncoded?: any}} Row
   * @typedef {Keyed & {autoIncrement: boolean, records: Row[], indexes: (Keyed & IDBIndexParameters)[]}} Store
   * @typedef {{name: string, version: number, stores: Store[]}} Database
   * @typedef {{origin: string, localStorage?: Item[], sessionStorage?: Item[], indexedDB?: Database[]}} Origin
   */

  /** @type {Record<string, any>} */
  const arrayTypes = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  };
  /** @type {Record<string, unknown>} */
  const constants = { null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };
  const fromBase64 = (/** @type {string} */ text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
  const toBase64 = (/** @type {Uint8Array} */ bytes) => btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join(''));

  /**
   * Decodes a value that JSON cannot hold.
   * @param {any} value
   * @param {unknown[]} seen The containers so far, which a {ref} counts from 1.
   * @returns {any}
   */
  function decode(value, seen = []) {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return decodeContainer(value[0], value.slice(1), seen);
    // Earlier versions of Playwright write arrays and objects in these two ways.
    if ('a' in value) return decodeContainer('a', value.a, seen);
    if ('o' in value) return decodeContainer('o', value.o.flatMap((/** @type {any} */ f) => [f.k, f.v]), seen);
    if ('ref' in value) return seen[value.ref - 1];
    if ('v' in value) return constants[value.v];
    if ('d' in value) return new Date(value.d);
    if ('bi' in value) return BigInt(value.bi);
    if ('r' in value) return new RegExp(value.r.p, value.r.f);
    if ('e' in value) return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
    if ('ta' in value) return new arrayTypes[value.ta.k](fromBase64(value.ta.b));
    if ('ab' in value) return fromBase64(value.ab.b);
    throw new Error('a value is in an unknown encoding');
  }

  /**
   * @param {string} tag
   * @param {any[]} items Values, or for an object or a map each key and then its value.
   * @param {unknown[]} seen
   */
  function decodeContainer(tag, items, seen) {
    /** @type {any} */
    const container = { a: [], o: {}, m: new Map(), s: new Set() }[tag];
    seen.push(container);
    const values = items.map((item) => decode(item, seen));
    values.forEach((value, i) => {
      if (tag === 'a') container.push(value);
      else if (tag === 's') container.add(value);
      else if (i % 2 === 1 && tag === 'm') container.set(values[i - 1], value);
      else if (i % 2 === 1 && values[i - 1] !== '__proto__') container[values[i - 1]] = value;
    });
    return container;
  }

  /**
   * @param {any} value
   * @param {unknown[]} seen
   * @returns {unknown}
   */
  function encode(value, seen = []) {
    const constant = Object.keys(constants).find((name) => Object.is(constants[name], value));
    if (constant || value === undefined) return { v: constant ?? 'undefined' };
    if (typeof value === 'bigint') return { bi: String(value) };
    if (typeof value !== 'object') return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
    const k = Object.keys(arrayTypes).find((name) => value instanceof arrayTypes[name]);
    if (k) return { ta: { k, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
    if (seen.includes(value)) return { ref: seen.indexOf(value) + 1 };
    seen.push(value);
    const all = (/** @type {unknown[]} */ items) => items.map((item) => encode(item, seen));
    if (Array.isArray(value)) return ['a', ...all([...value])];
    if (value instanceof Set) return ['s', ...all([...value])];
    if (value instanceof Map) return ['m', ...all([...value].flat())];
    return ['o', ...all(Object.entries(value).flat())];
  }

  /**
   * @template T
   * @param {IDBRequest<T>} request
   * @returns {Promise<T>}
   */
  const resultOf = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

  /**
   * Fills a database as it is created, so a page that opens it meanwhile waits for all of it.
   * @param {Database} saved
   */
  async function writeDatabase(saved) {
    const opening = indexedDB.open(saved.name, saved.version);
    opening.onupgradeneeded = () => {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of saved.stores) {
        const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
        for (const row of records ?? []) {
          store.add('value' in row ? row.value : decode(row.valueEncoded), row.key ?? decode(row.keyEncoded));
        }
      }
    };
    (await resultOf(opening)).close();
  }

  const keyed = (/** @type {IDBObjectStore | IDBIndex} */ { name, keyPath }) =>
    Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined };

  /** @param {IDBObjectStore} store */
  async function readStore(store) {
    const indexes = Array.from(store.indexNames, (name) => store.index(name))
      .map((index) => ({ ...keyed(index), unique: index.unique, multiEntry: index.multiEntry }));
    const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    const records = values.map((value, i) => ({
      keyEncoded: store.keyPath === null ? encode(keys[i]) : undefined, valueEncoded: encode(value),
    }));
    return { ...keyed(store), autoIncrement: store.autoIncrement, indexes, records };
  }

  /** @param {IDBDatabaseInfo} info */
  async function readDatabase({ name = '' }) {
    const database = await resultOf(indexedDB.open(name));
    const stores = await Promise.all(Array.from(database.objectStoreNames,
      (store) => readStore(database.transaction(store).objectStore(store))));
    database.close();
    return { name, version: database.version, stores };
  }

  const itemsOf = (/** @type {Storage} */ storage) => Object.entries(storage).map(([name, value]) => ({ name, value }));

  return {
    /** @param {Origin[] | null} origins Only this page's own is written. */
    async write(origins) {
      const saved = origins?.find((o) => o.origin === location.origin);
      for (const { name, value } of saved?.localStorage ?? []) localStorage.setItem(name, value);
      for (const { name, value } of saved?.sessionStorage ?? []) sessionStorage.setItem(name, value);
      await Promise.all((saved?.indexedDB ?? []).map(writeDatabase));
    },
    async read() {
      const databases = await Promise.all((await indexedDB.databases()).map(readDatabase));
      return JSON.stringify({
        origin: location.origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage),
        indexedDB: databases,
      });
    },
  };
})();
