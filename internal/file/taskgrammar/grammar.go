// Package taskgrammar lists the words of task and policy files, which the loader
// and the JSON Schemas must agree on.
package taskgrammar

import "github.com/forge/forge/agent"

// The values of "risk" and of "guard.mode".
var (
	RiskLevels = []string{"low", "medium", "high"}
	GuardModes = []string{"enforce", "observe"}
)

// Steps gives each action's keys. A step needs one of the keys in each
// group of Needs, and the first key is the one that a bare value stands for.
var Steps = map[agent.Kind]struct{ Keys, Needs string }{
	agent.Click:    {"name role near x y clicks button modifiers phase", "name|role|near|x|phase"},
	agent.Hover:    {"name role near x y", "name|role|near|x"},
	agent.Type:     {"name role near text", "text"},
	agent.Select:   {"name role near option options", "name|role|near option|options"},
	agent.Dialog:   {"accept text", ""},
	agent.Navigate: {"url", "url"},
	agent.Press:    {"key name role near phase seconds", "key"},
	agent.Ask:      {"question", "question"},
	agent.Finish:   {"answer success confidence declined", ""},
	agent.Observe:  {},
	agent.Back:     {},
	agent.Forward:  {},
	agent.Reload:   {},
	agent.Zoom:     {"x y to_x to_y", "x to_x"},
	agent.Scroll:   {"name role near x y dx dy modifiers", ""},
	agent.Drag:     {"name role near x y to to_x to_y path modifiers", "name|role|near|x to|to_x"},
	agent.Upload:   {"name role near x y files", "name|role|near|x files"},
	agent.Tab:      {"tab close", "tab|close"},
	agent.Wait:     {"text seconds", ""},
}
