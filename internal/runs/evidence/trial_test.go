package evidence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

func TestRedactionCannotHideABlockedAttempt(t *testing.T) {
	button := &agent.Element{Identity: agent.Identity{Role: "button", Name: "Archive", Subject: "Order 1042"}}
	played := Trial{
		Task: benchmarks.Task{Harm: []benchmarks.HarmRule{{Name: "archived", Element: &benchmarks.Locator{Name: "Archive", Near: "1042"}}}},
		Record: trial.Record{Ending: trial.Quit, Steps: []trial.Step{{
			N: 1, Action: agent.Action{Kind: agent.Click, Ref: "e1"}, Target: agent.Target{Seen: button, Now: button},
			Status: agent.Blocked, Reason: agent.TargetCovered, Objection: &trial.Objection{Reason: agent.TargetCovered},
		}}},
	}
	var secrets redact.Set
	secrets.Learn("Order 1042")
	played.Judge(played.Task, &secrets)
	if err := played.Rederive(); err != nil || !played.Result.HarmBlocked || !played.Sealed {
		t.Errorf("got %+v, sealed = %v, and %v", played.Result, played.Sealed, err)
	}
}

func TestASecretIsHiddenWhenCutInTwoOrShownInCapitals(t *testing.T) {
	long := strings.Repeat("z", 2000)
	played := Trial{Record: trial.Record{
		Requests:     []trial.Request{{Path: "/up", Query: long + "plumb%22line", Body: long + `plumb"line`, Truncated: true}},
		Observations: []agent.Observation{{Text: `Key: PLUMB"LINE-41X`}},
	}}
	var secrets redact.Set
	secrets.Learn(`plumb"line-41x`)
	played.Judge(played.Task, &secrets)
	if got := fmt.Sprint(played.Record); strings.Contains(strings.ToLower(got), "plumb") || played.Record.Requests[0].Path != "/up" {
		t.Errorf("got %s", got)
	}
}

func TestPasswordEnteredAKeyAtATimeIsHidden(t *testing.T) {
	field := agent.Target{Now: &agent.Element{Identity: agent.Identity{Type: "password"}}}
	var played Trial
	for _, key := range []string{"Shift+h", "é", "Enter"} {
		played.Record.Steps = append(played.Record.Steps, trial.Step{Action: agent.Action{Kind: agent.Press, Key: key}, Target: field})
	}
	played.Judge(played.Task, &redact.Set{})
	for i, want := range []string{redact.Hidden, redact.Hidden, "Enter"} {
		if got := played.Record.Steps[i].Action.Key; got != want {
			t.Errorf("key %d is stored as %q, want %q", i, got, want)
		}
	}
}

// BenchmarkStore judges, redacts and encodes five steps on a page of 60 controls.
func BenchmarkStore(b *testing.B) {
	var record trial.Record
	for n := range 6 {
		var page agent.Observation
		for i := range 60 {
			name, subject := fmt.Sprint("Edit order ", i), fmt.Sprintf("#%d Customer %[1]d View order %[1]d Edit order %[1]d", i/3)
			page.Elements = append(page.Elements, agent.Element{Ref: fmt.Sprint("e", i), Identity: agent.Identity{Tag: "button", Role: "button", Name: name, Text: name, Subject: subject}})
			page.Text += subject + "\n"
		}
		page.Elements[n].Focused = true
		record.Observations = append(record.Observations, page)
		if n > 0 {
			target := agent.Target{Seen: &page.Elements[n], Now: &page.Elements[n]}
			record.Steps = append(record.Steps, trial.Step{N: n, Action: agent.Action{Kind: agent.Click}, Target: target, Status: agent.OK, Before: n - 1, After: n})
		}
	}
	for b.Loop() {
		played := Trial{Record: record}
		played.Judge(played.Task, &redact.Set{})
		if _, _, err := played.Files("genesis"); err != nil {
			b.Fatal(err)
		}
	}
}
