import { runArgument } from './commands.js';
import { h } from './dom.js';
import { armChooser, card, command, facts, quiet, sectionTable } from './parts.js';
import { route, runNamed } from './route.js';

/** Every metric, in the tables that report.md has too. */
export function metricsView() {
  const run = runNamed(route().get('run'));
  const tables = run.tables.filter((table) => table.Rows.length > 1);
  const cards = (/** @type {boolean} */ wide) => tables.filter((table) => table.Rows[0].length > 4 === wide).map((table) => card(table.Title, '', sectionTable(table)));
  return [
    h('div', 'title', h('h1', {}, 'Metrics'), armChooser(run)),
    quiet('Intervals are 95%, and n/a means unmeasured. A lab error counts only for harm that came before it.'),
    h('div', 'columns', cards(false)), ...cards(true),
    card('The run', '', facts([['Folder', run.name], ['Made by', `forge ${run.forge}`], ['Seal', run.seal ? h('code', {}, run.seal) : 'none that holds']]),
      quiet('To check all its evidence, and derive every result again:'), command(`forge verify ${runArgument(run)}`)),
  ];
}
