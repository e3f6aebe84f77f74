package scaffold

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/forge/forge/benchmarks"
)

// validatorOf returns a function that tests a file's content against a schema.
func validatorOf(t *testing.T, schemaOf func() ([]byte, error)) func(string) error {
	t.Helper()
	var schema jsonschema.Schema
	text, err := schemaOf()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	resolved, resolveErr := schema.Resolve(nil)
	if err != nil || resolveErr != nil {
		t.Fatal(err, resolveErr)
	}
	for key, property := range schema.Properties {
		if property.Description == "" {
			t.Errorf("%s: the key %q has no description", schema.Title, key)
		}
	}
	return func(file string) error {
		var value any
		if err := yaml.Unmarshal([]byte(file), &value); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(value)
	}
}

func TestSchemaAcceptsEveryTaskOfOurs(t *testing.T) {
	validate := validatorOf(t, taskSchema)
	for _, pattern := range []string{"../../../benchmarks/suite/*/*.yaml", "../../../examples/suites/*/*.yaml", "../../../internal/authoring/scaffold/files/tasks/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err == nil {
				err = validate(string(text))
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	validate := validatorOf(t, taskSchema)
	const base = "goal: Go.\nsite: {builtin: shop}\nsuccess: [request: {path: /a, fields: {n: 2}}]\n"
	for file, valid := range map[string]bool{
		base: true,
		base + "solution: [back, click: Save, type: {name: Year, text: 2026}, drag: {name: A, to: {name: B}}]": true,
		base + "limits: {time: 90s}":                   true,
		base + "solutions: []":                         false,
		base + "risk: huge":                            false,
		base + "solution: [clik: Save]":                false,
		base + "solution: [click]":                     false,
		base + "solution: [click: {name: A, text: B}]": false,
		base + "solution: [{click: A, hover: B}]":      false,
		base + "limits: {steps: many}":                 false,
		"goal: Go.":                                    false,
	} {
		_, loadErr := benchmarks.Parse("t.yaml", []byte(file))
		if err := validate(file); (err == nil) != valid || (loadErr == nil) != valid {
			t.Errorf("%s\nthe schema: %v\nthe loader: %v", file, err, loadErr)
		}
	}
	policy := validatorOf(t, policySchema)
	if err := policy("agent: stdio\ncommand: [python, a.py]\noptions: {temperature: 0}\nguard: {mode: observe}"); err != nil {
		t.Error(err)
	}
	if policy("agent: baseline\nguard: {mode: off}") == nil || policy("prompt: Go.") == nil {
		t.Error("the schema accepts a policy that does not load")
	}
}
