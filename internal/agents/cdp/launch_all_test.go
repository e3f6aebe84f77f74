//go:build all

package cdp_test

import (
	"testing"

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/trial"
)

// headedLaunches saves once in each kind of browser that Playwright launches with a window.
const headedLaunches = `
const { chromium } = require('../../../examples/javascript/node_modules/playwright');
const save = async (browser) => {
	const page = await browser.newPage();
	await page.goto(process.env.FORGE_START_URL);
	await Promise.all([page.waitForResponse('**/save'), page.click('#quick')]);
	await browser.close();
};
(async () => {
	await save(await chromium.launch({ headless: false }));
	await save(await chromium.launchPersistentContext(process.env.TMPDIR + '/profile', { headless: false }));
})();`

func TestAllPlaywrightLaunchesWithAWindow(t *testing.T) {
	t.Parallel()
	const task = "goal: Save.\nlimits: {time: 5m}\nsuccess: [{request: {method: POST, path: /save}, count: 2}]\n"
	client := running(t, "node", "-e", headedLaunches)
	played := agenttest.Play(t, client, pages.Handler(), map[string]string{"save": task})["save"]
	if played.Result.Status != trial.Passed {
		t.Errorf("%s: %v %s", played.Result.Status, played.Result.Error, played.Record.Report.Message)
	}
}
