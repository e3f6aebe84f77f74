// Names a run in the commands that the page offers.

/** @import {Run} from './model.js' */

/** @param {string} word */
function shellWord(word) {
  return /^[\w./@%+=:,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The run's folder, quoted for a shell. A page on disk knows where it is now, however
 * the run was moved. Any other has the path that forge was given.
 * @param {Run} run
 */
export function runArgument(run) {
  if (location.protocol !== 'file:') return run.argument;
  try {
    return shellWord(decodeURIComponent(new URL(`./${run.folder}`, location.href).pathname).replace(/(?<=.)\/$/, ''));
  } catch {
    return run.argument; // the path is not UTF-8
  }
}
