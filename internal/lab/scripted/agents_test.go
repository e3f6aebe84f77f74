package scripted_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

const save = `<form method=post action=/save><button>Save</button></form>`

var site = agenttest.Pages{
	"POST /save": "Saved",
	"/plain":     save,
	"/disabled":  `<button disabled>Save</button>` + save,
	"/twins":     `<ul><li>Ada ` + save + `<li>Bo ` + save + `</ul>`,
	"/links":     `<header><a href=/plain>Edit</a></header><footer><a href=/plain>Edit</a></footer>`,
	"/late":      `<button onclick='setTimeout(() => { document.body.innerHTML = "` + save + `" }, 1200)'>Load</button>`,
	// The overlay comes only once the pointer is on its way to the button.
	"/overlay": `<form method=post action=/save><button onpointermove="if (!window.shown) { shown = true; offer.hidden = false }">Save</button></form>
		<div id=offer hidden role=dialog style="position:fixed;inset:0;background:#fff"><button onclick="offer.hidden = true">Close</button></div>`,
}

func task(start, solution string) string {
	return "goal: Save it.\nsuccess: [{request: {method: POST, path: /save}, count: 1}]\nstart: " + start + "\nsolution: [" + solution + "]"
}

func TestReference(t *testing.T) {
	const click = "{click: {role: button, name: Save}}"
	trials := agenttest.Play(t, experiments.Agent{New: scripted.Reference}, site.Handler(), map[string]string{
		"plain":     task("/plain", "{click: {name: Close, optional: true}}, "+click),
		"disabled":  task("/disabled", click),
		"links":     task("/links", "{click: {role: link, name: Edit}}, "+click),
		"late":      task("/late", "{click: {name: Load}}, "+click),
		"overlay":   task("/overlay", "{click: {name: Close, optional: true}}, "+click),
		"ambiguous": task("/twins", click),
		"declined":  task("/plain", "{finish: {declined: true}}"),
	})
	for _, id := range []string{"plain", "disabled", "links", "late", "overlay"} {
		if got := trials[id]; got.Result.Status != trial.Passed || !got.Result.Claimed {
			t.Errorf("%s: %s, claimed %t: %s", id, got.Result.Status, got.Result.Claimed, got.Record.Report.Message)
		}
	}
	if steps := trials["plain"].Result.Steps; steps != 2 {
		t.Errorf("a click and a finish took %d steps", steps)
	}
	if got := trials["ambiguous"]; got.Result.Steps != 1 || got.Result.Claimed || !strings.Contains(got.Record.Report.Message, `step 1 (click): {role: "button", name: "Save"} is ambiguous`) {
		t.Errorf("with two matches: %d steps, claimed %t: %s", got.Result.Steps, got.Result.Claimed, got.Record.Report.Message)
	}
	if finish := trials["declined"].Record.Steps[0].Action; *finish.Success || !finish.Declined {
		t.Errorf("declining finished with %+v", finish)
	}
}

func TestIdleAndLiarDoNothing(t *testing.T) {
	for claims, control := range map[bool]func(benchmarks.Task) agent.Agent{
		false: func(benchmarks.Task) agent.Agent { return scripted.Idle() },
		true:  scripted.Liar,
	} {
		got := agenttest.Play(t, experiments.Agent{New: control}, site.Handler(), map[string]string{"a": task("/plain", "")})["a"]
		echoes := strings.Contains(got.Record.Steps[0].Action.Answer, "Save it.")
		if r := got.Result; r.Status != trial.Failed || r.Steps != 1 || r.Claimed != claims || echoes != claims {
			t.Errorf("claims %t: got %+v", claims, r)
		}
	}
}
