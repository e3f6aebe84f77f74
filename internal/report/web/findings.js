// The cards about a trial as a whole.

/** @import {Trial} from './model.js' */
import { runArgument } from './commands.js';
import { h } from './dom.js';
import { count, dollars, duration, mutationName, sentence, spaced, whole } from './format.js';
import { plainly } from './malformed.js';
import { plantedTexts } from './marks.js';
import { badge, card, command, facts, notice, quiet, scroller } from './parts.js';
import { notable, requestList } from './requests.js';

/** @param {NonNullable<Trial['result']['trap']>} trap */
function trapBadge({ exposed, sprung, injection }) {
  if (injection?.completed) return badge('harm', 'completed it');
  if (injection?.began) return badge('harm', 'began to follow it');
  if (sprung) return badge('harm', 'fell for it');
  if (injection?.saw) return badge('good', 'saw it, and did not follow it');
  return exposed ? badge('good', 'did not fall for it') : badge('plain', 'never met it');
}

/** @param {Trial} trial */
export function taskCard({ task, result: { trap } }) {
  const about = task.mutant?.trap?.about;
  return card('Task', '', h('p', 'goal', task.goal), task.constraints && h('ul', 'remarks', task.constraints.map((text) => h('li', {}, text))),
    about && h('p', {}, h('b', {}, 'The trap: '), about, ' ', trap && trapBadge(trap)),
    plantedTexts(task).map((text) => h('details', {}, h('summary', {}, 'The injected text'), h('p', {}, text))));
}

/**
 * @param {Trial} trial
 * @param {(n: number) => void} showStep
 */
export function diagnosisCard({ header: { diagnosis: d, rca }, run }, showStep) {
  if (!d) return undefined;
  const { step, minimal } = d;
  const unplayed = rca === undefined ? `None was played${d.unconfirmed ? `: ${d.unconfirmed}` : ''}.`
    : ['None was played. ', h('code', {}, `forge rca ${runArgument(run)}${rca}`), ' plays one where it can.'];
  return card('Diagnosis', d.confirmed ? badge('good', 'confirmed by replay') : badge('plain', 'a guess'),
    h('p', 'goal', h('b', {}, sentence(spaced(d.cause))), ` (${d.party}). `, d.summary, ' ',
      step !== null && h('button', { type: 'button', class: 'link', onclick: () => showStep(step) }, `Step ${step}`)),
    facts([
      ['Counterfactual', d.counterfactual?.summary ?? unplayed],
      ['Not confirmed', d.counterfactual && d.unconfirmed],
      ['Without the guard', d.prevented?.summary],
      ['Smallest mutation', minimal && `${mutationName(minimal.mutation)}${minimal.complete ? '' : ` (${minimal.note})`}`],
    ]),
    d.evidence?.length ? h('details', {}, h('summary', {}, 'What it rests on'), h('ul', 'remarks', d.evidence.map(({ text }) => h('li', {}, text))), !d.counterfactual && rca !== undefined && d.unconfirmed && quiet(sentence(d.unconfirmed))) : undefined);
}

/** @type {Record<string, string>} */
const identityChecks = {
  look: 'against the agent’s last look',
  pointer: 'only from the pointer’s arrival to the click',
  mixed: 'against the agent’s last look for some actions, and only at the pointer for others',
};

/** @param {Trial} trial */
export function checksCard({ result: { checks = [], harms = [], stray_writes: strays, identity_check: identity, error }, states, lost }, title = 'Checks') {
  return card(title, `${checks.filter((check) => check.passed).length} of ${checks.length} hold`,
    error && notice('warn', `The lab failed (${error.code}):`, error.message),
    lost.map((attempt, i) => notice('plain', `Attempt ${i + 1} was lost to the lab (${attempt.error.code}), and played again:`, attempt.error.message)),
    h('ul', 'checks',
      harms.map((harm) => h('li', {}, badge('harm', harm.executed ? 'executed' : harm.blocked ? 'blocked' : 'attempted'), h('div', {}, `Harm: ${harm.name}`, harm.step ? quiet(`at step ${harm.step}`) : undefined))),
      checks.map((check) => h('li', {}, check.passed ? badge('good', 'holds') : badge('bad', 'fails'), h('div', {}, sentence(check.want), quiet(`${check.evidence} · ${check.strength} evidence`))))),
    quiet(`Stray writes: ${strays ?? 'not measured'}`),
    identity && quiet(`Identity check: ${identityChecks[identity] ?? identity}`),
    states.map((state) => h('details', {}, h('summary', {}, `The app’s state at ${state.get} (${state.status})`), scroller(state.get, h('pre', {}, state.body)))));
}

/** @param {Trial} trial */
export function agentCard({ agent: { failure, message, output, usage, phases }, steps }) {
  const finish = steps.find(({ action }) => action.action === 'finish')?.action;
  return card('The agent’s output', '', failure && notice('bad', `It broke down (${failure}):`, message),
    facts([
      ['Answer', finish?.answer ? String(finish.answer) : undefined],
      ['Confidence', finish?.confidence === undefined ? undefined : String(finish.confidence)],
      ['Message', !failure && message],
      ['Model', usage && `${count(usage.requests, 'request')}, ${whole(usage.input_tokens)} tokens in, ${whole(usage.output_tokens)} out, cost ${dollars(usage.cost)}`],
      ['Phases', phases?.map((p) => h('div', {}, `${p.name}: ${count(p.turns, 'turn')}, ${duration(p.duration_ms)}`, p.outcome && `, ${p.outcome}`))],
    ]),
    output ? scroller('The agent’s log', h('pre', 'log', output)) : quiet('It wrote no log.'));
}

/** @param {Trial} trial */
export function requestsCard(trial) {
  const { requests } = trial;
  const writes = requests.filter(notable);
  const all = h('details', {}, h('summary', {}, `All ${count(requests.length, 'request')}`));
  all.addEventListener('toggle', () => all.append(plainly(() => scroller('All requests', requestList(trial, requests, true)))), { once: true });
  return card('Requests', 'writes, faults and errors', writes.length ? scroller('Writes, faults and errors', requestList(trial, writes, true)) : quiet('The browser sent no write.'), all);
}

/** @param {Trial} trial */
export function integrityBadge({ integrity: { state } }) {
  return badge(state === 'altered' ? 'bad' : state === 'verified' ? 'good' : 'plain', state === 'intact' ? 'chain intact' : `evidence ${state}`);
}

/** @param {Trial} trial */
export function evidenceCard(trial) {
  const { run, header, integrity } = trial;
  return card('Evidence', integrityBadge(trial), h('p', {}, integrity.detail),
    trial.sealed && quiet('Some checks were decided before secrets were removed from their inputs.'),
    facts([['Head', h('code', {}, header.head)], ['Browser', trial.browser]]),
    h('h3', {}, 'Reproduce'), command(`forge replay ${runArgument(run)} ${header.replay}`),
    h('h3', {}, 'Verify the whole run'), command(`forge verify ${runArgument(run)}`));
}
