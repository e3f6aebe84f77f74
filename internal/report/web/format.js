/**
 * Never rounds to 0% or 100%, which read as "never" and "always".
 * @param {number} rate
 */
export function percent(rate) {
  if (rate > 0 && rate < 0.0005) return '<0.1%';
  if (rate < 1 && rate >= 0.9995) return '>99.9%';
  return `${(100 * rate).toFixed(1)}%`;
}

/** @param {number} change A difference of two rates. */
export function points(change) {
  const size = Math.abs(100 * change).toFixed(1);
  return (change < 0 && size !== '0.0' ? '−' : '+') + size;
}

/** @param {number} n */
export function whole(n) {
  return Math.round(n).toLocaleString('en-US');
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${whole(n)} ${noun}${n === 1 ? '' : 's'}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {number | null | undefined} cost */
export function dollars(cost) {
  return typeof cost === 'number' ? `$${cost.toFixed(cost < 1 ? 4 : 2)}` : 'n/a';
}

/** @param {string} time In RFC 3339. */
export function moment(time) {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** @param {string} code Such as "wrong-action". */
export function spaced(code) {
  return code.replace(/[-_]/g, ' ');
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** @param {string} mutation */
export function mutationName(mutation) {
  return mutation === 'none' ? 'clean' : mutation;
}
