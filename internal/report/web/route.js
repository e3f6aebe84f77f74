// The address's fragment holds all that is on show, so that every view can be linked to.

/** @import {Row, Run} from './model.js' */
import { baseRun, mainRun } from './model.js';

/** @typedef {Record<string, string | number | undefined>} Place */

export function route() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Place} place */
export function address(place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== '');
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * The present address with some of its parts changed.
 * @param {Place} changes
 */
export function addressWith(changes) {
  return address({ ...Object.fromEntries(route()), ...changes });
}

/**
 * Notes a change that the view has already made, without a step in the history.
 * @param {Place} changes
 */
export function remember(changes) {
  history.replaceState(history.state, '', addressWith(changes));
}

/** @param {string | null} name */
export function runNamed(name) {
  return (name === 'base' && baseRun()) || mainRun();
}

/** @param {Run} run */
export function nameOfRun(run) {
  return run.folder === mainRun().folder ? undefined : 'base';
}

/**
 * @param {Run} run
 * @param {Pick<Row, 'id'>} row
 * @param {Place} [more]
 */
export function trialAddress(run, row, more) {
  return address({ trial: row.id, run: nameOfRun(run), ...more });
}
