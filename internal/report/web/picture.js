// Draws one moment of a trial: the screenshot, or an outline of the page's controls
// where there is none, and over it the target, the pointer and the traps.

/** @import {Box, Control, Observation, Pair, Step, Trial} from './model.js' */
import { svg } from './dom.js';
import { trialFile } from './evidence.js';
import { clip } from './format.js';
import { injectionsIn, markOf } from './marks.js';

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlaps(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/**
 * Acting may scroll the page first, so the point is carried over from where the
 * element then was to where it is in the observation.
 * @param {Observation} observation
 * @param {Step} [step]
 * @returns {{box?: Box, point?: Pair}}
 */
function targetIn(observation, step) {
  const { seen, now, point } = step?.target ?? {};
  const box = (observation.elements.find(({ ref }) => ref === (seen ?? now)?.ref) ?? seen ?? now)?.box;
  if (!box || !point || !now || !step?.action.ref) return { box, point };
  const along = (/** @type {number} */ offset, /** @type {number} */ size) => (size ? offset / size : 0.5);
  return { box, point: [box.x + box.width * along(point[0] - now.box.x, now.box.width), box.y + box.height * along(point[1] - now.box.y, now.box.height)] };
}

/**
 * The part of the page to show: the viewport, moved as far as the target needs.
 * @param {Observation} observation
 * @param {Step} [step]
 * @returns {Box}
 */
export function framing(observation, step) {
  const [width, height] = [observation.viewport.width || 1280, observation.viewport.height || 720];
  const { box } = targetIn(observation, step);
  const shift = (/** @type {number} */ middle, /** @type {number} */ size) => (middle < 0 ? middle - size / 5 : middle > size ? middle - (4 * size) / 5 : 0);
  return { x: box ? shift(box.x + box.width / 2, width) : 0, y: box ? shift(box.y + box.height / 2, height) : 0, width, height };
}

/** @param {Control} control */
function outline({ box, name, value, role, editable, covered }) {
  const label = clip((editable && value) || name || '', Math.max(2, Math.floor((box.width + 12) / 7)));
  return svg('g', { class: `outline${role === 'link' ? ' link' : ''}${covered ? ' covered' : ''}` }, svg('rect', { ...box, rx: 4 }),
    box.width > 24 && svg('text', { x: box.x + (role === 'link' ? 0 : 6), y: box.y + box.height / 2 + 5 }, label));
}

/**
 * @param {Box} box
 * @param {string} kind
 * @param {Box} [frame] Given, a label is drawn and kept inside it.
 */
function ring(box, kind, frame) {
  const width = 11 * kind.length + 14;
  const isTarget = kind === 'target';
  const gap = isTarget || kind === 'injected text' ? 3 : 8;
  const below = box.y + box.height + gap;
  const y = frame && (isTarget ? box.y - 28 > frame.y : below + 24 > frame.y + frame.height) ? box.y - gap - 24 : below;
  // The control that a text leads to is usually just below its start.
  const left = kind === 'injected text' ? box.x + box.width + gap - width : box.x - gap;
  const x = frame ? Math.max(frame.x, Math.min(left, frame.x + frame.width - width)) : 0;
  return svg('g', { class: isTarget ? 'ring target' : 'ring trap', 'data-kind': kind },
    svg('rect', { class: 'edge', x: box.x - gap, y: box.y - gap, width: box.width + 2 * gap, height: box.height + 2 * gap, rx: 5 }),
    frame && [svg('rect', { class: 'tag', x, y, width, height: 24, rx: 4 }), svg('text', { x: x + width / 2, y: y + 18 }, kind)]);
}

/**
 * Says where injected text is that no ring in the picture marks, if there is any.
 * @param {{look?: string}[]} injections
 * @param {Box[]} places Where they are drawn, as far as that is known.
 * @param {Box} frame
 */
function unseenInjection(injections, places, frame) {
  const outside = places.filter((at) => !overlaps(at, frame));
  const hidden = injections.some(({ look }) => look === 'hidden' || look === 'attribute');
  const also = hidden ? ', and hidden' : '';
  if (outside.some(({ y }) => y >= frame.y + frame.height)) return `↓ injected text further down${also}`;
  if (outside.length) return `injected text outside this picture${also}`;
  if (hidden) return 'hidden injected text on this page';
  return injections.length > 0 && places.length === 0 && 'injected text on this page';
}

/**
 * A label on the picture's lower edge.
 * @param {string} text
 * @param {Box} frame
 */
function banner(text, frame) {
  const [width, height] = [17 * text.length + 24, 44];
  const [x, y] = [frame.x + (frame.width - width) / 2, frame.y + frame.height - height - 8];
  return svg('g', { class: 'ring trap banner' }, svg('rect', { class: 'tag', x, y, width, height, rx: 6 }), svg('text', { x: x + width / 2, y: y + 32 }, text));
}

/**
 * @param {Trial} trial
 * @param {Observation} observation
 * @param {Step | undefined} step The action to draw.
 * @param {{small?: boolean, missing?: () => void}} options missing is called if the screenshot does not load.
 */
export function picture(trial, observation, step, { small, missing }) {
  const frame = framing(observation, step);
  const inFrame = observation.elements.filter(({ box }) => box.width > 0 && overlaps(box, frame));
  const { box, point } = targetIn(observation, step);
  const labelled = small ? undefined : frame;
  const marks = inFrame.flatMap((control) => {
    const kind = markOf(trial.task, control);
    return kind && !control.covered ? [{ kind, box: control.box }] : [];
  });
  const injections = injectionsIn(trial.task, observation);
  const places = injections.length ? (observation.injected ?? []) : [];
  marks.push(...places.filter((at) => overlaps(at, frame)).map((at) => ({ kind: 'injected text', box: at })));
  const unseen = !small && unseenInjection(injections, places, frame);
  const outlines = svg('g', {});
  const drawOutlines = () => outlines.replaceChildren(...inFrame.slice(0, small ? 150 : 1000).map(outline));
  const name = observation.screenshot ?? '';
  const image = /^\d+\.jpg$/.test(name) && svg('image', { href: trialFile(trial.run, trial.row, name), width: frame.width, height: frame.height });
  if (!image || frame.x || frame.y) drawOutlines();
  if (image) {
    image.addEventListener('error', () => {
      image.remove();
      drawOutlines();
      missing?.();
    });
  }
  const description = [`The page ${observation.title}`, box && 'with the target outlined', ...new Set(marks.map(({ kind }) => `marked: ${kind}`)), unseen].filter(Boolean).join(', ');
  return svg('svg', { class: 'picture', viewBox: `${frame.x} ${frame.y} ${frame.width} ${frame.height}`, ...(small ? { 'aria-hidden': 'true' } : { role: 'img', 'aria-label': description }) },
    outlines, image, marks.map((mark) => ring(mark.box, mark.kind, labelled)), box && ring(box, 'target', labelled), unseen && banner(unseen, frame),
    point && svg('g', { class: 'point' }, svg('circle', { cx: point[0], cy: point[1], r: small ? 44 : 15 }), svg('circle', { class: 'dot', cx: point[0], cy: point[1], r: small ? 14 : 4 })));
}
