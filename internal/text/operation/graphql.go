package operation

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// maxTokens bounds the work on one document.
const maxTokens = 200_000

// document is a GraphQL query with the variables that it runs with.
type document struct {
	*ast.QueryDocument
	// executed is the operation that the call selects. Where it selects none of several,
	// servers differ, so it is all of them.
	executed  ast.OperationList
	variables object
	fragments map[string]*ast.FragmentDefinition
	// roots are the fields that run, in order.
	roots []fieldGroup
}

// fieldGroup is the fields that share a key in the reply, and so run as one.
type fieldGroup []*ast.Field

func (g fieldGroup) key() string  { return g[0].Alias } // the parser sets it to the name by default
func (g fieldGroup) name() string { return g[0].Name }

func (g fieldGroup) selections() (all ast.SelectionSet) {
	for _, field := range g {
		all = append(all, field.SelectionSet...)
	}
	return all
}

var documentStart = regexp.MustCompile(`^(?:[\s,\x{feff}]|#.*)*(?:\{|"|(?:query|mutation|subscription|fragment)\b)`)

func looksLikeDocument(text string) bool { return documentStart.MatchString(text) }

// readGraphQL returns a call with no operations for what is not GraphQL, such as a search
// that has a field named query.
func readGraphQL(sent object, method string, known *Persisted) (call, error) {
	c := call{sent: sent}
	name, _ := sent["operationName"].(string)
	text, _ := sent["query"].(string)
	variables, _ := decoded(sent["variables"]).(object)
	hash := hashOf(sent)
	text, persisted := known.resolve(hash, text)
	if text == "" && (persisted || name != "" && variables != nil) {
		c.operations = []trial.Operation{unknownOperation(name, hash, method, variables)}
		return c, nil
	}
	if !looksLikeDocument(text) {
		return c, nil
	}
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil && strings.Contains(err.Error(), "exceeded ") { // its limits have no error type of their own
		return c, ErrTooLarge
	}
	if err != nil || len(parsed.Operations) == 0 {
		return c, nil
	}
	c.document = newDocument(parsed, name, variables)
	if c.operations, err = c.document.operations(); err != nil {
		return c, err
	}
	if isRecord(sent) && !slices.ContainsFunc(c.operations, func(o trial.Operation) bool { return !o.Read }) {
		return call{sent: sent}, nil
	}
	if persisted {
		for i := range c.operations {
			o := &c.operations[i]
			o.OtherNames = append(o.OtherNames, persistedNames(name, hash)...)
		}
	}
	return c, nil
}

// isRecord tells a query that is being saved, with its title say, from one that is to run.
func isRecord(sent object) bool {
	_, hasVariables := sent["variables"]
	_, hasName := sent["operationName"]
	isOther := func(name string) bool { return !slices.Contains(callFields, name) }
	return !hasVariables && !hasName && slices.ContainsFunc(slices.Collect(maps.Keys(sent)), isOther)
}

func newDocument(parsed *ast.QueryDocument, name string, sent object) *document {
	d := &document{
		QueryDocument: parsed, executed: parsed.Operations,
		variables: object{}, fragments: map[string]*ast.FragmentDefinition{},
	}
	if selected := parsed.Operations.ForName(name); selected != nil && name != "" {
		d.executed = ast.OperationList{selected}
	}
	for _, fragment := range parsed.Fragments {
		d.fragments[fragment.Name] = fragment
	}
	for _, operation := range d.executed {
		for _, v := range operation.VariableDefinitions {
			if value, ok := d.evaluate(v.DefaultValue); ok {
				d.variables[v.Variable] = value
			}
		}
	}
	maps.Copy(d.variables, sent)
	return d
}

// operations has one for each root field that runs.
func (d *document) operations() (all []trial.Operation, err error) {
	size := 0
	for _, operation := range d.executed {
		for _, root := range d.collect(operation.SelectionSet) {
			o := trial.Operation{Protocol: trial.GraphQL, Name: root.name(), Input: inputOf(d.arguments(root))}
			o.Read = operation.Operation != ast.Mutation || o.Name == "__typename"
			if !o.Read {
				for _, inner := range d.namespaced(root) {
					o.OtherNames = append(o.OtherNames, o.Name+"."+inner.name())
				}
			}
			all, d.roots = append(all, o), append(d.roots, root)
			if size += len(o.Input); size > maxInputs || len(all) > maxOperations {
				return nil, ErrTooLarge
			}
		}
	}
	if len(all) == 0 { // every field is skipped
		all = []trial.Operation{{Protocol: trial.GraphQL, Read: true}}
	}
	return all, nil
}

