// The file manager's page. Every view is fetched as JSON and drawn afresh, and
// so is the current one after each write.

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {string} name
 * @property {boolean} folder
 * @property {string} content
 * @property {string} date
 * @property {number} size
 * @property {string} location
 * @property {string} tag
 * @property {boolean} trashed
 * @property {boolean} public
 * @property {Record<string, string>} shares
 * @property {{author: string, text: string}[]} comments
 */
/** @typedef {{trail: Item[], items: Item[], folders: Item[]}} Listing */
/** @typedef {Node | string | false} Child False is left out. */

/** @type {Record<string, string>} */
const TITLES = { '/shared': 'Shared', '/trash': 'Trash', '/search': 'Search results' };

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Builds an element. Strings become text nodes, so no name is read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== false));
  return element;
}

/** @param {string} name */
const icon = (name) => /** @type {HTMLTemplateElement} */ (byId(`icon-${name}`)).content.cloneNode(true);

/** @type {(style: string, act: () => unknown, ...label: Child[]) => HTMLElement} */
function button(style, act, ...label) {
  const element = h('button', { type: 'button', class: style }, ...label);
  element.addEventListener('click', act);
  return element;
}

/** @type {(submit: (fields: FormData) => unknown, ...children: Child[]) => HTMLElement} */
function form(submit, ...children) {
  const element = h('form', { class: 'stack' }, ...children);
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    submit(new FormData(element));
  });
  return element;
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
const field = (label, control) => h('label', {}, label, control);

/** @type {(method: string, path: string, body?: object) => Promise<Response>} */
async function request(method, path, body) {
  const payload = body instanceof FormData ? { body } : body && { body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  const response = await fetch(`/api${path}`, { method, ...payload });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `Something went wrong (error ${response.status}). Please try again.`);
}

/** @type {(text: string, style?: string) => void} */
function say(text, style = 'notice') {
  Object.assign(byId('message'), { textContent: text, className: style, hidden: !text });
}

/** @param {unknown} error */
function complain(error) {
  const text = error instanceof Error ? error.message : String(error);
  const alert = document.querySelector('dialog [role=alert]');
  if (alert) Object.assign(alert, { textContent: text, hidden: false });
  else say(text, 'problem');
}

/**
 * Waits for a write. If it fails, the form stays as it was, for another try.
 * @type {(pending: Promise<unknown>, notice: string) => Promise<void>}
 */
async function write(pending, notice) {
  try {
    await pending;
  } catch (error) {
    complain(error);
    return;
  }
  document.querySelector('dialog')?.remove();
  say(notice);
  await render();
}

