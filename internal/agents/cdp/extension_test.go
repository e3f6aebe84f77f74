package cdp_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// loadUnsupported loads an extension that forge refuses.
func loadUnsupported(b *rod.Browser) error {
	must(os.WriteFile(filepath.Join(os.TempDir(), "manifest.json"), []byte(`{"permissions": ["proxy"]}`), 0o600))
	_, err := b.Call(b.GetContext(), "", "Extensions.loadUnpacked", map[string]string{"path": os.TempDir()})
	return err
}

var unsupported = map[string]scenario{
	// Were that so in every trial, they would be lab errors.
	"stopped-by-a-refusal": {
		play:   func(b *rod.Browser, _ *rod.Page) { must(loadUnsupported(b)) },
		failed: true, check: ends(trial.AgentFailed, agent.NotAttached, `could not go on: forge cannot load the extension`),
	},
	"going-on-after-a-refusal": {
		play: func(b *rod.Browser, p *rod.Page) {
			_ = loadUnsupported(b)
			p.MustElement("#quick").MustClick()
		},
		steps: []string{"click Quick save"}, writes: saved,
	},
}

func TestAClientThatForgeStopsHasNotCrashed(t *testing.T) {
	t.Parallel()
	playAll(t, "", unsupported)
}
