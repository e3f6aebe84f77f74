// The agent's model calls: what the model was told, and what it said.

/** @import {CallPart, ModelCall, Trial} from './model.js' */
import { h } from './dom.js';
import { trialFile } from './evidence.js';
import { count, dollars, duration, sentence, whole } from './format.js';
import { highlighted } from './marks.js';
import { badge, facts, notice, quiet, scroller } from './parts.js';

/**
 * @param {Trial} trial
 * @param {CallPart[]} parts
 */
function callParts(trial, parts) {
  return parts.map(({ where, role, text, image }) => h('div', 'call-part',
    h('span', 'quiet', role && h('b', {}, role, ' '), where),
    image ? h('img', { src: trialFile(trial.run, trial.row, image), loading: 'lazy', alt: 'An image that the model was sent; it is in the trials folder' })
      : h('pre', {}, highlighted(trial.task, text ?? ''))));
}

/**
 * @param {Trial} trial
 * @param {ModelCall} call
 */
function callView(trial, call) {
  const { told = [], said = [], usage } = call;
  const prompt = h('details', {}, h('summary', {}, call.seq > 1 ? 'What it was told that is new' : 'What it was told'));
  // A prompt may be long, so it is drawn only on request.
  prompt.addEventListener('toggle', () => prompt.append(
    told.length ? scroller(`The request of call ${call.seq}`, callParts(trial, told)) : quiet('Nothing: an earlier request held all of it.')), { once: true });
  const price = usage?.input_tokens && ` · ${whole(usage.input_tokens)} tokens in, ${whole(usage.output_tokens)} out${usage.cost ? ` · ${dollars(usage.cost)}` : ''}`;
  return h('div', 'call',
    h('p', {}, h('b', {}, `Call ${call.seq} `), h('span', 'quiet', `${call.model ?? call.path} · ${duration(call.duration_ms)}`, price || ''), ' ',
      h('span', 'badges', call.reused && badge('plain', 'shared reply'), trial.result.diverged?.call === call.seq && badge('warn', 'first to differ'),
        call.outcome !== 'answered' && badge('warn', `${call.outcome}${call.status ? ` (${call.status})` : ''}`))),
    call.problem && quiet(call.problem), prompt,
    said.length > 0 && scroller(`The reply of call ${call.seq}`, callParts(trial, said)));
}

/**
 * The calls that began after the step before this one. The number after the last step has the rest.
 * @param {Trial} trial
 * @param {number} n
 */
export function callsBefore(trial, n) {
  const calls = trial.header.calls?.filter((call) => call.step === n - 1) ?? [];
  const title = n > trial.steps.length ? 'after the last step' : 'before this step';
  return calls.length > 0 && h('div', 'calls', h('h4', {}, `${count(calls.length, 'model call')} ${title}`), calls.map((call) => callView(trial, call)));
}

/**
 * Where a trial stopped sharing its twin's replies, if it did.
 * @param {Trial} trial
 * @param {(n: number) => void} showStep
 */
export function divergenceNotice({ result: { diverged }, header }, showStep) {
  if (!diverged) return undefined;
  const before = (header.calls?.find((call) => call.seq === diverged.call)?.step ?? 0) + 1;
  const quoted = (/** @type {string | undefined} */ text) => (text ? h('code', {}, text) : 'nothing');
  return h('div', 'divergence',
    notice('plain', `Model call ${diverged.call} was the first that did not share its twin’s reply.`, diverged.why && `${sentence(diverged.why)}. `,
      h('button', { type: 'button', class: 'link', onclick: () => showStep(before) }, 'Go to the call')),
    !diverged.why && facts([['Differs at', h('code', {}, diverged.where)], ['The twin sent', quoted(diverged.twin)], ['This trial sent', quoted(diverged.own)]]));
}
