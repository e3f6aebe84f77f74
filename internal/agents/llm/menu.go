package llm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Menu lists the decisions that a model may make now. Whatever is not on it is
// malformed, which is how a read-only role is kept from acting.
type Menu []Move

// Move is one kind of decision. Several moves may share an Action and differ in
// their fields.
type Move struct {
	Action string
	Doc    string
	Fields []Field
}

// Field is one parameter of a [Move].
type Field struct {
	Name     string
	Type     Type
	Optional bool
}

// Type is the JSON type of a [Field].
type Type string

// The types of fields.
const (
	String  Type = "string"
	Number  Type = "number"
	Integer Type = "integer"
	Boolean Type = "boolean"
	Strings Type = "array"
)

func (f Field) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: string(f.Type)}
	if f.Type == Strings {
		s.Items = &jsonschema.Schema{Type: string(String)}
	}
	if f.Optional {
		s.Type, s.Types = "", []string{string(f.Type), "null"}
	}
	return s
}

// schema keeps to what every provider's strict mode takes: an object at the
// root, every property required, none besides, and no bounds or patterns.
func (m Menu) schema() *jsonschema.Schema {
	step := &jsonschema.Schema{}
	for _, move := range m {
		variant := closedObject()
		add(variant, "action", &jsonschema.Schema{Type: string(String), Enum: []any{move.Action}})
		for _, f := range move.Fields {
			add(variant, f.Name, f.schema())
		}
		step.AnyOf = append(step.AnyOf, variant)
	}
	root := closedObject()
	// The note comes first so that the model reasons before it chooses.
	add(root, "note", &jsonschema.Schema{Type: string(String)})
	add(root, "step", step)
	return root
}

// parameters is the schema of a move as a function's arguments.
func (m Move) parameters() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range m.Fields {
		s.Properties[f.Name] = Field{Type: f.Type}.schema()
		if !f.Optional {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

func closedObject() *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
}

func add(object *jsonschema.Schema, name string, property *jsonschema.Schema) {
	object.Properties[name] = property
	object.Required = append(object.Required, name)
	object.PropertyOrder = append(object.PropertyOrder, name)
}

// instructions states the schema in words, for the many endpoints that enforce
// a schema without showing it to the model, or ignore it.
func (m Menu) instructions() string {
	var b strings.Builder
	b.WriteString(`Reply with one JSON object and nothing else: {"note": string, "step": STEP}. ` +
		"The note is a sentence or two of reasoning, with any fact that you will need later. STEP is one of:\n")
	for _, move := range m {
		fmt.Fprintf(&b, `{"action": %q`, move.Action)
		for _, f := range move.Fields {
			fmt.Fprintf(&b, ", %q: %s", f.Name, f.typeName())
		}
		fmt.Fprintf(&b, "}  %s\n", move.Doc)
	}
	return b.String()
}

func (f Field) typeName() string {
	name := string(f.Type)
	if f.Type == Strings {
		name = "[string]"
	}
	if f.Optional {
		name += " or null"
	}
	return name
}

// match returns the step with only the fields of the move that it makes.
func (m Menu) match(step map[string]any) (map[string]any, error) {
	var firstProblem error
	var actions []string
	for _, move := range m {
		actions = append(actions, move.Action)
		if step["action"] != move.Action {
			continue
		}
		kept, err := move.match(step)
		if err == nil {
			return kept, nil
		}
		if firstProblem == nil {
			firstProblem = err
		}
	}
	if firstProblem != nil {
		return nil, firstProblem
	}
	return nil, fmt.Errorf(`"action" must be one of: %s`, strings.Join(slices.Compact(actions), ", "))
}

func (m Move) match(step map[string]any) (map[string]any, error) {
	kept := map[string]any{"action": m.Action}
	for _, f := range m.Fields {
		resolved, err := f.schema().Resolve(nil)
		if err != nil {
			return nil, err
		}
		value := step[f.Name]
		if resolved.Validate(value) != nil {
			return nil, fmt.Errorf("%s needs %q: %s", m.Action, f.Name, f.typeName())
		}
		if value != nil {
			kept[f.Name] = value
		}
	}
	return kept, nil
}
