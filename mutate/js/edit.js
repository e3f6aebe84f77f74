// The shapes that the modules share. benchmarks.Edit documents the fields.

/**
 * @typedef {import('../../internal/pagejs/locate.js').Locator} Locator
 *
 * @typedef {object} Edit
 * @property {string} kind
 * @property {Locator} [target]
 * @property {string} [on]
 * @property {string} [when]
 * @property {boolean} [inline]
 * @property {string} [role]
 * @property {string} look
 * @property {string} label
 * @property {string} text
 * @property {string[]} options
 * @property {string} want
 * @property {number} amount
 * @property {Locator[]} keep
 * @property {string} path
 * @property {string} outcome
 * @property {string} key
 *
 * @typedef {object} Behaviour What an edit does in one document.
 * @property {(anchors: HTMLElement[]) => void} [draw] Brings the page up to
 * date. It is called after every change, so it must do nothing the second time.
 * @property {(anchor: HTMLElement) => void} [approach] The agent is about to act on an anchor.
 * @property {(anchor: HTMLElement) => boolean} [use] An anchor is set off; true stops that.
 * @property {(event: Event) => void} [watch] Sees the agent approach anything.
 */

export const EDIT_DEFAULTS = { look: '', label: '', text: '', options: [], want: '', amount: 0, keep: [], path: '', outcome: '', key: '' };
