// The frame around the views, and the choice among them.

/** @import {Child} from './dom.js' */
import { fill, h, visible } from './dom.js';
import { metricsView } from './metrics.js';
import { whole } from './format.js';
import { helpDialog, pressed } from './keys.js';
import { listed, listView } from './list.js';
import { mainRun, shown } from './model.js';
import { overviewView } from './overview.js';
import { pairView } from './pair.js';
import { badge, chooser, quiet } from './parts.js';
import { changeEntry, currentSpot, keepSpots, refocus, scrollBack } from './place.js';
import { route, runNamed } from './route.js';
import { trialView, unreadable } from './trial.js';

const frameParts = { tabs: document.createElement('nav'), progress: document.createElement('div'), main: document.createElement('main') };

/** Counts the drawings begun, so that a slow one cannot replace a later one. */
let drawings = 0;

/** @returns {Promise<Child[]>} */
async function currentView() {
  const place = route();
  if (!place.has('trial')) return place.get('view') === 'trials' ? listView() : place.get('view') === 'metrics' ? metricsView() : overviewView();
  const [own, other] = [['trial', 'run'], ['with', 'with-run']].map(([trial, side]) => {
    const run = runNamed(place.get(side));
    const row = run.rows.find(({ id }) => id === place.get(trial));
    return row && { run, row };
  });
  if (!own || (place.has('with') && !other)) return [h('h1', {}, 'No such trial'), quiet(`This report has no trial “${place.get(own ? 'with' : 'trial')}”.`)];
  return (other ? pairView(own, other) : trialView(own.run, own.row)).catch((error) => unreadable(own.run, own.row, error));
}

function drawTabs() {
  const current = route().has('trial') ? 'trials' : (route().get('view') ?? 'overview');
  const tabs = [['overview', 'Overview', '#view=overview'], ['trials', 'Trials', route().has('trial') ? `#${listed.filters}` : '#view=trials'], ['metrics', 'Metrics', '#view=metrics']];
  fill(frameParts.tabs, tabs.map(([view, name, href], i) => h('a', { href, id: `tab-${view}`, 'data-key': i + 1, 'aria-current': view === current && 'page' }, name)));
}

/** @param {boolean} moved Whether the reader went somewhere, as opposed to the data changing. */
async function drawPage(moved) {
  const drawing = ++drawings;
  const { main } = frameParts;
  const view = await currentView();
  if (drawing !== drawings) return;
  const before = currentSpot();
  const first = main.dataset.place === undefined;
  const spot = moved || first ? changeEntry(before) : before;
  drawTabs();
  fill(main, ...view);
  document.title = visible(`${main.querySelector('h1')?.textContent} · forge`);
  main.dataset.place = location.hash;
  if (spot) scrollBack(spot);
  else scrollTo(0, 0);
  // In a new view only a control with an id, such as a tab or a menu, keeps the focus.
  const kept = spot ? refocus(spot) : Boolean(before.focus?.id) && refocus(before);
  if (moved && !kept) main.focus({ preventScroll: true });
  dispatchEvent(new Event('drawn'));
}

/** @param {string} [problem] */
function drawProgress(problem) {
  const open = shown.report.runs.filter((run) => !run.seal && !run.faults);
  const [done, planned] = open.reduce(([a, b], run) => [a + run.rows.length, b + run.planned], [0, 0]);
  fill(frameParts.progress, problem ? badge('warn', problem)
    : open.length > 0 && [h('progress', { value: done, max: planned, 'aria-label': 'Trials finished' }), `Live: ${whole(done)} of ${whole(planned)}`]);
}

/** Asks forge view for news. A trial on show, or an open menu, is left alone. */
async function follow() {
  const began = performance.now();
  try {
    const query = new URLSearchParams({ show: new URLSearchParams(location.search).get('show') ?? '', since: shown.report.stamp ?? '' });
    const response = await fetch(`data.json?${query}`);
    const choosing = CSS.supports('selector(:open)') && document.querySelector('select:open');
    if (response.status === 200 && !choosing) {
      shown.report = await response.json();
      if (!route().has('trial') || !frameParts.main.querySelector('.filmstrip')) await drawPage(false);
    }
    drawProgress(response.ok ? undefined : await response.text());
  } catch {
    drawProgress('forge view has stopped');
  }
  // A large run is asked less often, so that watching it does not slow it down.
  setTimeout(follow, Math.max(1000, 10 * (performance.now() - began)));
}

function themeButton() {
  const root = document.documentElement;
  /** @param {(storage: Storage) => void} use */
  const stored = (use) => {
    try {
      use(localStorage);
    } catch {
      // A sandboxed page has no storage, and then the choice lasts until it is closed.
    }
  };
  stored((storage) => root.setAttribute('data-theme', storage.getItem('forge-theme') ?? ''));
  const toggle = () => {
    const theme = (root.dataset.theme || (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : '')) === 'dark' ? 'light' : 'dark';
    root.dataset.theme = theme;
    stored((storage) => storage.setItem('forge-theme', theme));
  };
  return h('button', { type: 'button', 'data-key': 't', 'aria-label': 'Switch between light and dark', title: 'Light or dark', onclick: toggle }, '◐');
}

export function start() {
  const { tabs, progress, main } = frameParts;
  const { links = [], stamp } = shown.report;
  const help = helpDialog();
  tabs.setAttribute('aria-label', 'Views');
  progress.className = 'progress';
  main.tabIndex = -1;
  document.getElementById('inert')?.replaceWith(
    h('header', {}, h('div', 'top', h('span', { class: 'brand', title: `forge ${mainRun().forge}` }, 'forge'), tabs, progress,
      links.length > 1 && chooser('Show', 'show', links.map(({ href, name }) => [href, name]), links.find((link) => link.current)?.href ?? '', (href) => location.assign(href)),
      themeButton(), h('button', { type: 'button', class: 'keys', 'data-key': '?', 'aria-label': 'Keys', title: 'Keys', onclick: () => help.showModal() }, '?'))),
    main, help);
  keepSpots();
  addEventListener('hashchange', () => drawPage(true));
  addEventListener('keydown', pressed);
  drawPage(false);
  if (stamp) {
    drawProgress();
    follow();
  }
}
