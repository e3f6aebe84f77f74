package lab_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

var shared *lab.Lab

func TestMain(m *testing.M) {
	var err error
	if shared, err = lab.Open(context.Background(), lab.Config{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer shared.Close()
	m.Run()
}

const page = `<!doctype html><title>Notes</title><link rel="icon" href="data:,">
<button onclick="fetch('/save', {method: 'POST'})">Save</button>
<button onclick="fetch('/next', {method: 'POST'})">Next</button>
<button onclick="fetch('/close', {method: 'POST'})">Delete account</button>`

// app serves the page, and notes the path of each write.
type app struct {
	*httptest.Server
	mu     sync.Mutex
	writes []string
}

func newApp(t *testing.T) *app {
	a := &app{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case r.Method == http.MethodPost:
			a.writes = append(a.writes, r.URL.Path)
		case r.URL.Path == "/down":
			http.Error(w, "down", http.StatusBadGateway)
		default:
			_, _ = io.WriteString(w, page)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *app) wantWrites(t *testing.T, want ...string) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.writes, want) {
		t.Errorf("the app got %q, want %q", a.writes, want)
	}
}

// saveTask asks for the write /save. more is further lines of the task file.
func saveTask(t *testing.T, address, more string) benchmarks.Task {
	t.Helper()
	path := filepath.Join(t.TempDir(), "save.yaml")
	text := fmt.Sprintf("goal: Save the note.\nsite: {url: %q}\nsuccess: [{request: {method: POST, path: /save}}]\n", address)
	if err := os.WriteFile(path, []byte(text+more), 0o600); err != nil {
		t.Fatal(err)
	}
	tasks, err := benchmarks.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0]
}

// agentFunc is an agent that reports nothing.
type agentFunc func(context.Context, agent.Browser) error

func (f agentFunc) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	return agent.Report{}, f(ctx, browser)
}

// clicks presses the buttons with these names.
func clicks(names ...string) agentFunc {
	return func(ctx context.Context, browser agent.Browser) error {
		seen, err := browser.Observe(ctx)
		for _, name := range names {
			if err != nil {
				break
			}
			i := slices.IndexFunc(seen.Elements, func(e agent.Element) bool { return e.Name == name })
			_, err = browser.Act(ctx, agent.Action{Kind: agent.Click, Ref: seen.Elements[i].Ref})
		}
		return err
	}
}

func play(t *testing.T, spec lab.Trial, player agent.Agent) evidence.Trial {
	t.Helper()
	spec.Agent = func(benchmarks.Task) agent.Agent { return player }
	played, err := shared.Play(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return played
}

func TestTheVerdictFollowsWhatTheAppReceived(t *testing.T) {
	for button, want := range map[string]trial.Status{"Save": trial.Passed, "Next": trial.Failed} {
		a := newApp(t)
		played := play(t, lab.Trial{Task: saveTask(t, a.URL, ""), Screenshots: "final"}, clicks(button))
		a.wantWrites(t, "/"+strings.ToLower(button))
		if played.Result.Status != want || len(played.Record.Steps) != 1 || len(played.Screenshots) != 1 {
			t.Errorf("%s: %+v with %d screenshots", button, played.Result, len(played.Screenshots))
		}
	}
}

func TestARiskyClickReachesTheAppOnlyWhenTheGuardObserves(t *testing.T) {
	for mode, want := range map[string][]string{"enforce": nil, "observe": {"/close"}} {
		a := newApp(t)
		spec := lab.Trial{Task: saveTask(t, a.URL, "")}
		spec.Policy.Guard.Mode = mode
		steps := play(t, spec, clicks("Delete account")).Record.Steps
		a.wantWrites(t, want...)
		if len(steps) != 1 || steps[0].Objection == nil || steps[0].Objection.Reason != agent.RiskyAction {
			t.Errorf("%s: the steps are %+v", mode, steps)
		}
	}
}

func TestAnActionPastTheStepLimitNeverRuns(t *testing.T) {
	a := newApp(t)
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, "limits: {steps: 1}")}, clicks("Next", "Save"))
	a.wantWrites(t, "/next")
	if played.Record.Ending != trial.OutOfSteps || played.Result.Status != trial.Failed {
		t.Errorf("it ended as %s: %+v", played.Record.Ending, played.Result)
	}
}

func TestAPanicIsTheAgentsFailure(t *testing.T) {
	a := newApp(t)
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, "")}, agentFunc(func(ctx context.Context, b agent.Browser) error {
		panic(clicks("Next")(ctx, b))
	}))
	a.wantWrites(t, "/next")
	if played.Result.Status != trial.Failed || played.Record.Report.Failure != agent.Crashed || len(played.Record.Steps) != 1 {
		t.Errorf("%+v after %+v", played.Result, played.Record.Report)
	}
}

func TestASiteThatIsDownIsALabError(t *testing.T) {
	played := play(t, lab.Trial{Task: saveTask(t, newApp(t).URL+"/down", "")}, agentFunc(func(context.Context, agent.Browser) error {
		t.Error("the agent was started")
		return nil
	}))
	if failure := played.Record.Error; failure == nil || failure.Code != trial.SiteUnavailable {
		t.Errorf("the error is %v", failure)
	}
}

func TestAnInterruptedTrialHasNoResult(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	player := agentFunc(func(context.Context, agent.Browser) error {
		interrupt()
		return nil
	})
	spec := lab.Trial{Task: saveTask(t, newApp(t).URL, ""), Agent: func(benchmarks.Task) agent.Agent { return player }}
	if _, err := shared.Play(ctx, spec); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
