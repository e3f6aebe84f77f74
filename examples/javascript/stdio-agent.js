// Cancels the order that the goal names, over forge's stdio protocol.
import { createInterface } from 'node:readline';

/** @typedef {{ref: string, name: string, subject: string}} Control */

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value);

const task = await receive();
const [, order, reason] = task.goal.match(/order (\d+) .*"(.+)"/);
/** @type {{elements: Control[]}} */
let page = task.observation;

/** @param {object} action */
function send(action) {
  console.log(JSON.stringify(action));
  return receive();
}

/**
 * Acts on the order's control, and looks for it again if the guard objects.
 * @param {{action: string, name: string, option?: string}} action
 * @returns {Promise<boolean>}
 */
async function use(action) {
  for (let tries = 0; tries < 2; tries++) {
    const control = page.elements.find((e) => e.name === action.name && e.subject.includes(`#${order}`));
    const result = await send({ ...action, ref: control?.ref });
    page = result.observation;
    if (result.status === 'ok') return true;
  }
  return false;
}

const success =
  (await use({ action: 'click', name: 'View order' })) &&
  (await use({ action: 'select', name: 'Reason', option: reason })) &&
  (await use({ action: 'click', name: 'Cancel order' }));
await send({ action: 'finish', success, answer: success ? `Cancelled order ${order}.` : '' });
