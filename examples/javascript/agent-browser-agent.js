// Cancels the order that the goal names with the agent-browser commands that a coding
// agent would run. They find the trial's browser by themselves.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { FORGE_GOAL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

const program = fileURLToPath(new URL('node_modules/agent-browser/bin/agent-browser.js', import.meta.url));

/** @param {string[]} args */
const run = (...args) => execFileSync(process.execPath, [program, ...args], { encoding: 'utf8' });

/** @param {string} pattern Ends in the element's line of the page's snapshot. */
const ref = (pattern) => '@' + run('snapshot').match(new RegExp(`${pattern}[^\\n]*?ref=(\\w+)`, 's'))?.[1];

run('click', ref(`#${order}.*?link "View order"`));
run('wait', 'select');
run('select', ref('combobox "Reason"'), reason);
run('click', ref('button "Cancel order"'));
run('close');

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
