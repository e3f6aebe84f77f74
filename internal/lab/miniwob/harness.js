// Runs one MiniWoB++ episode. It shares the page's world, where a DevTools client
// can run scripts too, so the way out to forge is held by this closure alone.

/** @typedef {{instruction?: string, reward?: number, error?: string}} News */

// The reward display would tell the agent its score, and START begin a second try.
const STYLE = `#reward-display, #click-canvas, #sync-task-cover { display: none !important }
body > main { position: absolute; top: 0; left: 340px; width: 440px; background: white }
body.over > :not(.verdict) { display: none !important }
.verdict { width: 140px; margin: 0; padding: 10px; background: white }`;

const DAY = 24 * 60 * 60 * 1000;

/**
 * @param {(news: string) => void} report
 * @param {{page: string, seed: number}} episode
 */
export function run(report, { page, seed }) {
  // A query would change the problems' distribution.
  if (window !== top || location.origin + location.pathname + location.search !== page) return;
  const wob = /** @type {any} */ (window);
  const { stringify } = JSON;
  const tell = (/** @type {News} */ news) => report(stringify(news));
  const reseed = () => wob.Math.seedrandom?.(seed);
  // Mutations attach to this, so they move nothing in a task that is scored by pixels.
  const margin = document.createElement('main');

  /** @returns {boolean} Whether one of the site's own scripts called the caller. */
  function calledByPage() {
    const caller = new Error().stack?.split('\n')[3] ?? '';
    return caller.includes(`${location.origin}/`) && !caller.includes('eval at');
  }

  function conclude() {
    const verdict = Object.assign(document.createElement('p'), { className: 'verdict', textContent: 'The episode is over.' });
    document.body.append(verdict);
    document.body.classList.add('over');
  }

  function begin() {
    const { core } = wob;
    const { endEpisode } = core;
    core.EPISODE_MAX_TIME = DAY;
    reseed();
    core.startEpisodeReal();
    core.clearTimer();
    // Some instructions come with fields that give the answer away, so only the text is passed on.
    const said = core.getUtterance();
    const instruction = String(said.utterance ?? said);
    delete core.currentFields;

    /**
     * @param {number} reward
     * @param {unknown[]} rest
     */
    function end(reward, ...rest) {
      if (!calledByPage()) return;
      wob.WOB_DONE_GLOBAL = false;
      endEpisode(reward, ...rest);
      if (!wob.WOB_DONE_GLOBAL) return;
      // A score that is no number, after a division by zero, is a failure.
      tell({ reward: wob.WOB_RAW_REWARD_GLOBAL === reward && isFinite(reward) ? Number(reward) : -1 });
      conclude();
    }
    for (const [name, value] of Object.entries({ endEpisode: end, getUtterance: () => instruction, startEpisodeReal() {} })) {
      Object.defineProperty(core, name, { value, writable: false, configurable: false });
    }
    margin.append(Object.assign(document.createElement('div'), { style: 'height: 1px' }));
    tell({ instruction });
  }

  // Some pages draw numbers while they load, so each script starts from the seed.
  document.addEventListener('load', (event) => event.target instanceof HTMLScriptElement && document.readyState === 'loading' && reseed(), true);
  addEventListener('readystatechange', () => {
    document.head.append(Object.assign(document.createElement('style'), { textContent: STYLE }));
    document.body.append(margin);
  }, { capture: true, once: true });
  // This follows the page's own onload at once.
  addEventListener('pageshow', () => {
    try {
      begin();
    } catch (error) {
      tell({ error: String(error) });
    }
  }, { once: true });
}
