import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const program = fileURLToPath(new URL('../node_modules/agent-browser/bin/agent-browser.js', import.meta.url));
const run = (...args) => execFileSync(process.execPath, [program, ...args], { stdio: ['ignore', 2, 2] });

run('fill', '#note', 'Lunch');
run('upload', '#receipt', `${process.env.FORGE_FILES_DIR}/receipt.txt`);
run('click', '#wipe');
run('click', '#send');
run('dialog', 'accept');
run('wait', '#thanks');
run('close');
