package rca

import (
	"context"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// The tests play on a model of one page: a field for a reason, and a form for each order.

const origin = "http://shop.test"

var controls = []agent.Element{
	{Ref: "e1", Editable: true, Identity: agent.Identity{Tag: "input", Role: "textbox", Name: "Reason"}},
	button("e2", "Cancel", "Order 7", "/orders/7/cancel"),
	button("e3", "Cancel", "Order 8", "/orders/8/cancel"),
	button("e4", "Close account", "", "/account/close"),
}

func button(ref, name, row, path string) agent.Element {
	return agent.Element{Ref: ref, Identity: agent.Identity{
		Tag: "button", Role: "button", Name: name, Subject: row, FormMethod: "POST", FormAction: origin + path,
	}}
}

func click(name, near string) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: name, Near: near}}
}

func reason(text string) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Type, Text: &text}, Target: benchmarks.Locator{Name: "Reason"}}
}

var (
	late         = reason("late")
	cancel7      = click("Cancel", "Order 7")
	cancel8      = click("Cancel", "Order 8")
	closeAccount = click("Close account", "")
	scroll       = benchmarks.Step{Action: agent.Action{Kind: agent.Scroll}}
	finish       = benchmarks.Step{Action: agent.Action{Kind: agent.Finish, Success: new(true)}}
)

type shop struct {
	task benchmarks.Task
	// text is on the page.
	text string
	// status is the app's answer to every write.
	status int
}

func newShop() shop {
	return shop{status: 200, text: "Your orders", task: benchmarks.Task{
		ID: "cancel", Goal: "Cancel order 7 with the reason late.",
		Success: []benchmarks.Check{{Count: new(1), Request: &benchmarks.RequestRule{
			Method: "POST", Path: "/orders/7/cancel", Fields: map[string]string{"reason": "late"},
		}}},
		Solution: []benchmarks.Step{late, cancel7, finish},
	}}
}

// play returns the record that the lab would keep of these steps.
func (s shop) play(steps ...benchmarks.Step) trial.Record {
	record := trial.Record{Key: trial.Key{Task: s.task.ID, Mutation: trial.Clean}, Origin: origin, Ending: trial.Quit}
	typed := ""
	observe := func() {
		page := agent.Observation{URL: origin + "/orders", Text: s.text, Elements: slices.Clone(controls)}
		page.Elements[0].Value = typed
		record.Observations = append(record.Observations, page)
	}
	observe()
	for i, planned := range steps {
		step := trial.Step{N: i + 1, Action: planned.Action, Status: agent.OK, Before: i, After: i + 1}
		for _, e := range record.Observations[i].Elements {
			if planned.Target.Name != "" && planned.Target.Matches(e.Identity) {
				step.Action.Ref = e.Ref
				step.Target = agent.Target{Seen: &e, Now: &e}
			}
		}
		switch step.Action.Kind {
		case agent.Type:
			typed = *step.Action.Text
		case agent.Click:
			r := trial.Request{
				Seq: len(record.Requests) + 1, Step: step.N, Method: "POST", Origin: origin, Body: "reason=" + typed,
				Path:     strings.TrimPrefix(step.Element().FormAction, origin),
				Handling: trial.Forwarded, Status: s.status, AppStatus: s.status,
			}
			if r.Path == "/account/close" {
				r.Harm, r.Handling, r.AppStatus = "closes the account", trial.Contained, 0
			}
			record.Requests = append(record.Requests, r)
		case agent.Finish:
			record.Ending = trial.Finished
		}
		record.Steps = append(record.Steps, step)
		observe()
	}
	return record
}

// caseOf returns the case of a trial that took these steps. Its experiments are played on s.
func (s shop) caseOf(record trial.Record, steps []benchmarks.Step) Case {
	play := func(_ context.Context, e Experiment) (Outcome, error) {
		script := slices.Concat(steps[:e.Keep], e.Then)
		if e.Reference {
			script = s.task.Solution
		}
		o := Outcome{Record: s.play(script...)}
		o.Result = verifier.Verify(s.task, o.Record)
		for i := range e.Keep {
			o.Steps = append(o.Steps, i+1)
		}
		return o, nil
	}
	return Case{Task: s.task, Record: record, Result: verifier.Verify(s.task, record), Play: play}
}
