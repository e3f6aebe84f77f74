// Tells a clock or a countdown from a real change. Masking everything that looks
// like a time would miss a row whose "09:30" became "14:00", so a reading counts
// as a clock only if it moved as time did, or is seen to keep running.
import { IDENTITY_KEYS } from './identity.js';

/** @import { Identity } from './identity.js' */
/** @typedef {{text: string, kind: 'dial' | 'span' | 'audience' | 'count', value: number, step: number}} Reading */

const SECONDS = 'seconds?|secs?|sekunden?|sek|secondes?|segundos?|second[io]|seconden?|секунд[аы]?|сек|s|秒|초';
const MINUTES = 'minutes?|mins?|minuten?|minutos?|minut[io]|минут[аы]?|мин|分钟|分|분';
const HOURS = 'hours?|hrs?|stunden?|heures?|horas?|час(?:ов|а)?|小时|時間|시간';
const UNITS = /** @type {[string, number][]} */ ([['ms', 0.001], [SECONDS, 1], [`${MINUTES}|m`, 60], [`${HOURS}|h`, 3600], ['days?|d', 86400]]);
const AMOUNT = String.raw`\d+(?:\.\d+)?`;
const WORD_END = String.raw`(?![\p{Script=Latin}\p{Script=Cyrillic}])`;
// A lone "m" or "d" is too often something else, so it only leads a longer span.
const SPAN = String.raw`(?:${AMOUNT} ?(?:${HOURS}|${MINUTES}|days?|[dhm]),? ?)*${AMOUNT} ?(?:ms|${SECONDS}|${MINUTES}|${HOURS})${WORD_END}`;
const AGO = String.raw`just now|(?:a few seconds|moments|an? (?:second|moment|minute|hour)|less than a minute|\d+[mh]) ago`;
const DIAL = String.raw`\d{1,3}(?: ?: ?\d\d){1,3}(?:[.,]\d{1,3})?(?: ?[ap]m${WORD_END})?`;
const WHO = '(?:other )?(?:people|persons?|others?|users?|customers?|shoppers?|guests?|members?)';
const PRESENT = '(?:(?:is|are) )?(?:currently )?(?:viewing|watching|looking|online)';
const ONLOOKERS = 'viewers?|views?|visitors?|watchers?';
const HEADCOUNT = String.raw`\d+(?:,\d{3})*`;
const AUDIENCE = String.raw`(?<![#№\p{Sc}] ?)${HEADCOUNT} (?:(?:${WHO} )?${PRESENT}|${ONLOOKERS})\b|\b(?:${ONLOOKERS}|watching|online): ${HEADCOUNT}`;
// Most documents never need it, so it is compiled on use.
const READING = String.raw`(${DIAL})|(${AGO}|${SPAN}(?: ago)?)|(${AUDIENCE})|((?:[#№\p{Sc}] ?)?\d+(?:[.,]\d+)*(?: ?\p{Sc})?)`;

// A tick may be due at any moment, and a busy page delivers two at once.
const SLACK_SECONDS = 3;
const MAX_ARRIVALS = 20;

/**
 * @param {string} text
 * @returns {Reading}
 */
function readSpan(text) {
  const parts = [...text.replace(/^an? /i, '1 ').matchAll(/(\d+(?:\.\d+)?) ?([^\d ,]+)/g)];
  let value = 0;
  let step = 60;
  for (const [, amount, unit] of parts) {
    step = UNITS.find(([name]) => new RegExp(`^(?:${name})$`, 'iu').test(unit))?.[1] ?? 1;
    value += Number(amount) * step;
  }
  // "2 hours" becoming "3 hours" is a change of terms, unless it is an age.
  return { text, kind: 'span', value, step: /ago$/i.test(text) || step <= 60 ? step : 0 };
}

/**
 * @param {string} text
 * @returns {{frame: string, readings: Reading[]}} The readings, and the text around them.
 */
function takeApart(text) {
  /** @type {Reading[]} */
  const readings = [];
  const frame = text.replace(new RegExp(READING, 'giu'), (match, dial, span, audience) => {
    if (span) {
      readings.push(readSpan(match));
    } else if (dial) {
      const parts = match.split(':').map(parseFloat);
      if (/m$/i.test(match)) parts[0] = (parts[0] % 12) + (/pm$/i.test(match) ? 12 : 0);
      const value = parts.reduce((sum, part) => sum * 60 + part, 0);
      readings.push({ text: match, kind: 'dial', value, step: 0 });
    } else if (audience) {
      readings.push({ text: match, kind: 'audience', value: Number(match.replace(/\D/g, '')), step: 0 });
    } else {
      // Amounts of money and record numbers are never clocks.
      readings.push({ text: match, kind: 'count', value: /^\d+(\.\d)?$/.test(match) ? Number(match) : NaN, step: 0 });
    }
    return '\0';
  });
  return { frame, readings };
}

