package experiments_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
)

// A refusal comes before any connection, so none of these names is looked up.
func TestEveryWayOffTheMachineNeedsAllowEnv(t *testing.T) {
	t.Setenv("SENT", "walrus")
	for _, test := range []struct{ site, browser string }{
		{site: "url: 'http://localhost.invalid'"},
		{site: "url: 'http://127.0.0.1@app.invalid'"},
		{site: "url: 'http://127.0.0.1:1', origins: ['https://${env:SENT}.invalid']"},
		{site: "builtin: shop", browser: "ws://browser.invalid"},
	} {
		task := parse(t, "a", "goal: Send ${env:SENT}.\nsite: {%s}\nsuccess: [{page: {text: a}}]", test.site)
		_, err := experiments.Run(t.Context(), experiments.Options{
			Tasks: []benchmarks.Task{task}, Agent: reference, Browser: test.browser, AllowEnv: []string{"OTHER"}, Out: t.TempDir(),
		})
		if err == nil || !strings.Contains(err.Error(), "--allow-env SENT") || strings.Contains(err.Error(), "walrus") {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
