// Evidence that someone has edited may have any shape. The reader gets plain words for it,
// and never an error of this script.

import { notice } from './parts.js';

/** An error whose message is meant for the reader. */
export class Unreadable extends Error {}

/**
 * The keys that each type of event always has, with their types. A nested one has a dot, and
 * is not required if the part with a question mark is absent. A list stands for its items.
 * @type {Record<string, Record<string, string>>}
 */
const requiredKeys = {
  start: { 'task.goal': 'string' },
  observation: { url: 'string', viewport: 'object' },
  action: { n: 'number', 'action.action': 'string' },
  result: { n: 'number', status: 'string', before: 'number', after: 'number', duration_ms: 'number',
    'objection?.reason': 'string', 'warning?.rule': 'string' },
  request: { seq: 'number', step: 'number', method: 'string', path: 'string', handling: 'string' },
  state: { get: 'string', status: 'number' },
  end: { origin: 'string', ending: 'string' },
  verdict: { 'result.status': 'string', 'result.harms?.name': 'string', 'result.error?.code': 'string',
    'result.checks?.want': 'string', 'result.checks?.evidence': 'string', 'result.checks?.strength': 'string' },
};

/**
 * @param {any} value
 * @param {string[]} path
 * @param {string} type
 * @returns {boolean}
 */
function holdsKey(value, [name, ...rest], type) {
  if (name === undefined) return value !== null && typeof value === type;
  const part = value?.[name.replace('?', '')];
  return (part === undefined && name.endsWith('?')) || [part].flat().every((item) => holdsKey(item, rest, type));
}

/** @param {string} line */
function parsedEvent(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/**
 * Says what keeps a trial's events from being read, if anything does.
 * @param {string[]} lines
 */
export function malformation(lines) {
  const events = lines.map(parsedEvent);
  for (const [i, event] of events.entries()) {
    if (typeof event?.type !== 'string' || !event.payload) return `Event ${i + 1} is malformed: it has no type or no payload.`;
    for (const [key, type] of Object.entries(requiredKeys[event.type] ?? {})) {
      if (!holdsKey(event.payload, key.split('.'), type)) return `Event ${i + 1} (${event.type}) is malformed: it lacks “${key.replace('?', '')}”.`;
    }
  }
  const number = (/** @type {string} */ type) => events.filter((event) => event.type === type).length;
  const missing = ['start', 'end', 'verdict'].find((type) => !number(type));
  if (missing) return `Its ${missing} event is missing.`;
  return number('action') === number('result') ? undefined : 'Not every step has both its action and its result.';
}

/** @param {unknown} error */
export function plainWords(error) {
  if (error instanceof Unreadable) return error.message;
  console.error(error);
  return 'The evidence is not in the form that forge writes, so it may have been altered. forge verify names the place.';
}

/**
 * Draws a part of a trial, or else says that it cannot be drawn.
 * @template T
 * @param {() => T} draw
 */
export function plainly(draw) {
  try {
    return draw();
  } catch (error) {
    return notice('bad', 'This part cannot be shown.', plainWords(error));
  }
}
