package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/agents/agenttest"
)

func TestRecordingOnGraphQLChecksTheMutationAlone(t *testing.T) {
	t.Parallel()
	mux := agenttest.Pages{"GET /{$}": `<label>Title <input id="title"></label><button>Rename</button><p id="said"></p>
		<script>
		document.querySelector('button').onclick = async () => {
			const body = JSON.stringify([
				{query: 'mutation Save($t: String) { done: renameNote(id: 7, title: $t) }', variables: {t: title.value}},
				{query: 'query Notes { notes { title } }'},
			]);
			await fetch('/graphql', {method: 'POST', body});
			await fetch('/graphql', {method: 'POST', body: JSON.stringify([{query: '{ unread }'}])});
			said.textContent = 'Renamed';
		};
		</script>`}.Handler()
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `[{"data":{"done":true}},{"data":{"notes":[]}}]`)
	})
	app := httptest.NewServer(mux)
	defer app.Close()
	dir := t.TempDir()
	p := startRecording(t, dir, app.URL, "--no-audit", "--goal", "Rename the note to Plans.", "--out", "note.yaml")
	p.write("#title", "Plans")
	p.click("button")
	p.page.MustElementR("#said", "Renamed")
	said := p.finish("")
	tasks, err := benchmarks.Load(filepath.Join(dir, "note.yaml"))
	if err != nil {
		t.Fatal(err, said)
	}
	want := []benchmarks.Check{{Count: new(1), Request: &benchmarks.RequestRule{
		Method: "POST", Path: "/graphql", Operation: "renameNote",
		Fields: map[string]string{"/variables/id": "7", "/variables/t": "Plans", "/variables/title": "Plans"},
	}}}
	if diff := cmp.Diff(want, tasks[0].Success); diff != "" {
		t.Errorf("the checks (-want +got):\n%s", diff)
	}
}
