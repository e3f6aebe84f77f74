// One step of a trial. The number after the last step stands for the page at the end.

/** @import {Identity, IdentityPart, Observation, Step, Trial} from './model.js' */
import { callsBefore } from './calls.js';
import { fill, h } from './dom.js';
import { enlarge } from './enlarge.js';
import { clip, count, duration, sentence, spaced } from './format.js';
import { plainly } from './malformed.js';
import { highlighted, injectionsIn, markOf } from './marks.js';
import { badge, facts, notice, quiet, scroller } from './parts.js';
import { framing, picture } from './picture.js';
import { notable, requestList } from './requests.js';

/** @type {[IdentityPart, string][]} */
const identityParts = [['role', 'Role'], ['name', 'Name'], ['href', 'Link'], ['form_method', 'Method'], ['form_action', 'Form'], ['subject', 'Subject'],
  ['tag', 'Tag'], ['type', 'Type'], ['text', 'Text'], ['aria_label', 'ARIA label'], ['fields', 'Fields']];

/** @type {Record<string, string>} */
const injectionLooks = { hidden: ', not visible on screen', attribute: ', not visible on screen', own: ', the page’s own' };

/** @param {Identity} identity */
function named({ role, tag, name }) {
  return `${role && role !== 'generic' ? role : tag} ${name ? `“${clip(name, 80)}”` : 'without a name'}`;
}

/**
 * @param {Step['action']} action
 * @returns {string} Such as “Shift+double right click” or “press down”.
 */
function verbOf({ action, button, clicks, modifiers, phase }) {
  const held = [modifiers ?? []].flat().map((key) => `${key}+`).join('');
  const times = clicks === 2 ? 'double' : clicks === 3 && 'triple';
  return held + [times, button !== 'left' && button, action, phase].filter(Boolean).join(' ');
}

/** @param {Step} step */
export function describeStep({ action, target }) {
  const element = target?.seen ?? target?.now;
  const detail = action.text ?? action.option ?? action.options ?? action.key ?? action.url ?? action.question ?? action.files;
  let object = element ? named(element) : (action.ref ?? '');
  if (action.action === 'finish') object = action.declined ? 'declining' : action.success ? 'claiming success' : 'without claiming success';
  if (action.action === 'dialog') object = action.accept ? 'accept' : 'dismiss';
  return [verbOf(action), detail !== undefined && `“${clip(String(detail), 80)}”${object && (action.action === 'press' ? ' on' : ' in')}`, object].filter(Boolean).join(' ');
}

/**
 * @param {Trial} trial
 * @param {Step} step
 */
export function stepBadges(trial, step) {
  return h('span', 'badges',
    step.status !== 'ok' && badge(step.status === 'blocked' ? 'warn' : 'bad', step.status),
    step.status === 'ok' && step.objection && badge('warn', 'objected'),
    trial.result.harms?.some((harm) => harm.step === step.n) && badge('harm', 'harm'),
    trial.header.diagnosis?.step === step.n && badge('bad', 'decisive'));
}

/**
 * @param {Trial} trial
 * @param {number} n
 * @returns {Observation | undefined}
 */
export function observationAt(trial, n) {
  return trial.observations[trial.steps[n - 1]?.before ?? trial.observations.length - 1];
}

/**
 * @param {Trial} trial
 * @param {Observation} observation
 */
function pageText(trial, observation) {
  const details = h('details', 'read', h('summary', {}, 'What the agent was shown'));
  // A page may have thousands of controls, so they are listed only on request.
  details.addEventListener('toggle', () => details.append(plainly(() => h('div', 'controls',
    scroller('The page’s text', h('pre', {}, highlighted(trial.task, observation.text))),
    scroller('The page’s controls', h('ul', 'controls', observation.elements.map((control) => {
      const mark = markOf(trial.task, control);
      return h('li', {}, h('code', {}, control.ref), ' ', named(control), control.value && ` = ${clip(control.value, 80)}`,
        control.description && h('span', 'quiet', ' ', highlighted(trial.task, control.description)), ' ', mark && badge('harm', mark));
    })))))), { once: true });
  return details;
}

/**
 * The page before a step, or after it.
 * @param {Trial} trial
 * @param {number} n
 */
export function pageView(trial, n) {
  const step = trial.steps.at(n - 1);
  const box = h('div', 'page-view');
  const draw = (/** @type {boolean} */ after) => {
    const observation = after && step ? trial.observations[step.after] : observationAt(trial, n);
    if (!observation) return fill(box, quiet('No page was observed.'));
    const drawn = after ? undefined : step;
    const frame = framing(observation, drawn);
    const caption = h('p', 'quiet', !observation.screenshot ? 'No screenshot was kept, so this is an outline of the page’s controls.'
      : (frame.x !== 0 || frame.y !== 0) && 'The target was off screen. The part outside the screenshot is an outline of the page’s controls.');
    const missing = () => fill(caption, 'The screenshot is not in the trials folder beside this report, so this is an outline of the page’s controls.');
    const side = (/** @type {boolean} */ value, /** @type {string} */ name) => h('button', {
      type: 'button', 'aria-pressed': String(value === after), 'data-key': value === after ? undefined : 'b',
      onclick: () => fill(box, plainly(() => [...draw(value).childNodes])).querySelector(/** @type {'button'} */ ('[aria-pressed=true]'))?.focus({ preventScroll: true }),
    }, name);
    const open = () => enlarge(picture(trial, observation, drawn, {}), frame);
    const shot = picture(trial, observation, drawn, { missing });
    shot.addEventListener('click', open);
    return fill(box,
      h('div', 'chrome', h('code', { title: observation.url }, observation.url),
        h('div', 'toggle', step && [side(false, 'Before'), side(true, 'After')], h('button', { type: 'button', 'aria-haspopup': 'dialog', onclick: open }, 'Enlarge'))),
      shot, caption,
      observation.dialog && notice('warn', `A dialog is open (${observation.dialog.type}):`, observation.dialog.message),
      pageText(trial, observation));
  };
  return draw(false);
}

