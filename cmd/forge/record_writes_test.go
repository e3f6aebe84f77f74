package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/agenttest"
)

func TestRecordingListsWhatTheAppSendsByItself(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(agenttest.Pages{
		"GET /{$}": `<button onclick="fetch('/star', {method: 'POST'})">Star</button><script>
			fetch('/auth/refresh', {method: 'POST'}); onpagehide = () => navigator.sendBeacon('/bye')</script>`,
		"POST /": `Done.`,
	}.Handler())
	defer app.Close()
	dir := t.TempDir()
	p := startRecording(t, dir, app.URL, "--out", "star.yaml")
	p.click("button")
	if said := p.finish("Star it."); !strings.Contains(said, "PASSED") || strings.Contains(said, "stray") {
		t.Errorf("forge said:\n%s", said)
	}
	const want = "writes:\n  - {method: POST, path: /auth/refresh}\n  - {method: POST, path: /bye}\n"
	if got, err := os.ReadFile(filepath.Join(dir, "star.yaml")); !strings.Contains(string(got), want) {
		t.Errorf("%v\n%s", err, got)
	}
}
