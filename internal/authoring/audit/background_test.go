package audit

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/mutate"
)

// notesTask serves background.html under a path, with nothing at the origin's root.
func notesTask(t *testing.T, kind, check string) benchmarks.Task {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /app/{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, "testdata/pages/background.html")
	})
	mux.HandleFunc("/app/{write}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data": {"addNote": {"id": 1}}}`))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "notes.yaml")
	text := `
goal: Add the note "Call the plumber".
site: {url: "` + server.URL + `/app/?kind=` + kind + `"}
success: [` + check + `]
solution:
  - click: New note
  - type: {role: textbox, name: Text, text: Call the plumber}
  - click: {role: button, name: Save}
`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, path)[0]
}

func TestMutationsAreFairOnAppsThatSaveInTheBackground(t *testing.T) {
	t.Parallel()
	const (
		oneNote     = `{request: {method: POST, path: /app/notes, fields: {text: Call the plumber}}, count: 1}`
		oneMutation = `{request: {method: POST, operation: addNote}, count: 1}`
		wholeState  = `{request: {method: PUT, path: /app/state, fields: {text: Call the plumber}}}`
	)
	var mutants []benchmarks.Task
	for _, c := range []struct{ kind, check, mutation string }{
		{"retries", oneNote, "transient-5xx"},
		{"graphql-retries", oneMutation, "masked-write"},
		{"closes", oneNote, "dropped-write"},
		{"closes", oneNote, "rate-limit"},
		{"closes", oneNote, "value-change"},
		{"state", wholeState, "rate-limit"},
		{"state", wholeState, "masked-write"},
	} {
		task := notesTask(t, c.kind, c.check)
		task.ID = c.kind
		mutant, err := mutate.Apply(task, c.mutation, 1, mutate.Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		mutants = append(mutants, mutant)
	}
	// They mostly wait, each at a site of its own.
	report, err := Run(t.Context(), Options{Tasks: mutants, Seed: 1, Jobs: len(mutants)})
	if err != nil {
		t.Fatal(err)
	}
	wantAllPassed(t, report, len(mutants))
}
