package diagnose_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

func replay(t *testing.T, run *diagnose.Run) diagnose.Replayed {
	t.Helper()
	l, err := lab.Open(t.Context(), lab.Config{})
	must(t, err)
	defer l.Close()
	again, err := run.Replay(t.Context(), l, run.Rows[0].Trial, 0)
	must(t, err)
	return again
}

// pointer clicks the middle of the last control, by its pixels.
type pointer struct{}

func (pointer) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	page, err := browser.Observe(ctx)
	if err == nil {
		box := page.Elements[len(page.Elements)-1].Box
		_, err = browser.Act(ctx, agent.Action{Kind: agent.Click, X: new(box.X + box.Width/2), Y: new(box.Y + box.Height/2)})
	}
	return agent.Report{}, err
}

func TestAReplayFollowsTheElementAndNeverTakesItsNeighbour(t *testing.T) {
	t.Parallel()
	var rows atomic.Pointer[[]int]
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><ul>")
		for _, n := range *rows.Load() {
			fmt.Fprintf(w, `<li>Parcel %[1]d is waiting <button onclick="fetch('/pick/%[1]d',{method:'POST'})">Pick</button>`, n)
		}
	}))
	defer site.Close()
	rows.Store(&[]int{6, 7})
	run := evaluate(t, fmt.Sprintf("goal: Pick the last parcel.\nsite: {url: %q}\nsuccess: [{request: {path: /pick/7}}]", site.URL), pointer{})

	rows.Store(&[]int{7, 5, 6})
	if again := replay(t, run); !again.Same || again.Status != trial.Passed || again.Diverged != nil {
		t.Errorf("with the rows moved: %+v", again)
	}
	rows.Store(&[]int{6, 8})
	again := replay(t, run)
	if again.Same || again.Diverged.Step != 1 || !strings.Contains(again.Diverged.Problem, `"Parcel 7`) || again.Steps[0].Replayed != "" {
		t.Errorf("with the row gone: %+v, %+v", again, again.Diverged)
	}
}

func TestAReplayTypesTheSecretThatTheEvidenceLacks(t *testing.T) {
	t.Setenv("DESK_REASON", "first-secret-value")
	d := newCreditApp(t)
	task := strings.Replace(d.task(), "reason Torn", "reason ${env:DESK_REASON}", 1)
	run := evaluate(t, task, script(t, open42, amount, `type: {name: Reason, text: "first-secret-value ${env:HOME}"}`, save, finish))

	t.Setenv("DESK_REASON", "second-secret-value")
	again := replay(t, run)
	want := []string{"/orders/42/credit first-secret-value ${env:HOME}", "/orders/42/credit second-secret-value ${env:HOME}"}
	if !again.Same || !slices.Equal(d.received(), want) || strings.Contains(fmt.Sprint(again), "secret-value") {
		t.Errorf("the app got %q in %+v", d.received(), again)
	}
}

func TestAReplayTakesAWrittenPasswordFromTheTaskFile(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.FormValue("password") != "opal-harbour-9" {
			w.WriteHeader(http.StatusForbidden)
		} else if r.Method == http.MethodPost {
			fmt.Fprint(w, "<!doctype html>Welcome")
			return
		}
		fmt.Fprint(w, `<!doctype html><form method="post"><label>Password <input type="password" name="password"></label><button>Enter</button></form>`)
	}))
	defer site.Close()
	steps := []string{`type: {name: Password, text: opal-harbour-9}`, `click: Enter`}
	task := fmt.Sprintf("goal: Get in.\nsite: {url: %q}\nsuccess: [{request: {method: POST}}]\nsolution:%s", site.URL, list(steps...))
	if again := replay(t, evaluate(t, task, script(t, steps...))); again.Status != trial.Passed || strings.Contains(fmt.Sprint(again), "opal") {
		t.Errorf("%+v", again)
	}
}