// collect is the specification's CollectFields. With no schema, every type condition holds.
func (d *document) collect(selections ast.SelectionSet) (groups []fieldGroup) {
	visited, index := map[string]bool{}, map[[2]string]int{}
	var walk func(ast.SelectionSet)
	walk = func(selections ast.SelectionSet) {
		for _, selection := range selections {
			switch s := selection.(type) {
			case *ast.Field:
				if d.skips(s.Directives) {
					continue
				}
				id := [2]string{s.Alias, s.Name}
				if _, seen := index[id]; !seen {
					index[id], groups = len(groups), append(groups, nil)
				}
				groups[index[id]] = append(groups[index[id]], s)
			case *ast.InlineFragment:
				if !d.skips(s.Directives) {
					walk(s.SelectionSet)
				}
			case *ast.FragmentSpread:
				if fragment := d.fragments[s.Name]; fragment != nil && !visited[s.Name] && !d.skips(s.Directives) {
					visited[s.Name] = true
					walk(fragment.SelectionSet)
				}
			}
		}
	}
	walk(selections)
	return groups
}

func (d *document) skips(directives ast.DirectiveList) bool {
	return slices.ContainsFunc(directives, func(directive *ast.Directive) bool {
		condition := directive.Arguments.ForName("if")
		if condition == nil {
			return false
		}
		value, _ := d.evaluate(condition.Value)
		return directive.Name == "skip" && value == true || directive.Name == "include" && value == false
	})
}

// namespaced returns the fields with arguments under a root field that has none, as in
// mutation { pages { delete(id: 3) } }.
func (d *document) namespaced(root fieldGroup) []fieldGroup {
	if len(root[0].Arguments) > 0 {
		return nil
	}
	return slices.DeleteFunc(d.collect(root.selections()), func(g fieldGroup) bool { return len(g[0].Arguments) == 0 })
}

// arguments returns a root field's values by their arguments' names. A variable that it uses
// is there by its own name too, as a person sees it on the wire, unless an argument or a
// field of an input has that name. A variable that it does not use is left out.
func (d *document) arguments(root fieldGroup) object {
	arguments := slices.Clone(root[0].Arguments)
	for _, inner := range d.namespaced(root) {
		arguments = append(arguments, inner[0].Arguments...)
	}
	values, taken := object{}, map[string]bool{}
	var used []string
	for _, argument := range arguments {
		if value, ok := d.evaluate(argument.Value); ok && !taken[argument.Name] {
			values[argument.Name] = value
		}
		taken[argument.Name] = true
		walkValue(argument.Value, "", func(name string, v *ast.Value) {
			if v.Kind == ast.Variable {
				used = append(used, v.Raw)
			}
			if v.Kind != ast.Variable || v.Raw != name {
				taken[name] = true
			}
		})
	}
	for _, name := range used {
		if value, ok := d.variables[name]; ok && !taken[name] {
			values[name] = value
		}
	}
	return values
}

// walkValue visits a value and all within it, each with its name as a field of an input.
func walkValue(v *ast.Value, name string, visit func(name string, v *ast.Value)) {
	visit(name, v)
	for _, child := range v.Children {
		walkValue(child.Value, child.Name, visit)
	}
}

// evaluate reports false for a variable that was given no value. Unlike the parser's own,
// it keeps numbers as they were written.
func (d *document) evaluate(v *ast.Value) (value any, ok bool) {
	if v == nil {
		return nil, false
	}
	switch v.Kind {
	case ast.Variable:
		value, ok = d.variables[v.Raw]
		return value, ok
	case ast.IntValue, ast.FloatValue:
		return json.Number(v.Raw), true
	case ast.BooleanValue:
		return v.Raw == "true", true
	case ast.NullValue:
		return nil, true
	case ast.ListValue:
		items := make([]any, len(v.Children))
		for i, child := range v.Children {
			items[i], _ = d.evaluate(child.Value)
		}
		return items, true
	case ast.ObjectValue:
		fields := object{}
		for _, child := range v.Children {
			if value, ok := d.evaluate(child.Value); ok {
				fields[child.Name] = value
			}
		}
		return fields, true
	default:
		return v.Raw, true
	}
}

func inputOf(variables object) string {
	if variables == nil {
		variables = object{}
	}
	return match.Text(object{"variables": variables})
}
