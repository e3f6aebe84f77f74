package benchmarks

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file/taskgrammar"
	"github.com/forge/forge/internal/file/yamlfile"
)

// Step is one action of a solution. In a file it is a mapping with one key,
// the action, which holds the locator's and the action's fields together:
//
//	type: {role: textbox, name: Reason, text: Ordered twice}
type Step struct {
	// Action has no Ref, Name or To: the locators stand for them.
	Action agent.Action
	// Target is the zero value for an action that needs no element.
	Target Locator
	// To is where a drag ends.
	To *Locator
	// Optional skips the step when its target is not on the page.
	Optional bool
	// UnlessSaved skips the step once the app has the write that one of the task's
	// faults is about. Such a wait goes on while the app sends that write again by itself.
	UnlessSaved bool
	// Sends is the write that completes the task, for mutations to tamper with where no check names it.
	Sends *RequestRule
}

// StartURL, as the address of a navigate step, is the trial's first page.
const StartURL = "{start_url}"

// MaxRetryWaits is how many actions a wait with [Step.UnlessSaved] may take.
const MaxRetryWaits = 12

// stepFields is the mapping under a step's action. Its own fields hide those of
// the same name in the action.
type stepFields struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	Near string `json:"near,omitempty"`
	agent.Action
	Kind     string   `json:"action,omitempty"`
	Ref      string   `json:"ref,omitempty"`
	To       *Locator `json:"to,omitempty"`
	Optional bool     `json:"optional,omitempty"`

	UnlessSaved bool         `json:"unless_saved,omitempty"`
	Sends       *RequestRule `json:"sends,omitempty"`
}

// MarshalJSON writes the step as a task file does.
func (s Step) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[agent.Kind]stepFields{s.Action.Kind: {
		Role: s.Target.Role, Name: s.Target.Name, Near: s.Target.Near,
		Action: s.Action, To: s.To, Optional: s.Optional, UnlessSaved: s.UnlessSaved, Sends: s.Sends,
	}})
}

// UnmarshalJSON reads a step as a task file holds it.
func (s *Step) UnmarshalJSON(data []byte) error {
	file, err := yamlfile.Parse("step", data)
	if err != nil {
		return err
	}
	return file.Decode(s, yamlfile.FormOf(decodeStep))
}

func decodeStep(v yamlfile.Value, s *Step) error {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(taskgrammar.Steps)) {
		kinds = append(kinds, string(kind))
	}
	var f stepFields
	kind, bare := v.Text()
	if bare && !slices.Contains(kinds, kind) {
		return v.Errorf("unknown action %.60q; %s", kind, yamlfile.Suggest(kind, kinds))
	}
	var given []string
	if !bare {
		entries, err := v.Entries(kinds)
		if err != nil {
			return err
		}
		if len(entries) != 1 {
			return v.Errorf(`a step holds one action; start each with "- "`)
		}
		kind = entries[0].Key
		if given, err = f.decode(agent.Kind(kind), entries[0].Value); err != nil {
			return err
		}
	}
	for need := range strings.FieldsSeq(taskgrammar.Steps[agent.Kind(kind)].Needs) {
		keys := strings.Split(need, "|")
		if !slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(given, key) }) {
			return v.Errorf("%s needs %s; add it", kind, strings.Join(keys, " or "))
		}
	}
	if (f.X == nil) != (f.Y == nil) || (f.ToX == nil) != (f.ToY == nil) {
		return v.Errorf("a point needs both x and y; add the other")
	}
	f.Action.Kind = agent.Kind(kind)
	if f.Action.Kind == agent.Finish && f.Success == nil {
		f.Success = new(!f.Declined)
	}
	if f.Action.Kind == agent.Dialog && f.Accept == nil {
		f.Accept = new(true)
	}
	*s = Step{Action: f.Action, Target: Locator{f.Role, f.Name, f.Near}, To: f.To, Optional: f.Optional,
		UnlessSaved: f.UnlessSaved, Sends: f.Sends}
	return nil
}

// decode reads what stands under an action, and returns the keys that it held.
func (f *stepFields) decode(kind agent.Kind, v yamlfile.Value) (given []string, err error) {
	keys := append(strings.Fields(taskgrammar.Steps[kind].Keys), "optional", "unless_saved", "sends")
	if v.Absent() {
		return nil, nil
	}
	short := map[string]any{
		"name": &f.Name, "accept": &f.Accept, "url": &f.URL, "key": &f.Key,
		"question": &f.Question, "answer": &f.Answer, "tab": &f.Tab,
	}
	if _, bare := v.Text(); bare && short[keys[0]] != nil {
		return keys[:1], v.Decode(short[keys[0]])
	}
	entries, err := v.Entries(keys)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		given = append(given, e.Key)
	}
	return given, v.Decode(f)
}