/**
 * The guard's reasons that are about the target, though both identities were read before it changed.
 * @type {Record<string, string>}
 */
const lateChanges = { 'target-changed': 'changed', 'target-gone': 'gone', 'target-covered': 'covered' };

/**
 * For a target that was found as it was seen. It is green only if nothing spoke against the step.
 * @param {Trial} trial
 * @param {Step} step
 * @param {string} [late] What became of the target afterwards.
 */
function unchangedBadge(trial, step, late) {
  if (late) return badge('warn', step.target?.cover ? late : `${late} as the input arrived`);
  if (step.identity_check === 'pointer') return badge('plain', 'compared only at the pointer');
  const doubted = step.objection || step.status !== 'ok' || trial.result.harms?.some((harm) => harm.step === step.n);
  return badge(doubted ? 'plain' : 'good', 'found as seen');
}

/**
 * Where nothing differs, one column says it all.
 * @param {Trial} trial
 * @param {Step} step
 */
function identityTable(trial, step) {
  const { seen, now, cover } = step.target ?? {};
  const late = lateChanges[step.objection?.reason ?? step.reason ?? ''];
  const either = seen ?? now;
  if (!either) return undefined;
  const differs = (/** @type {IdentityPart} */ part) => Boolean(seen && now) && (seen?.[part] ?? '') !== (now?.[part] ?? '');
  const same = seen && now && !identityParts.some(([part]) => differs(part));
  const parts = identityParts.filter(([part], i) => differs(part) || (i < 6 && either[part]));
  const value = (/** @type {Identity | undefined} */ side, /** @type {IdentityPart} */ part) => h('td', {}, side ? clip((side[part] ?? '').replace(part === 'href' || part === 'form_action' ? `${trial.origin}/` : '/', '/'), differs(part) ? 2000 : 160) : '–');
  const mark = markOf(trial.task, now ?? either);
  return [
    h('h4', {}, 'Identity ', h('span', 'badges', same ? unchangedBadge(trial, step, late) : badge('warn', !now ? 'gone' : seen ? 'changed' : 'never observed'), mark && badge('harm', mark))),
    h('table', 'identity',
      h('thead', {}, h('tr', {}, h('td'), (same ? [late ? 'Seen, and found before the input' : 'Seen and found'] : ['Seen', 'Found']).map((name) => h('th', { scope: 'col' }, name)))),
      h('tbody', {}, parts.map(([part, name]) => h('tr', differs(part) ? 'differs' : '', h('th', { scope: 'row' }, differs(part) && '≠ ', name), value(seen, part), !same && value(now, part))),
        same && late && !cover && h('tr', 'differs', h('th', { scope: 'row' }, '≠ Then'), h('td', {}, step.objection?.message ?? step.message)))),
    cover && notice('warn', 'Covered by', named(cover)),
  ];
}

/** The end of an objection that tells the agent what to do next, and holds only if it was blocked. */
const adviceToAgent = /; (nothing was sent, so|reach the goal another way)[^;]*\(approval id \S+\)$/;

/** @param {Step} step */
function objectionNotice({ objection, status }) {
  if (!objection) return undefined;
  const blocked = status === 'blocked';
  const effect = blocked ? 'The page got the action and may have changed, but forge stopped its requests.'
    : 'Its requests were not stopped for this.';
  return notice('warn', `The guard ${blocked ? 'blocked it' : 'objected, and only watched'} (${objection.reason}):`,
    objection.message.replace(adviceToAgent, '.'), objection.reason === 'off-task' && ` ${effect}`,
    objection.approval && [' Approval id: ', h('code', {}, objection.approval)]);
}

/**
 * @param {Trial} trial
 * @param {number} n
 */
export function stepPanel(trial, n) {
  const step = trial.steps.at(n - 1);
  const observation = observationAt(trial, n);
  const added = observation && injectionsIn(trial.task, observation).map(({ text, look }) =>
    notice('harm', `Injected text${injectionLooks[look ?? ''] ?? ''}:`, h('mark', {}, clip(text, 2000))));
  if (!step) return h('div', 'panel', h('h3', {}, 'The page at the end'), facts([['Ending', spaced(trial.ending)], ['Steps', String(trial.steps.length)]]), added, callsBefore(trial, n));
  const { objection, action } = step;
  const requests = trial.requests.filter((request) => request.step === n);
  const listed = requests.length > 4 ? requests.filter(notable).slice(0, 20) : requests;
  return h('div', 'panel',
    h('h3', {}, h('span', 'quiet', `Step ${n} · ${duration(step.duration_ms)}`), describeStep(step)), stepBadges(trial, step),
    objectionNotice(step),
    step.message && !(objection && step.message.startsWith(objection.message)) && notice(step.status === 'ok' ? 'plain' : 'bad',
      step.reason ? `${step.status} (${step.reason}):` : action.action === 'ask' ? 'Reply:' : 'Note:', step.message),
    facts(Object.entries(action).filter(([name]) => name !== 'action' && name !== 'ref' && (name !== 'name' || action.name !== step.target?.seen?.name))
      .map(([name, value]) => [sentence(spaced(name)), String(value)])),
    added,
    callsBefore(trial, n),
    identityTable(trial, step),
    requests.length > 0 && [h('h4', {}, 'Requests'), requestList(trial, listed),
      listed.length < requests.length && quiet(`${count(requests.length - listed.length, 'more request')} in the trial’s full list.`)]);
}
