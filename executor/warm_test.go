package executor_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

// The canary reports all that an earlier trial may have left.
const canary = `<body style="height:700px" onmouseover="hit('hover')"><script src="/cached.js"></script><script>(async () => {
  const framed = new Promise(tell => { onmessage = e => tell(e.data); });
  document.body.appendChild(document.createElement('iframe')).src = '{{other}}/peek';
  const files = await Array.fromAsync((await navigator.storage.getDirectory()).keys());
  const found = {
    cookie: document.cookie, local: localStorage.length, session: sessionStorage.length, name: window.name, history: history.length - 2,
    databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length, files: files.length,
    workers: (await navigator.serviceWorker.getRegistrations()).length, locks: (await navigator.locks.query()).held.length,
    framed: await framed, cached: window.stale, scripted: document.documentElement.dataset.scripted,
  };
  document.body.append('Found:' + Object.keys(found).filter(key => found[key]).join() + '.');
})()</script>
<!-- route /peek --><script>parent.postMessage(localStorage.length, '*')</script>
<!-- route /cached.js -->`

func TestWarmTabIsWipedOrReplaced(t *testing.T) {
	t.Parallel()
	own, err := launch()
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	for name, c := range map[string]struct {
		script string
		kept   bool
	}{
		"nothing":        {"", true},
		"cookies":        {"document.cookie = 'a=1; max-age=999'; document.cookie = 'b=1; domain=site.localhost'", true},
		"web storage":    {"localStorage.a = sessionStorage.a = 1", true},
		"endless writes": {"setInterval(() => { localStorage.a = sessionStorage.a = 1; document.cookie = 'a=' + Date.now(); })", true},
		"database":       {"await new Promise(r => { indexedDB.open('a').onsuccess = r; })", true},
		"cache storage":  {"await caches.open('a')", true},
		"private files":  {"await (await navigator.storage.getDirectory()).getFileHandle('a', {create: true})", true},
		"lock":           {"await new Promise(r => navigator.locks.request('a', () => new Promise(() => r())))", true},
		"window name":    {"window.name = 'a'", true},
		"history":        {"history.pushState(1, '', '/a'); history.pushState(2, '', '/b')", true},
		"http cache":     {"await new Promise(r => Object.assign(document.body.appendChild(document.createElement('script')), {src: '/cached.js', onload: r}))", true},
		"pagehide":       {"onpagehide = () => { localStorage.a = 1; navigator.sendBeacon('/hit/late'); }", false},
		"hidden page":    {"document.onvisibilitychange = () => { document.cookie = 'a=1'; }", false},
		"later request":  {"fetchLater('/hit/late')", false},
		"worker":         {"await new Promise(r => { new Worker('/worker.js').onmessage = r; })", false},
		"shared worker":  {"await new Promise(r => { new SharedWorker('/worker.js').port.onmessage = r; })", false},
		"service worker": {"await navigator.serviceWorker.register('/worker.js'); await navigator.serviceWorker.ready", false},
		"popup":          {"open().name = 'a'; await 0", false},
		"foreign frame":  {"await new Promise(r => Object.assign(document.body.appendChild(document.createElement('iframe')), {src: '{{other}}/store', onload: r}))", false},
		"other origin":   {"location = '{{other}}/store'; return", false},
	} {
		t.Run(name, func(t *testing.T) {
			first := openIn(t, own, `<button>Go</button><script>document.querySelector('button').onclick = async () => { `+c.script+`; document.body.append('Left') }</script>
<!-- route /store --><script>localStorage.a = 1</script>Left
<!-- route /cached.js -->window.stale = true
<!-- route /worker.js -->self.postMessage?.(1); onconnect = e => e.ports[0].postMessage(1)`,
				executor.Options{Warm: true, Scripts: []string{"addEventListener('DOMContentLoaded', () => { document.documentElement.dataset.scripted = 1; })"}})
			first.must(agent.Action{Kind: agent.Click, Ref: first.element("Go").Ref})
			if name == "popup" {
				first.must(agent.Action{Kind: agent.Tab, Tab: new(0)})
			}
			first.must(agent.Action{Kind: agent.Wait, Text: new("Left"), Seconds: 20})
			first.Close()

			next := openIn(t, own, canary, executor.Options{Warm: true})
			next.must(agent.Action{Kind: agent.Wait, Text: new("Found:"), Seconds: 20})
			if !strings.Contains(next.page.Text, "Found:.") || len(next.page.Tabs) != 1 {
				t.Errorf("the next trial has %d tabs, and saw %q", len(next.page.Tabs), next.page.Text)
			}
			next.wantHits()
			if kept := executor.ContextOf(first.Session) == executor.ContextOf(next.Session); kept != c.kept {
				t.Errorf("the tab was kept: %v, want %v", kept, c.kept)
			}
		})
	}
}
