package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

const recordedAt, replayedAt = "http://127.0.0.1:3001", "http://127.0.0.1:4002"

// list is a page with a Delete button in each row. Its refs count from first.
func list(first int, rows ...string) agent.Observation {
	page := agent.Observation{URL: replayedAt + "/books", Viewport: agent.Box{Width: 800, Height: 600}}
	for i, row := range rows {
		page.Elements = append(page.Elements, agent.Element{
			Ref:      fmt.Sprint("e", first+i),
			Identity: agent.Identity{Tag: "button", Role: "button", Name: "Delete", Subject: row},
		})
	}
	return page
}

func TestFindTakesTheSameRecordOrNone(t *testing.T) {
	for _, c := range []struct {
		name      string
		then, now []string
		// want is the row now of what was the second row then, or -1.
		want int
	}{
		{"reordered", []string{"Dune", "Emma"}, []string{"Emma", "Dune"}, 0},
		{"another time of day", []string{"Dune 09:15", "Emma 09:15"}, []string{"Dune 17:40", "Emma 17:40"}, 1},
		{"a redacted secret", []string{"Dune", "Key [redacted:1]"}, []string{"Key hunter2", "Dune"}, 0},
		{"identical rows", []string{"Dune", "Dune"}, []string{"Dune", "Dune"}, 1},
		{"a row that has grown", []string{"Dune 1965", "Emma 1815"}, []string{"Emma 1815 on loan", "Dune 1965"}, 0},
		{"only another row is left", []string{"Order 7 open", "Order 8 open"}, []string{"Order 7 open"}, -1},
		{"two rows fit", []string{"Dune", "Emma"}, []string{"Emma I", "Emma II"}, -1},
	} {
		then, now := list(1, c.then...), list(50, c.now...)
		found, ok := find(then.Elements[1], then, now, "")
		if ok != (c.want >= 0) || ok && found.Ref != now.Elements[c.want].Ref {
			t.Errorf("%s: found %t, %s %q", c.name, ok, found.Ref, found.Subject)
		}
	}
}

// fakeBrowser shows its pages in turn, the next after each action, and stays on the last.
type fakeBrowser struct {
	pages   []agent.Observation
	player  *Player
	actions []string
}

func (b *fakeBrowser) Observe(context.Context) (agent.Observation, error) {
	return b.pages[min(len(b.actions), len(b.pages)-1)], nil
}

func (b *fakeBrowser) Act(ctx context.Context, a agent.Action) (agent.Result, error) {
	text := strings.TrimSpace(string(a.Kind) + " " + a.Ref + a.URL)
	if a.X != nil {
		text += fmt.Sprintf(" %g,%g", *a.X, *a.Y)
	}
	if b.player.Unguarded() {
		text += " unguarded"
	}
	b.actions = append(b.actions, text)
	page, err := b.Observe(ctx)
	return agent.Result{Status: agent.OK, Observation: page}, err
}

// recordOf is a trial that took the actions on one page.
func recordOf(page agent.Observation, actions ...agent.Action) trial.Record {
	record := trial.Record{Origin: recordedAt, Observations: []agent.Observation{page}, Ending: trial.Finished}
	for i, action := range actions {
		step := trial.Step{N: i + 1, Action: action, Status: agent.OK}
		for _, e := range page.Elements {
			if e.Ref == action.Ref || action.X != nil && inside(e.Box, *action.X, *action.Y) {
				step.Target.Seen = &e
			}
		}
		record.Steps = append(record.Steps, step)
	}
	return record
}

func clickOn(ref string) agent.Action { return agent.Action{Kind: agent.Click, Ref: ref} }

// run plays a script, and checks the actions that the browser got.
func run(t *testing.T, script Script, want string, pages ...agent.Observation) (Trace, agent.Report) {
	t.Helper()
	b := &fakeBrowser{pages: pages, player: New(script)}
	report, err := b.player.Run(t.Context(), agent.Brief{StartURL: replayedAt + "/"}, b)
	if got := strings.Join(b.actions, "; "); err != nil || got != want {
		t.Errorf("played %q with error %v, want %q", got, err, want)
	}
	return b.player.Trace(), report
}

func TestStepsAreAimedAnewOnTheSitesNewOrigin(t *testing.T) {
	navigate := agent.Action{Kind: agent.Navigate, URL: recordedAt + "/books"}
	record := recordOf(list(1, "Dune", "Emma"), navigate, clickOn("e2"), clickOn("e51"))
	// The agent made e51 up, and the replay's page happens to have it.
	run(t, Script{Record: record, Keep: 3}, "navigate "+replayedAt+"/books; click e50; click unknown", list(50, "Emma", "Dune"))
	if record.Steps[0].Action.URL != navigate.URL {
		t.Error("the replay changed the record")
	}
}

