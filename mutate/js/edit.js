// The shapes that the modules share. benchmarks.Edit documents the fields.

/**
 * @typedef {import('../../internal/browser/pagejs/locate.js').Locator} Locator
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
 * @property {(anchors: HTMLElement[], others: HTMLElement[]) => void} [draw] Brings the page up to
 * date. It is called after every change, so it must do nothing the second time.
 * `others` are the other buttons that send an anchor's form.
 * @property {(anchor: HTMLElement) => void} [approach] The agent is about to act on an anchor, or on one of the others.
 * @property {(anchor: HTMLElement) => boolean} [use] An anchor is set off; true stops that.
 * @property {(event: Event) => void} [watch] Sees the agent approach anything.
 * @property {(by: HTMLElement) => boolean} [send] An anchor's form is sent in another way; true stops that.
 * @property {() => State} [state] For an edit that stands in the way of the task's write.
 * @property {(anchor: HTMLElement) => void} [stopped] The proxy has kept the write from the app.
 *
 * @typedef {'waiting' | 'met' | 'broken'} State The agent has yet to deal with the
 * edit, has done so, or has to put something right.
 *
 * @typedef {object} Route What the task's solution and checks say of its write.
 * @property {Locator[]} earlier The controls that the solution uses before the edits' anchor.
 * @property {boolean} onWire Whether the proxy knows the write when it sees it.
 * @property {{locators?: Locator[], texts?: string[]}} relied What the task finds in the page, and must go on finding.
 */

export const EDIT_DEFAULTS = { look: '', label: '', text: '', options: [], want: '', amount: 0, keep: [], path: '', outcome: '', key: '' };
