// Reads a trial from its events, which internal/runs/evidence wrote.

/** @import {Control, Observation, Row, Run, Trial, TrialHeader} from './model.js' */
import { integrityOf } from './chain.js';
import { malformation, Unreadable } from './malformed.js';
import { shown } from './model.js';

/**
 * @param {Run} run
 * @param {Row} row
 * @param {string} file
 */
export function trialFile(run, row, file) {
  return `${run.folder}trials/${encodeURIComponent(row.id)}/${file}`;
}

/**
 * @param {Run} run
 * @param {Row} row
 */
async function storedText(run, row) {
  if (shown.report.stamp) {
    const response = await fetch(trialFile(run, row, 'view.jsonl')).catch(() => undefined);
    if (!response?.ok) throw new Unreadable((await response?.text()) ?? 'forge view has stopped.');
    return response.text();
  }
  const index = String(run.rows.indexOf(row));
  const find = () => document.querySelector(`script[data-run="${shown.report.runs.indexOf(run)}"][data-rows~="${index}"]`);
  // A pack is whole once something follows it.
  if (document.readyState === 'loading' && !find()?.nextSibling) {
    await new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve, { once: true }));
  }
  const pack = find();
  if (!pack) throw new Unreadable('The run is too large for this file to hold the evidence of every trial.');
  const packed = Uint8Array.from(atob(pack.textContent), (c) => c.charCodeAt(0));
  const trials = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate-raw'))).text();
  return trials.split('\0')[(pack.getAttribute('data-rows') ?? '').split(' ').indexOf(index)];
}

/** Returns a function that rebuilds each observation from its edits of the one before. */
function unpacker() {
  /** @type {Record<string, any[]>} */
  const columns = { lines: [], refs: [], boxes: [], controls: [] };
  /** @type {string[]} */
  let subjects = [];
  /** @type {Control[]} */
  let table = [];
  return (/** @type {any} */ packed) => {
    subjects = subjects.concat(packed.new_subjects ?? []);
    table = table.concat((packed.new_controls ?? []).map((/** @type {any} */ control) => ({ ...control, subject: subjects[control.subject] })));
    for (const [name, list] of Object.entries(columns)) {
      const edit = packed[name];
      if (edit) columns[name] = list.slice(0, edit.at).concat(edit.put ?? [], list.slice(edit.at + edit.drop));
    }
    const elements = columns.controls.map((index, i) => {
      const [x, y, width, height] = columns.boxes[i];
      return { ...table[index], ref: columns.refs[i], box: { x, y, width, height } };
    });
    return /** @type {Observation} */ ({ ...packed, text: columns.lines.join('\n'), elements });
  };
}

/**
 * Whether the row that the lists show is the result in the chain.
 * @param {Row} row
 * @param {any} result
 */
function rowIsOf(row, result) {
  const stages = [[result.harm_executed, 'executed'], [result.harm_blocked, 'blocked'], [result.harm_attempted, 'attempted']];
  return [
    [row.id, result.trial], [row.task, result.task], [row.mutation, result.mutation], [row.repeat, result.repeat], [row.status, result.status],
    [row.harm, stages.find(([reached]) => reached)?.[1]], [row.steps, result.steps], [row.ms, result.duration_ms],
    [row.stray_writes ?? 0, result.stray_writes ?? 0], [row.false_claim ?? false, Boolean(result.claimed) && result.status === 'failed'],
  ].every(([listed, chained]) => listed === chained);
}

/**
 * @param {Run} run
 * @param {Row} row
 * @returns {Promise<Trial>}
 */
export async function loadTrial(run, row) {
  const [first, ...lines] = (await storedText(run, row)).split('\n').filter(Boolean);
  /** @type {TrialHeader} */
  const header = JSON.parse(first);
  let integrity = await integrityOf(header, lines);
  const problem = malformation(lines);
  if (problem) throw new Unreadable(`The evidence of ${row.id} was altered. ${lines.length ? problem : ''} ${integrity.state === 'altered' ? integrity.detail : ''}`);
  const events = Map.groupBy(lines.map((line) => JSON.parse(line)), (event) => event.type);
  const all = (/** @type {string} */ type) => events.get(type)?.map((event) => event.payload) ?? [];
  const [[start], [end], [verdict], results] = [all('start'), all('end'), all('verdict'), all('result')];
  if (!rowIsOf(row, verdict.result)) integrity = { state: 'altered', detail: 'Its row in results.jsonl is not the result that its evidence records.' };
  return {
    run, row, header, integrity, task: { ...start.task, instructions: header.instructions }, browser: start.browser ?? '',
    origin: end.origin, ending: end.ending, agent: end.report ?? {}, lost: end.lost ?? [],
    observations: all('observation').map(unpacker()), steps: all('action').map((action, i) => ({ ...results[i], ...action })),
    requests: all('request'), states: all('state'), result: verdict.result, sealed: verdict.sealed === true,
  };
}
