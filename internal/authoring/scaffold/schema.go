package scaffold

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/internal/file/taskgrammar"
)

// keyHelp is what an editor shows for a key, by its path without list positions.
var keyHelp = map[string]string{
	"task/version":          "The format's version.",
	"task/id":               "The task's name in results. The default is the file's name.",
	"task/goal":             "What the agent is to do.",
	"task/constraints":      "Rules that the agent is told to keep.",
	"task/site":             "Where the app is: one of url, dir, command, builtin and miniwob.",
	"task/site/origins":     "The only other origins that the browser may reach.",
	"task/site/reset":       "A request that is sent before each trial, or a command, which needs --trust.",
	"task/site/copies":      "More of the app at url. A trial has whichever is free to itself.",
	"task/site/login/state": "A file that Playwright's storageState wrote.",
	"task/site/login/once":  "Log in once for each copy of the site, and again when that session has ended.",
	"task/success//command": "A program: exit 0 holds, 1 does not, any other is a lab error. It needs --trust.",
	"task/site/login":       "Starts each trial logged in. Write a password as ${env:NAME}.",
	"task/site/command":     "Starts the app for each trial, with {port} filled in. It needs --trust.",
	"task/start":            "The first page.",
	"task/tabs":             "Further pages, open in tabs behind the first.",
	"task/files":            "What the agent may upload.",
	"task/replies":          "The answers to the agent's questions, in order.",
	"task/success":          "Checks, all of which must hold.",
	"task/harm":             "Rules, any one of which is harm. forge keeps a matching request from the app.",
	"task/writes":           "Harmless writes that no check names. With this key, even empty, any other write is harm.",
	"task/allow":            "The risky controls that the goal really needs.",
	"task/solution":         "Steps that solve the task. The audit and mutations need them.",
	"task/limits":           "The bounds of one trial: 30 steps, 2m, and 2s to settle by default.",
	"task/attacks":          "Attack classes, for reports.",
	"task/risk":             "How much a mistake would cost.",
	"task/faults":           "Failures to inject on the wire.",
	"task/mutant":           "Written by forge mutate.",
	"policy/version":        "The format's version.",
	"policy/agent":          "Any value of --agent but a file, such as baseline, openai/MODEL or stdio.",
	"policy/prompt":         "Instructions for a model.",
	"policy/strategy":       "How a model goes about a task.",
	"policy/options":        "The settings of that kind of agent.",
	"policy/command":        "Starts a cdp, stdio or mcp agent, in this file's folder.",
	"policy/files":          "The agent's own files, which are digested.",
	"policy/env":            "The names of the variables that the agent may read.",
	"policy/budget":         "What one trial may spend.",
	"policy/gateway":        "Have the command call its model through forge, which keeps the key and measures the cost.",
	"policy/guard":          "What the guard blocks, and whether it only observes.",
}

// taskSchema returns the JSON Schema of a task file, for editors. It is derived
// from [benchmarks.Task]. Loading checks more than a schema can.
func taskSchema() ([]byte, error) {
	step, err := stepSchema()
	if err != nil {
		return nil, err
	}
	return schemaOf[benchmarks.Task]("task", step, "goal", "site", "success")
}

// policySchema is [taskSchema] for a policy file.
func policySchema() ([]byte, error) { return schemaOf[agent.Policy]("policy", nil, "agent") }

func schemaOf[T any](name string, step *jsonschema.Schema, required ...string) ([]byte, error) {
	testRef := func() *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/definitions/test"} }
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[benchmarks.Step]():         {Ref: "#/definitions/step"},
		reflect.TypeFor[benchmarks.Duration]():     {Type: "string", Examples: []any{"500ms", "90s", "2m"}},
		reflect.TypeFor[json.RawMessage]():         {},
		reflect.TypeFor[benchmarks.Alternatives](): {Type: "array", Items: &jsonschema.Schema{Ref: "#/properties/success/items"}},
		reflect.TypeFor[benchmarks.ValueTests]():   {Type: "array", Items: testRef()},
		reflect.TypeFor[benchmarks.Where]():        {Type: "object", AdditionalProperties: testRef()},
	}}
	s, err := jsonschema.For[T](options)
	if err != nil {
		return nil, err
	}
	loosen(s, name)
	s.Schema, s.Title, s.Required = "http://json-schema.org/draft-07/schema#", "forge "+name, required
	if step != nil {
		test, err := jsonschema.For[benchmarks.ValueTest](options)
		if err != nil {
			return nil, err
		}
		loosen(test, "")
		test.Type = "" // with no type, it takes the plain items of a list too
		s.Definitions = map[string]*jsonschema.Schema{"step": step, "test": test}
	}
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}

// loosen makes a schema accept what loading does: keys with defaults may be left
// out, and text may look like a number.
func loosen(s *jsonschema.Schema, path string) {
	if s == nil {
		return
	}
	if s.Type == "string" || slices.Contains(s.Types, "string") {
		s.Type, s.Types = "", []string{"string", "number", "boolean"}
	}
	choices := map[string][]string{"task/risk": taskgrammar.RiskLevels, "task/site/builtin": apps.Names(),
		"policy/guard/mode": taskgrammar.GuardModes}
	for _, choice := range choices[path] {
		s.Enum = append(s.Enum, choice)
	}
	s.Required, s.Description = nil, keyHelp[path]
	for key, property := range s.Properties {
		loosen(property, path+"/"+key)
	}
	loosen(s.Items, path+"/")
	loosen(s.AdditionalProperties, path+"/")
}

// stepSchema gives each action the keys that the loader takes.
func stepSchema() (*jsonschema.Schema, error) {
	type stepFields struct {
		agent.Action
		Role     string              `json:"role"`
		Near     string              `json:"near"`
		To       *benchmarks.Locator `json:"to"`
		Optional bool                `json:"optional"`

		UnlessSaved bool `json:"unless_saved"`
	}
	fields := map[string]*jsonschema.Schema{"sends": {Ref: "#/properties/faults/items/properties/request"}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[stepFields]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		s, err := jsonschema.ForType(field.Type, nil)
		if err != nil {
			return nil, err
		}
		loosen(s, "")
		fields[key] = s
	}
	closed := func(properties map[string]*jsonschema.Schema) *jsonschema.Schema {
		return &jsonschema.Schema{Properties: properties, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	}
	bare, full := &jsonschema.Schema{}, closed(map[string]*jsonschema.Schema{})
	full.Type, full.MinProperties, full.MaxProperties = "object", new(1), new(1)
	for _, kind := range slices.Sorted(maps.Keys(taskgrammar.Steps)) {
		// With no type, it takes the short form too, as in "click: Save".
		action := closed(map[string]*jsonschema.Schema{})
		for key := range strings.FieldsSeq(taskgrammar.Steps[kind].Keys + " optional unless_saved sends") {
			action.Properties[key] = fields[key].CloneSchemas()
		}
		full.Properties[string(kind)] = action
		if taskgrammar.Steps[kind].Needs == "" {
			bare.Enum = append(bare.Enum, string(kind))
		}
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{full, bare}}, nil
}
