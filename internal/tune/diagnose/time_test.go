package diagnose_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestTimeThatIsNotTheAgentsIsNeverDiagnosedAsItsFault(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(2 * time.Second)
		}
		fmt.Fprint(w, "<!doctype html><p>At "+r.URL.Path)
	}))
	t.Cleanup(app.Close)
	task := fmt.Sprintf("goal: Go.\nsite: {url: %q}\nlimits: {time: 1s}\nsuccess: [{page: {text: At /end}}]", app.URL)
	const slow = `{"navigate": "/slow"}`

	run := evaluate(t, task, script(t, slow, `{"navigate": "/end"}`, finish))
	if status := run.Rows[0].Status; status != "passed" {
		t.Errorf("a right agent on a slow site: %s", status)
	}
	// An agent that stops early is diagnosed for that, and not for the time.
	expect(t, evaluate(t, task+"\nsolution: [navigate: /slow, navigate: /end]", script(t, slow, finish)), "premature-completion at 2")
}
