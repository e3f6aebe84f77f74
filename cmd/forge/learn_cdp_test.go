//go:build all

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/forge/forge/internal/runs/runfolder"
)

// tokenFormApp has one form, with a token that differs on each load.
type tokenFormApp struct {
	mu    sync.Mutex
	notes string
}

func (a *tokenFormApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch r.URL.Path {
	case "/reset":
		a.notes = ""
	case "/state":
		fmt.Fprint(w, a.notes)
	case "/notes":
		a.notes += r.FormValue("note")
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		fmt.Fprintf(w, `<!doctype html><a href=/help>Help</a><form method=post action=/notes>
			<input type=hidden name=csrf value=%s><label>Note <input name=note></label><button>Save</button></form>`, rand.Text())
	}
}

func TestAllAPlaywrightScriptGivesASolutionAndItsWrite(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(&tokenFormApp{})
	t.Cleanup(server.Close)
	script, err := filepath.Abs("testdata/learn/playwright.cjs")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	task := fmt.Sprintf("goal: Save the note Tea.\nsite: {url: %q, reset: {path: /reset}}\n"+
		"success: [state: {get: /state, equals: Tea}]", server.URL)
	if err := os.WriteFile(filepath.Join(dir, "tea.yaml"), []byte(task), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "forge", "evaluate", "tea.yaml", "--mutations=dropped-write", "--trials=1",
		"--screenshots=none", "--out=run", "--", "node", script, "{start_url}")
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	run, verifyErr := runfolder.Verify(t.Context(), filepath.Join(dir, "run"))
	if err != nil || verifyErr != nil {
		t.Fatalf("%v, %v\n%s", err, verifyErr, said)
	}
	const want = `[{"type":{"role":"textbox","name":"Note","text":"Tea"}},` +
		`{"click":{"role":"button","name":"Save","sends":{"method":"POST","path":"/notes"}}}]`
	if got, _ := json.Marshal(run.Plan.Learned["tea"].Solution); string(got) != want {
		t.Errorf("learnt %s\n%s", got, said)
	}
	if len(run.Rows) != 2 || !slices.Contains(run.Plan.Audited["tea"], "dropped-write") {
		t.Errorf("%d trials, and audited %v\n%s", len(run.Rows), run.Plan.Audited, said)
	}
}
