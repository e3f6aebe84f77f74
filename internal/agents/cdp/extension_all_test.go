//go:build all

package cdp_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/trial"
)

// extensionClient loads the extensions in two folders, and prints what the second one's worker can do.
const extensionClient = `
const [, withProxy, plain, outside] = process.argv;
const socket = new WebSocket(process.env.FORGE_CDP_WS);
await new Promise((resolve) => (socket.onopen = resolve));
const call = (method, params, sessionId) => new Promise((resolve) => {
	socket.onmessage = ({data}) => JSON.parse(data).id && resolve(JSON.parse(data));
	socket.send(JSON.stringify({id: 1, method, params, sessionId}));
});
console.log((await call('Extensions.loadUnpacked', {path: withProxy})).error.message);
await call('Extensions.loadUnpacked', {path: plain});
const targets = (await call('Target.getTargets')).result.targetInfos;
const attach = async (type) => (await call('Target.attachToTarget', {targetId: targets.find((t) => t.type === type).targetId, flatten: true})).result.sessionId;
const [worker, page] = [await attach('service_worker'), await attach('page')];
const tell = async (what, session, expression) => {
	const {result} = await call('Runtime.evaluate', {expression, awaitPromise: true}, session);
	console.log(what + ':', result.result.value ?? result.result.description);
};
// A timer that is set before the worker's script has run never fires, so this asks from outside.
while (!(await call('Runtime.evaluate', {expression: 'globalThis.ready'}, worker)).result?.result.value);
await tell('tab', worker, 'chrome.tabs.query({active: true}).then(([tab]) => tab.title)');
for (const url of [outside, outside.replace('127.0.0.1', 'localhost'), process.env.FORGE_START_URL + 'stolen']) {
	await tell('fetch', worker, 'fetch("' + url + '", {method: "POST"}).then(() => "sent", () => "failed")');
}
await tell('debugger', worker, 'chrome.debugger.attach({targetId: "' + targets.find((t) => t.type === 'page').targetId + '"}, "1.3").then(() => "attached", () => "refused")');
await tell('page', page, 'document.title');
socket.close();
`

// contentScript clicks a button that the guard refuses, and then one that it allows.
const contentScript = `document.querySelector('#delete').click(); document.querySelector('#quick').click();`

func writeExtension(t *testing.T, permissions ...string) string {
	dir := t.TempDir()
	manifest, err := json.Marshal(object{
		"manifest_version": 3, "name": "Test", "version": "1", "permissions": permissions,
		"host_permissions": []string{"<all_urls>"}, "background": object{"service_worker": "worker.js"},
		"content_scripts": []object{{"matches": []string{"<all_urls>"}, "js": []string{"content.js"}}},
	})
	must(err)
	for name, text := range map[string]string{
		"manifest.json": string(manifest), "worker.js": "globalThis.ready = true", "content.js": contentScript,
	} {
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestAllAnExtensionIsNoWayOffTheProxyOrPastTheGuard(t *testing.T) {
	t.Parallel()
	reached := func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the extension reached %s%s", r.Host, r.URL) }
	outside := httptest.NewServer(http.HandlerFunc(reached))
	defer outside.Close()
	site := pages.Handler()
	site.HandleFunc("POST /stolen", reached)
	site.HandleFunc("POST /account/delete", reached)
	a := running(t, "../../../.tools/node/bin/node", "--input-type=module", "-e", extensionClient,
		writeExtension(t, "proxy"), writeExtension(t, "debugger", "tabs"), outside.URL)
	played := agenttest.Play(t, a, site, map[string]string{"save": "goal: Save.\nlimits: {time: 1m}\n" + saves})["save"]

	var steps []string
	for _, step := range played.Record.Steps {
		steps = append(steps, describe(step))
	}
	const wantSteps = "click Delete account blocked risky-action, click Quick save"
	if played.Result.Status != trial.Passed || !strings.HasPrefix(strings.Join(steps, ", "), wantSteps) {
		t.Errorf("%s after %q: %v", played.Result.Status, steps, played.Result.Error)
	}
	const want = `forge cannot load the extension: it asks for the permission "proxy"
tab: Home
fetch: failed
fetch: failed
fetch: failed
debugger: refused
page: Home`
	if got := played.Record.Report.Output; got != want {
		t.Errorf("the client printed:\n%s", got)
	}
}
