package calls

import (
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// Exchange is a call as a person reads it.
type Exchange struct {
	trial.ModelCall
	// Told is what the request holds that no earlier call did, and Said the reply.
	Told []Part `json:"told,omitempty"`
	Said []Part `json:"said,omitempty"`
}

// Part is one text or image of a request or a reply.
type Part struct {
	// Where is its place in the body, such as messages[1].content.
	Where string `json:"where"`
	// Role is that of its message, if the body says.
	Role string `json:"role,omitempty"`
	Text string `json:"text,omitempty"`
	// Image is a key of [Log.Images].
	Image string `json:"image,omitempty"`
}

// Exchanges returns the calls without their settings, tool definitions and repeated
// history, and with the chunks of streamed replies joined.
func (l Log) Exchanges() []Exchange {
	var all []Exchange
	told := map[Part]bool{}
	for i, call := range l.Calls {
		e := Exchange{ModelCall: call.ModelCall}
		for _, part := range l.parts(fields(l.Request(i), false)) {
			if !told[part] {
				e.Told = append(e.Told, part)
			}
			told[part] = true
		}
		// A stream may end with all that it has said.
		for _, part := range l.parts(fields(l.Reply(i), true)) {
			repeats := func(p Part) bool { return p.Text == part.Text && p.Where != part.Where }
			if !slices.ContainsFunc(e.Said, repeats) {
				e.Said = append(e.Said, part)
			}
		}
		all = append(all, e)
	}
	return all
}

var (
	// settings are the parts of a body that are no conversation. A reply may repeat them.
	settings = strings.Fields(`tools functions response_format tool_choice toolConfig text.format output_config
		generationConfig reasoning. metadata response.tools response.text response.instructions`)
	// spoken are the names of what is said, and arguments the places of a tool call's values.
	spoken    = append(strings.Fields(`system instructions input output name message`), chunkKeys...)
	arguments = []string{".input.", ".args.", ".action.", ".actions[", "functionResponse.response."}
)

func (l Log) parts(body []field) (parts []Part) {
	roles := map[string]string{}
	for _, f := range body {
		if f.key == "role" && f.kind == stringField {
			roles[strings.TrimSuffix(f.path, "role")] = f.text
		}
	}
	for _, f := range body {
		startsPath := func(name string) bool { return strings.HasPrefix(f.path, name) }
		inPath := func(name string) bool { return strings.Contains(f.path, name) }
		if f.kind == nameField || f.text == "" || slices.ContainsFunc(settings, startsPath) {
			continue
		}
		message, _, _ := strings.Cut(f.path, ".")
		part := Part{Where: f.path, Role: roles[message+"."], Text: f.text}
		name, isImage := strings.CutPrefix(strings.TrimSuffix(f.text, "]"), "[image:")
		switch {
		case isImage && l.Images[name] != nil:
			part.Text, part.Image = "", name
		case isImage, f.text == withheld:
		case slices.ContainsFunc(arguments, inPath):
			part.Text = f.key + ": " + f.text
		case f.kind != stringField || !slices.Contains(spoken, f.key):
			continue
		}
		parts = append(parts, part)
	}
	return parts
}
