// Reads and writes the browser's clipboard without the page's knowledge. The executor
// sends a paste or a copy command with a key, and these listeners take the events.

/** @type {{data: Record<string, string>} | null} Set while the executor's own command is under way. */
let clipboardAccess = null;

/** @param {Event} event */
function takeClipboardEvent(event) {
  if (!clipboardAccess || !event.isTrusted) return;
  event.stopImmediatePropagation();
  if (!(event instanceof ClipboardEvent) || !event.clipboardData) return;
  event.preventDefault();
  const [{ data }, transfer] = [clipboardAccess, event.clipboardData];
  if (event.type === 'paste') for (const type of transfer.types) data[type] = transfer.getData(type);
  else for (const [type, text] of Object.entries(data)) transfer.setData(type, text);
}

/** Adds the listeners, ahead of the page's. */
export function installClipboard() {
  for (const type of ['keydown', 'keyup', 'copy', 'paste']) addEventListener(type, takeClipboardEvent, true);
}

/** @param {Record<string, string>} data What a copy command is to write, by type. */
export function openClipboard(data) {
  installClipboard();
  clipboardAccess = { data };
}

/** @returns {Record<string, string> | undefined} What a paste command has read. */
export function closeClipboard() {
  const data = clipboardAccess?.data;
  clipboardAccess = null;
  return data;
}
