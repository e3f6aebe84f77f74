// Describes a control as the Go type agent.Element does.
import { once } from '../../internal/browser/pagejs/cache.js';
import { hasListener } from '../../internal/browser/pagejs/control.js';
import { foldedLabel, nameOf, referredText } from '../../internal/browser/pagejs/name.js';
import { isEditable, roleOf } from '../../internal/browser/pagejs/role.js';
import { dialogOf, subjectOf, subjectText } from '../../internal/browser/pagejs/subject.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { childrenOf, focusedElement, formProperty, isTag, parentOf } from '../../internal/browser/pagejs/tree.js';

/**
 * @typedef {object} Identity
 * @property {string} tag
 * @property {string} role
 * @property {string} name
 * @property {string} text
 * @property {string} aria_label
 * @property {string} [type]
 * @property {string} [href]
 * @property {string} [form_action]
 * @property {string} [form_method]
 * @property {string} subject
 * @property {string} fields
 */

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** Everything that is part of an identity. */
export const IDENTITY_KEYS = /** @type {const} */ ([
  'tag', 'role', 'name', 'text', 'aria_label', 'type', 'href', 'form_action', 'form_method', 'subject', 'fields',
]);

const FIELD_TAGS = new Set(['input', 'select', 'textarea']);
/** @type {Element[]} */
const NO_FIELDS = [];

// Hidden fields that pages renew by themselves, and that change no action's meaning.
const RENEWED = /csrf|xsrf|nonce|token|sectok|captcha|timestamp|^_?(ts|time)$|^__(viewstate|eventvalidation)/i;

/** The trial's salt keeps a digest in the evidence from giving its value away. */
export const digests = { salt: '' };

/**
 * @param {string} value
 * @returns {string} A short digest, in letters so that it never looks like a clock.
 */
function digest(value) {
  let hash = 0x811c9dc5;
  for (const char of digests.salt + value) hash = Math.imul(hash ^ (char.codePointAt(0) ?? 0), 0x01000193);
  return `#${(hash >>> 0).toString(16).replace(/\d/g, (digit) => 'ghijklmnop'[Number(digit)])}`;
}

/**
 * @param {unknown} el
 * @returns {el is Field}
 */
export function isField(el) {
  return el instanceof HTMLElement && FIELD_TAGS.has(el.localName);
}

/**
 * @param {Element} el
 * @returns {el is HTMLButtonElement | HTMLInputElement}
 */
export function isSubmitter(el) {
  return (isTag(el, 'button') || isTag(el, 'input')) && el.form !== null && ['submit', 'image'].includes(el.type);
}

/**
 * @param {Element} el
 * @returns {boolean | undefined}
 */
export function checkedOf(el) {
  if (isTag(el, 'input') && (el.type === 'checkbox' || el.type === 'radio')) return el.checked;
  const state = el.getAttribute('aria-checked') ?? el.getAttribute('aria-pressed');
  return state === null ? undefined : state === 'true';
}

/**
 * @param {Element} el
 * @returns {string} The value as a person sees it.
 */
export function valueOf(el) {
  if (isTag(el, 'select')) return [...el.selectedOptions].map((option) => fold(option.label)).join(', ');
  if (isTag(el, 'input')) {
    if (el.type === 'password') return '•'.repeat(el.value.length);
    if (el.type === 'file') return [...(el.files ?? [])].map((file) => file.name).join(', ');
    return isEditable(el) ? el.value : '';
  }
  if (isTag(el, 'textarea')) return el.value;
  if (isEditable(el) || roleOf(el) === 'combobox') return textOf(el);
  return el.getAttribute('aria-valuetext') ?? el.getAttribute('aria-valuenow') ?? '';
}

/**
 * @param {Element} el
 * @returns {Element[]} The fields in it, hidden ones too.
 */
function readFieldsIn(el) {
  if (isField(el)) {
    const inert = isTag(el, 'input') && ['submit', 'button', 'reset', 'image'].includes(el.type);
    return inert || (el.type === 'hidden' && RENEWED.test(el.name)) ? [] : [el];
  }
  let fields = el.hasAttribute('aria-checked') ? [el] : NO_FIELDS;
  const children = childrenOf(el);
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    const inner = child instanceof Element ? once(readFieldsIn, child) : NO_FIELDS;
    if (!inner.length) continue;
    if (fields === NO_FIELDS) fields = [];
    for (const field of inner) fields.push(field);
  }
  return fields;
}

/**
 * @param {Element} field
 * @returns {string}
 */
export function fieldLine(field) {
  const label = field.getAttribute('name') || nameOf(field);
  const checked = checkedOf(field);
  if (!isField(field)) return `${label}=${checked ? 'checked' : 'unchecked'}`;
  if (checked !== undefined) return `${label}=${checked ? `checked ${field.value}` : 'unchecked'}`;
  if (field.type === 'password' || field.type === 'hidden') return `${label}=${digest(field.value)}`;
  const sent = isTag(field, 'select') ? ` ${digest(field.value)}` : '';
  return `${label}=${fold(valueOf(field))}${sent}`;
}

/**
 * @param {Element} el
 * @returns {Element[]} The fields of its subject, and those that it would submit.
 */
