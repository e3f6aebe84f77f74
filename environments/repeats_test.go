package environments

import (
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func TestAPagesOwnRepeatsAreToldFromTheAgents(t *testing.T) {
	// "click" uses the form's button, "link" goes to look, "load" navigates, and "send" is the page's write.
	for _, c := range []struct{ kind, script, want string }{
		{"status", "click send send click send", "answered answered forwarded"},
		{"status", "click send load send", "answered forwarded"},
		{"status", "send send", "answered forwarded"}, // a script of the agent's own
		{"mask", "click send send link send load send", "forwarded answered answered answered"},
		{"mask", "click send click send", "forwarded forwarded"},
	} {
		task := newApp(t, nil).task()
		task.Faults = []benchmarks.Fault{{
			Kind: c.kind, Request: benchmarks.RequestRule{Method: "POST"}, Times: 1, Lasts: benchmarks.Duration(time.Hour),
		}}
		v := open(t, task)
		act := func(kind agent.Kind, role, name string) {
			control := agent.Element{Identity: agent.Identity{Role: role, Name: name}}
			v.NoteAction(trial.Step{Action: agent.Action{Kind: kind}, Target: agent.Target{Now: &control}})
		}
		var got []string
		for word := range strings.FieldsSeq(c.script) {
			switch word {
			case "click":
				act(agent.Click, "button", "Save")
			case "link":
				act(agent.Click, "link", "All notes")
			case "load":
				act(agent.Navigate, "", "")
			default:
				v.do("POST", "/notes", "text=a", "Origin", v.Origin())
				got = append(got, string(v.last().Handling))
			}
		}
		equal(t, c.kind+": "+c.script, strings.Join(got, " "), c.want)
	}
}