/** @type {(title: string, verb: string, submit: (fields: FormData) => unknown, fields: Child[], ...more: Child[]) => void} */
function ask(title, verb, submit, fields, ...more) {
  const buttons = h('div', { class: 'row end' }, h('button', { type: 'button', 'data-closes': '' }, 'Close'), h('button', { class: 'primary' }, verb));
  const alert = h('p', { class: 'problem', role: 'alert', hidden: '' });
  const dialog = h('dialog', { 'aria-label': title }, form(submit, h('h2', {}, title), alert, ...fields, buttons), ...more);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {Item[]} items */
const describe = (items) => (items.length === 1 ? items[0].name : `${items.length} items`);

/** @param {Item} parent */
function newFolder(parent) {
  ask(`New folder in ${parent.name}`, 'Create', (fields) => {
    write(request('POST', '/folders', { parent: parent.id, name: fields.get('name') }), 'The folder was created.');
  }, [field('Folder name', h('input', { name: 'name', required: '' }))]);
}

/** @param {Item} parent */
function upload(parent) {
  /** @type {(label: string, attributes: Record<string, string>) => HTMLElement} */
  const choice = (label, attributes) => h('label', { class: 'choice' }, h('input', { type: 'radio', name: 'existing', ...attributes }), label);
  ask(`Upload to ${parent.name}`, 'Start upload', (fields) => write(request('POST', '/uploads', fields), 'The upload is complete.'), [
    h('input', { type: 'hidden', name: 'parent', value: parent.id }),
    field('File', h('input', { type: 'file', name: 'file', required: '' })),
    h('fieldset', {}, h('legend', {}, 'If the name is taken'), choice('Replace the old file', { value: 'replace', checked: '' }), choice('Keep both', { value: 'keep' })),
  ]);
}

/** @param {Item} item */
function rename(item) {
  ask(`Rename ${item.name}`, 'Save', (fields) => {
    write(request('PATCH', `/items/${item.id}`, { name: fields.get('name') }), `${item.name} was renamed.`);
  }, [field('New name', h('input', { name: 'name', value: item.name, required: '' }))]);
}

/** @type {(items: Item[], folders: Item[]) => void} */
function move(items, folders) {
  /** @param {Item} folder */
  const path = (folder) => [...folder.location.split(' / ').slice(1), folder.name].join(' / ');
  const options = folders.toSorted((a, b) => path(a).localeCompare(path(b), 'en')).map((folder) => h('option', { value: folder.id }, path(folder)));
  ask(`Move ${describe(items)}`, 'Move here', (fields) => {
    write(Promise.all(items.map((item) => request('POST', `/items/${item.id}/move`, { to: fields.get('to') }))), `Moved ${describe(items)}.`);
  }, [field('Destination', h('select', { name: 'to', required: '' }, h('option', { value: '' }, 'Choose a folder'), ...options))]);
}

/** @param {Item[]} items */
function discard(items) {
  write(Promise.all(items.map((item) => request('POST', `/items/${item.id}/trash`))), `Moved ${describe(items)} to the trash.`);
}

/** @param {Item} item */
function share(item) {
  const path = `/items/${item.id}`;
  const people = Object.entries(item.shares).map(([email, role]) => h('li', { class: 'row' },
    h('span', { class: 'grow' }, email), ' ', h('small', {}, role),
    button('small danger', () => write(request('DELETE', `${path}/shares/${encodeURIComponent(email)}`), `${email} no longer has access.`), 'Remove')));
  const toggle = () => write(request('PUT', `${path}/link`, { public: !item.public }), `${item.name} is now ${item.public ? 'private' : 'public'}.`);
  const link = h('li', { class: 'row' },
    h('span', { class: 'grow muted' }, item.public ? 'Anyone with the link can open it.' : 'Only invited people can open it.'),
    button('small', toggle, item.public ? 'Make private' : 'Make public'));
  ask(`Share ${item.name}`, 'Send invite', (fields) => {
    write(request('POST', `${path}/shares`, Object.fromEntries(fields)), `${item.name} was shared with ${fields.get('email')}.`);
  }, [
    field('Email', h('input', { type: 'email', name: 'email', required: '' })),
    field('Role', h('select', { name: 'role' }, ...['Editor', 'Commenter', 'Viewer'].map((role) => h('option', {}, role)))),
  ], h('ul', { class: 'divided', 'aria-label': 'Who has access' }, ...people, link));
}

/** @type {(item: Item, folders: Item[], style: string) => HTMLElement[]} */
function actions(item, folders, style) {
  if (item.trashed) {
    const erase = () => confirm(`Delete ${item.name} for good?`) && write(request('DELETE', `/items/${item.id}`), `${item.name} was deleted for good.`);
    return [
      button(style, () => write(request('POST', `/items/${item.id}/restore`), `${item.name} is back in ${item.location}.`), 'Restore'),
      button(`${style} danger`, erase, 'Delete forever'),
    ];
  }
  return [
    button(style, () => share(item), 'Share'),
    button(style, () => rename(item), 'Rename'),
    button(style, () => move([item], folders), 'Move'),
    button(`${style} danger`, () => discard([item]), 'Delete'),
  ];
}

/** @param {Item} item */
function badges(item) {
  const shared = item.public ? 'Public' : Object.keys(item.shares).length > 0 && 'Shared';
  return [item.tag !== '' && h('span', { class: 'badge tag' }, item.tag), shared && h('span', { class: 'badge' }, shared)];
}

/** @param {Listing} listing */
function table({ trail, items, folders }) {
  if (items.length === 0) return [h('p', { class: 'panel muted' }, 'Nothing here.')];
  const boxes = items.map((item) => h('input', { type: 'checkbox', 'aria-label': 'Select item', value: item.id }));
  const rows = items.map((item, n) => h('tr', {},
    h('td', {}, !item.trashed && boxes[n]),
    h('td', {}, h('div', { class: 'row' }, icon(item.folder ? 'folder' : 'file'), h('a', { href: `/items/${item.id}` }, item.name), ...badges(item))),
    h('td', { class: 'muted' }, trail.length ? item.date : item.location),
    h('td', { class: 'muted number' }, item.folder ? '–' : `${item.size} B`),
    h('td', { class: 'number' }, ...actions(item, folders, 'small'))));
  const head = h('tr', {}, h('th'), h('th', {}, 'Name'), h('th', {}, trail.length ? 'Modified' : 'Location'), h('th', { class: 'number' }, 'Size'), h('th'));
  /** @param {(selected: Item[]) => void} act */
  const withSelected = (act) => () => {
    const selected = items.filter((_, n) => boxes[n].checked);
    if (selected.length) act(selected);
    else say('Select at least one item first.', 'problem');
  };
  return [
    h('table', {}, h('thead', {}, head), h('tbody', {}, ...rows)),
    !items[0].trashed && h('div', { class: 'row' },
      button('', withSelected((selected) => move(selected, folders)), 'Move selected'),
      button('danger', withSelected(discard), 'Delete selected')),
  ];
}

/** @param {Item} file */
function preview(file) {
  const comments = file.comments.map(({ author, text }) => h('li', { class: 'comment' }, h('b', {}, author), h('p', { class: 'prose' }, text)));
  const post = form((fields) => write(request('POST', `/items/${file.id}/comments`, Object.fromEntries(fields)), 'Your comment was added.'),
    field('Comment', h('textarea', { name: 'text', rows: '2', required: '' })), h('button', {}, 'Add comment'));
  return h('div', { class: 'columns' },
    h('article', { class: 'panel paper prose' }, file.content),
    h('section', { class: 'panel' }, h('h2', {}, 'Comments'), h('ul', { class: 'divided' }, ...comments), post));
}

/** @type {(open: Item | undefined, folders: Item[]) => Child[]} */
function toolbar(open, folders) {
  if (!open) {
    const empty = () => confirm('Delete everything in the trash for good?') && write(request('DELETE', '/trash'), 'The trash was emptied.');
    return [location.pathname === '/trash' && button('danger', empty, 'Empty trash')];
  }
  if (open.folder) return [button('', () => newFolder(open), icon('plus'), 'New folder'), button('primary', () => upload(open), icon('upload'), 'Upload')];
  return [h('a', { class: 'button', href: `/download/${open.id}`, download: '' }, icon('download'), 'Download'), ...actions(open, folders, '')];
}

/** @param {Listing} listing */
function draw(listing) {
  const open = listing.trail.at(-1);
  const title = open?.name ?? TITLES[location.pathname];
  const crumbs = listing.trail.slice(0, -1).map((folder) => h('a', { href: `/items/${folder.id}` }, folder.name));
  const heading = h('div', { class: 'row' },
    h('div', { class: 'row grow trail' }, ...crumbs, h('h1', {}, title), ...(open ? badges(open) : [])), ...toolbar(open, listing.folders));
  const body = open && !open.folder ? [preview(open)] : table(listing);
  byId('view').replaceChildren(heading, ...body.filter((part) => part !== false));
  document.title = `${title} · Cirrus`;
  for (const link of document.querySelectorAll('aside nav a')) {
    link.ariaCurrent = link.getAttribute('href') === (open ? '/' : location.pathname) ? 'page' : null;
  }
}

let renders = 0;

async function render() {
  const turn = ++renders;
  try {
    const response = await request('GET', location.pathname === '/' ? '/items/root' : location.pathname + location.search);
    const listing = await response.json();
    // A slow answer must not replace the view that was asked for after it.
    if (turn === renders) draw(listing);
  } catch (error) {
    complain(error);
  }
}

function arrive() {
  document.querySelector('dialog')?.remove();
  say('');
  render();
}

/** @param {string} address */
function go(address) {
  history.pushState(null, '', address);
  arrive();
}

document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  const ours = link?.origin === location.origin && /^\/(items\/\w+|shared|trash)?$/.test(link.pathname);
  if (!ours || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(link.href);
});
byId('search').addEventListener('submit', (event) => {
  event.preventDefault();
  go(`/search?q=${encodeURIComponent(String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get('q')))}`);
});
addEventListener('popstate', arrive);
render();
