// What the executor calls in its isolated world. It comes last in the bundle.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { listening, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { closedRoots } from '../../internal/browser/pagejs/tree.js';
import { aim, lift, probe } from './aim.js';
import { drawnBoxes, drawnText, styleSheetText } from './drawn.js';
import { choose, expectChoice, focus, isOpen, optionPoint, pick, selectState, tookChoice, value } from './edit.js';
import { armedElement, disarm, installGuard, observeOnly, allowAllInput, resumeWatch, suspendWatch } from './guard.js';
import { digests } from './identity.js';
import { forget, isMarkupUnchanged } from './memory.js';
import { frameOwners, observe } from './observe.js';
import { nextChange, nextFrames, settle, watchedRoots } from './settle.js';
import { findTexts } from './find.js';
import { closeClipboard, installClipboard, openClipboard } from './clipboard.js';
import { dropState, expectDrop, holdsFileField } from './drop.js';
import { setTabView } from './near.js';
import { fieldState } from './typing.js';
import { expectWheel, planWheel, wheelMoved, wheelPlaces } from './wheel.js';

const calls = {
  aim, lift, probe,
  choose, expectChoice, focus, isOpen, optionPoint, pick, selectState, tookChoice, value,
  armedElement, disarm, observeOnly, allowAllInput, resumeWatch, suspendWatch,
  nextChange, nextFrames, findTexts, fieldState, setTabView,
  closeClipboard, openClipboard, dropState, expectDrop, holdsFileField,
  expectWheel, planWheel, wheelMoved, wheelPlaces,
  drawnBoxes, drawnText,

  /**
   * Text crosses the protocol far faster than an object does, and a function that is
   * sent along would be compiled for each call.
   * @param {string} name
   * @param {string} args A list, as JSON.
   */
  callWithText: async (name, args) => JSON.stringify((await Reflect.get(calls, name)(...JSON.parse(args))) ?? null),

  textIfChanged: () => (isMarkupUnchanged() ? inOnePass(styleSheetText) : drawnText()),

  /**
   * @param {string} salt
   * @param {number} known
   */
  observe(salt, known) {
    digests.salt = salt;
    installGuard();
    return observe(known);
  },

  /** @param {number} ms */
  async settle(ms) {
    await settle(ms);
    disarm();
  },

  clickByScript() {
    const el = armedElement();
    allowAllInput();
    el?.dispatchEvent(new PointerEvent('click', { bubbles: true, cancelable: true, composed: true }));
  },

  reveal() {
    const el = armedElement();
    if (el) (surfaceOf(el) ?? el).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  },

  /** @param {Node[]} nodes What a script cannot find: closed roots, and elements that listen. */
  registerNodes(...nodes) {
    for (const node of nodes) {
      if (node instanceof ShadowRoot) {
        closedRoots.set(node.host, node);
        watchedRoots.add(node);
      } else if (node instanceof Element && !listening.has(node)) {
        listening.add(node);
        forget();
      }
    }
  },

  /**
   * @param {string} frame
   * @param {Element} owner
   */
  registerFrame(frame, owner) {
    frameOwners.set(frame, owner);
  },

  /** @returns {number} How many of the closed roots that it knows are in the document. */
  closedRootCount() {
    return [...watchedRoots].filter((root) => root instanceof ShadowRoot && root.mode === 'closed' && root.isConnected).length;
  },
};

if (!Reflect.has(globalThis, 'forge')) {
  Reflect.set(globalThis, 'forge', calls);
  installGuard();
  installClipboard();
  addEventListener('load', installGuard);
}
