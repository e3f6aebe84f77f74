// Rates are not among these: forge writes each one out, so that no two places round it differently.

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
  return typeof cost === 'number' ? `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}` : 'n/a';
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