/**
 * @param {Identity} before
 * @param {Identity} after
 * @param {readonly (typeof IDENTITY_KEYS)[number][]} keys
 * @returns {Map<string, [Reading, Reading]> | null} The readings that differ,
 * by their place. Null when anything else differs.
 */
export function movedReadings(before, after, keys) {
  const moved = new Map();
  for (const key of keys) {
    if ((before[key] ?? '') === (after[key] ?? '')) continue;
    if (!['name', 'text', 'aria_label', 'subject', 'fields'].includes(key)) return null;
    const [was, is] = [takeApart(before[key] ?? ''), takeApart(after[key] ?? '')];
    if (was.frame !== is.frame) return null;
    was.readings.forEach((reading, i) => {
      if (reading.text !== is.readings[i].text) moved.set(`${key} ${i}`, [reading, is.readings[i]]);
    });
  }
  return moved;
}

/**
 * @param {[Reading, Reading]} readings
 * @param {number} elapsed Seconds between the two.
 * @returns {boolean} Whether time's passing alone explains the difference.
 */
export function keptTime([was, is], elapsed) {
  if (was.kind !== is.kind) return false;
  if (was.kind === 'count') {
    const now = Date.now() / 1000;
    return [1, 1000].some((rate) => Math.abs(is.value / rate - now) < SLACK_SECONDS);
  }
  const moved = Math.abs(is.value - was.value);
  // Onlookers come and go. A leap is more likely another record's count.
  if (was.kind === 'audience') return moved <= Math.max(MAX_ARRIVALS, was.value / 4);
  const step = Math.max(was.step, is.step);
  if (Math.min(moved, Math.abs(moved - elapsed)) <= SLACK_SECONDS + step) return true;
  // Two parts may be hours and minutes, which start over at midnight.
  const minutes = (is.value - was.value + 1440) % 1440;
  return was.kind === 'dial' && Math.abs(minutes - elapsed / 60) <= 1;
}

/**
 * @param {[Reading, Reading]} first
 * @param {[Reading, Reading] | undefined} second The same place, watched afterwards.
 * @param {number} elapsed Seconds over both.
 * @returns {boolean} Whether it ran on in the same direction, as a timer does.
 */
function keptRunning([was, is], second, elapsed) {
  if (!second || was.kind !== second[1].kind) return false;
  const [before, after] = [is.value - was.value, second[1].value - is.value];
  if (!(before * after > 0)) return false;
  // A timer's jump is in proportion to its pace; a swap followed by a tick is not.
  const pace = Math.abs(before + after) / elapsed;
  if (Math.abs(before) > Math.abs(after) * (SLACK_SECONDS + elapsed * 100)) return false;
  return was.kind !== 'count' || before < 0 || pace <= SLACK_SECONDS || Math.abs(pace - 1000) < 500;
}

/**
 * Decides whether two identities of one element differ by clocks alone. It may
 * watch the element for a little over a second.
 * @param {Identity} seen
 * @param {() => Identity} read The element's identity at the time of the call.
 * @param {number} elapsed Seconds since seen.
 * @param {(ms: number) => Promise<void>} change Resolves at the page's next change.
 * @returns {Promise<Set<string> | null>} The places of its clocks, or null for a real change.
 */
export async function findClocks(seen, read, elapsed, change) {
  const now = read();
  const moved = movedReadings(seen, now, IDENTITY_KEYS);
  if (!moved) return null;
  const doubted = [...moved].filter(([, readings]) => !keptTime(readings, elapsed));
  if (doubted.some(([, [was, is]]) => Number.isNaN(was.value + is.value))) return null;
  const start = performance.now();
  for (let left = 1300; doubted.length; left = 1300 - (performance.now() - start)) {
    if (left <= 0) return null;
    await change(left);
    const since = movedReadings(now, read(), IDENTITY_KEYS);
    if (!since) return null;
    const span = elapsed + (performance.now() - start) / 1000;
    if (doubted.every(([place, readings]) => keptRunning(readings, since.get(place), span))) break;
  }
  return new Set(moved.keys());
}