export function fieldsAround(el) {
  const subject = subjectOf(el);
  const fields = subject ? once(readFieldsIn, subject) : [];
  // A form that only wraps a button is not its subject, yet says what it does.
  const form = isSubmitter(el) ? el.form : null;
  if (!form || form === subject || (subject && (form.contains(subject) || subject.contains(form)))) return fields;
  return [...fields, ...once(readFieldsIn, form)];
}

/**
 * @param {Element[]} fields
 * @returns {string}
 */
export function fieldLines(fields) {
  return fields.map((field) => once(fieldLine, field)).join('\n');
}

/**
 * @param {Element} subject
 * @returns {string} The lines of its fields, which many controls share.
 */
export function readSubjectLines(subject) {
  return fieldLines(once(readFieldsIn, subject));
}

/**
 * @param {Element} el
 * @returns {HTMLFormElement | null} The form that activating it would submit.
 */
export function formSubmittedBy(el) {
  if (isSubmitter(el)) return el.form;
  return isTag(el, 'input') && isEditable(el) ? el.form : null;
}

/**
 * @param {Element} el
 * @returns {Element | null} The link that it is, or is in.
 */
function readLink(el) {
  if (el.localName === 'a' && el.hasAttribute('href')) return el;
  const parent = parentOf(el);
  return parent && once(readLink, parent);
}

/**
 * @param {Element} el
 * @returns {string}
 */
export function fieldsOf(el) {
  const fields = once(fieldsAround, el);
  if (!fields.length) return '';
  const subject = subjectOf(el);
  return subject && fields === once(readFieldsIn, subject) ? once(readSubjectLines, subject) : fieldLines(fields);
}

/**
 * @param {Element} el
 * @returns {Identity}
 */
export function identityOf(el) {
  return { ...markedIdentity(el), fields: fieldsOf(el) };
}

/**
 * @param {Element} el
 * @returns {Identity} The part that its markup decides, which is all but the fields.
 */
export function markedIdentity(el) {
  /** @type {Identity} */
  const identity = {
    tag: el.localName,
    role: roleOf(el),
    name: nameOf(el),
    text: isEditable(el) ? '' : textOf(el) || foldedLabel(el),
    aria_label: fold(el.ariaLabel),
    subject: subjectText(el),
    fields: '',
  };
  if (isTag(el, 'input') || isTag(el, 'button')) identity.type = el.type;
  const link = once(readLink, el);
  if (link) identity.href = isTag(link, 'a') ? link.href : (link.getAttribute('href') ?? '');
  const form = formSubmittedBy(el);
  if (form) {
    const own = isSubmitter(el) ? el : null;
    // An empty action is the page's own address, whose fragment is never sent.
    identity.form_action = (own?.hasAttribute('formaction') ? own.formAction : formProperty(form, 'action')).split('#')[0];
    identity.form_method = (own?.formMethod || formProperty(form, 'method')).toUpperCase();
  }
  return identity;
}

/**
 * @param {Element} el
 * @returns {Record<string, unknown>} What is said of it besides its identity and box.
 */
export function stateOf(el) {
  return { ...markedState(el), value: valueOf(el), checked: checkedOf(el), focused: el === focusedElement() || undefined };
}

/**
 * @param {Element} el
 * @returns {Record<string, unknown>} The part that its markup decides.
 */
export function markedState(el) {
  const name = nameOf(el);
  const editable = isEditable(el);
  const hints = [referredText(el, 'aria-describedby'), el.ariaDescription, el.getAttribute('placeholder'), el.getAttribute('title')];
  const expanded = el.localName === 'summary' ? String(el.parentElement?.hasAttribute('open')) : el.ariaExpanded;
  return {
    description: (hints.some(Boolean) && hints.map(fold).filter((hint) => hint && hint !== name).join(' ')) || undefined,
    options: isTag(el, 'select') ? [...el.options].filter((option) => !option.hidden).map((option) => fold(option.label)) : undefined,
    expanded: expanded === null ? undefined : expanded === 'true',
    selected: el.ariaSelected === 'true' || undefined,
    editable: editable || undefined,
    disabled: el.matches(':disabled') || el.closest('[aria-disabled=true]') !== null || undefined,
    read_only: (editable && el.hasAttribute('readonly')) || el.ariaReadOnly === 'true' || undefined,
    required: el.hasAttribute('required') || el.ariaRequired === 'true' || undefined,
    in_dialog: dialogOf(el) !== null || undefined,
  };
}

/**
 * @param {HTMLFormElement} form
 * @returns {Element | undefined} The button that Enter presses.
 */
export function defaultButton(form) {
  return [...formProperty(form, 'elements')].find(isSubmitter);
}

/**
 * @param {Element} el A submit button, or a field in which Enter is pressed.
 * @returns {string[]} The empty required fields that would stop its form.
 */
export function missingFields(el) {
  const form = formSubmittedBy(el);
  // A button with a listener of its own may do something else than submit.
  if (!form || formProperty(form, 'noValidate') || el.hasAttribute('formnovalidate') || hasListener(el)) return [];
  const empty = [...formProperty(form, 'elements')].filter(isField).filter((field) => field.willValidate && field.validity.valueMissing);
  return [...new Set(empty.map((field) => (field.type === 'radio' ? field.name : nameOf(field) || field.name)))];
}
