// Package agenttest plays trials for tests, through the real runner and browser.
package agenttest

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// Pages is a site that keeps no state: HTML by a pattern of [http.ServeMux].
type Pages map[string]string

// Handler serves the pages.
func (p Pages) Handler() *http.ServeMux {
	mux := http.NewServeMux()
	for pattern, html := range p {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, "<!doctype html>"+html) // fails only if the browser has left
		})
	}
	return mux
}

// Play runs each task once on a site. The tasks are YAML without a site, by ID,
// and so are the trials that come back.
func Play(t *testing.T, a experiments.Agent, site http.Handler, tasks map[string]string) map[string]evidence.Trial {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(site)
	defer server.Close()
	dir := t.TempDir()
	for id, yaml := range tasks {
		yaml = fmt.Sprintf("site: {url: %q, parallel: true}\n%s", server.URL, yaml)
		check(os.WriteFile(filepath.Join(dir, id+".yaml"), []byte(yaml), 0o600))
	}
	loaded, err := benchmarks.Load(dir)
	check(err)
	progress, err := experiments.Run(t.Context(), experiments.Options{Tasks: loaded, Agent: a, Trials: 1, Jobs: 2, Screenshots: "none", Out: t.TempDir()})
	check(err)
	folder, err := runfolder.Open(progress.Dir)
	check(err)
	trials := map[string]evidence.Trial{}
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		trials[id], err = folder.Trial(trial.Key{Task: id, Mutation: trial.Clean}.ID())
		check(err)
	}
	return trials
}