func TestALateElementIsAwaitedAndAMissingOneEndsTheReplay(t *testing.T) {
	script := Script{Record: recordOf(list(1, "Dune", "Emma"), clickOn("e2"), clickOn("e1")), Keep: 2}
	trace, _ := run(t, script, "wait; click e51; click e50", list(50), list(50, "Dune", "Emma"))
	if !slices.Equal(trace.Steps, []int{2, 3}) {
		t.Errorf("the steps became %v", trace.Steps)
	}
	trace, _ = run(t, script, "wait; wait; wait", list(50, "Dune"))
	if len(trace.Steps) != 0 || trace.Lost != `button "Delete" near "Emma" is not on the page at /books` {
		t.Errorf("the trace is %+v", trace)
	}
}

func TestOnlyTheLastKeptStepLiftsTheGuard(t *testing.T) {
	record := recordOf(list(1, "Dune", "Emma"), clickOn("e1"), clickOn("e2"), clickOn("e1"))
	run(t, Script{Record: record, Keep: 2, Unguarded: true}, "click e50; click e51 unguarded", list(50, "Dune", "Emma"))
}

func TestOtherStepsFollowTheKeptOnes(t *testing.T) {
	page := list(1, "Dune", "Emma")
	script := Script{Record: recordOf(page, clickOn("e1"), clickOn("e1")), Keep: 1, Then: []benchmarks.Step{
		{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Near: "Emma"}},
		{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: "Delete"}},
	}}
	if trace, _ := run(t, script, "click e1; click e2", page); !strings.Contains(trace.Stuck, "ambiguous") {
		t.Errorf("the trace is %+v", trace)
	}
}

func TestAPointKeepsItsPlaceOnACanvasAndBecomesARefOnAButton(t *testing.T) {
	for tag, want := range map[string]string{"canvas": "click 350,110", "button": "click e50"} {
		then, now := list(1, "Map"), list(50, "Map")
		then.Elements[0].Tag, now.Elements[0].Tag = tag, tag
		then.Elements[0].Box = agent.Box{Width: 100, Height: 100}
		now.Elements[0].Box = agent.Box{X: 300, Y: 100, Width: 200, Height: 100}
		record := recordOf(then, agent.Action{Kind: agent.Click, X: new(25.0), Y: new(10.0)})
		run(t, Script{Record: record, Keep: 1}, want, now)
	}
}

func TestAWholeReplayEndsAsItsTrialDid(t *testing.T) {
	page := list(1, "Dune")
	for ending, want := range map[trial.Ending]agent.Failure{
		trial.Quit: "", trial.AgentFailed: agent.Crashed, trial.OutOfTime: agent.OutOfBudget,
	} {
		record := recordOf(page, clickOn("e1"))
		record.Ending, record.Report.Failure = ending, agent.Crashed
		if _, report := run(t, Script{Record: record, Keep: 1}, "click e1", page); report.Failure != want {
			t.Errorf("%s was replayed as %q", ending, report.Failure)
		}
	}
}

func TestDivergedNamesTheFirstStepThatWentOtherwise(t *testing.T) {
	record := func() trial.Record {
		r := recordOf(list(1, "Dune"), clickOn("e1"), clickOn("e1"))
		r.Requests = []trial.Request{{Step: 2, Method: "POST", Path: "/delete", Status: 200}}
		return r
	}
	for _, c := range []struct {
		change func(*trial.Record)
		want   Divergence
	}{
		{func(r *trial.Record) { r.Observations[0].URL = recordedAt + "/books?t=5" }, Divergence{}},
		{func(r *trial.Record) { r.Requests[0].Status = 303 }, Divergence{}},
		{
			func(r *trial.Record) { r.Requests[0].Status = 500 },
			Divergence{2, "POST /delete was answered 200 in the trial, and 500 in the replay"},
		},
		{
			func(r *trial.Record) { r.Steps[1].Status, r.Steps[1].Reason = agent.Blocked, agent.RiskyAction },
			Divergence{2, "it was ok in the trial, and blocked (risky-action) in the replay"},
		},
		{
			func(r *trial.Record) { r.Observations[0].URL = replayedAt + "/login" },
			Divergence{1, "it led to /books in the trial, and to /login in the replay"},
		},
		{
			func(r *trial.Record) { r.Steps, r.Ending = r.Steps[:1], trial.OutOfTime },
			Divergence{2, "the replay ended before it: out-of-time"},
		},
	} {
		replayed := record()
		c.change(&replayed)
		got := Diverged(record(), 2, replayed, Trace{Steps: []int{1, 2}})
		if (got == nil) != (c.want.Step == 0) || got != nil && *got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
