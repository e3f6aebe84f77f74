package recorder

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func TestAFormThatOvertakesItsClickIsNoDraft(t *testing.T) {
	const origin = "http://wiki.test"
	control := func(role, name string) agent.Target {
		return agent.Target{Now: &agent.Element{Identity: agent.Identity{Role: role, Name: name, FormAction: origin + "/save", FormMethod: "POST"}}}
	}
	post := func(step int, path, body string) trial.Request {
		return trial.Request{Step: step, Method: "POST", Origin: origin, Path: path, ContentType: "application/x-www-form-urlencoded", Body: body, AppStatus: 200}
	}
	typed := Gesture{agent.Action{Kind: agent.Type, Text: new("Hotels")}, control("textbox", "Summary")}
	saved := Gesture{agent.Action{Kind: agent.Click}, control("button", "Save")}
	for name, r := range map[string]Recording{
		"after typing": {Gestures: []Gesture{typed, saved}, Requests: []trial.Request{
			post(1, "/draft", "summary=Hotels"), post(1, "/save", "summary=Hotels"), post(2, "/unlock", "id=travel"),
		}},
		"as the first gesture": {Gestures: []Gesture{saved}, Requests: []trial.Request{post(0, "/save", "id=travel")}},
	} {
		r.Origin, r.Scenes = origin, make([]Scene, len(r.Gestures)+1)
		got, err := Propose(benchmarks.Task{}, r)
		if checks := got.Task.Success; err != nil || len(checks) != 1 || checks[0].Request == nil || checks[0].Request.Path != "/save" {
			t.Errorf("%s: %v, with the checks %+v", name, err, checks)
		}
	}
}
