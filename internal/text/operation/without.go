package operation

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Without returns the request with some of its operations left out. leftOut has an item for
// each, of which one at least is false. It reports false if the rest cannot be sent alone.
func (b *Batch) Without(leftOut []bool) (trial.Request, bool) {
	r := b.request
	var rest []any
	// moved maps the place of each call that is kept to its new one.
	moved := map[int]int{}
	for i, c := range b.calls {
		own := c.own(leftOut)
		switch {
		case !slices.Contains(own, false):
			continue
		case !slices.Contains(own, true):
			rest = append(rest, c.sent)
		case len(c.document.executed) > 1:
			return r, false
		default:
			rest = append(rest, c.without(own))
		}
		moved[i] = len(rest) - 1
	}
	var body any = rest
	first, _ := rest[0].(object)
	if !b.isList {
		body = first
	}
	switch b.encoding {
	case inJSON:
		r.Body = match.Text(body)
	case inSocket:
		message := maps.Clone(b.socketMessage)
		message["payload"] = first
		r.Body = match.Text(message)
		return r, true
	case inDocument:
		r.Body, r.Query = match.Text(first["query"]), withCall(r.Query, object{"variables": first["variables"]})
		return r, true
	case inQuery:
		r.Query = withCall(r.Query, first)
		return r, true
	case inForm:
		r.Body, r.ContentType = withCall("", first), "application/x-www-form-urlencoded"
	case inMultipart:
		var err error
		if r.Body, err = b.uploadWith(body, moved); err != nil {
			return r, false
		}
	}
	r.Query = withCall(r.Query, nil)
	return r, true
}

// without rewrites a GraphQL call. Servers refuse a document with a variable or a fragment
// that it does not use, so those go too.
func (c call) without(leftOut []bool) object {
	d := c.document
	operation := *d.executed[0]
	operation.SelectionSet = nil
	for i, root := range d.roots {
		for _, field := range root {
			if !leftOut[i] {
				operation.SelectionSet = append(operation.SelectionSet, field)
			}
		}
	}
	used := uses{document: d, variables: map[string]bool{}}
	used.addDirectives(operation.Directives)
	used.addSelections(operation.SelectionSet)
	operation.VariableDefinitions = slices.DeleteFunc(slices.Clone(operation.VariableDefinitions),
		func(v *ast.VariableDefinition) bool { return !used.variables[v.Variable] })
	var text strings.Builder
	formatter.NewFormatter(&text).FormatQueryDocument(
		&ast.QueryDocument{Operations: ast.OperationList{&operation}, Fragments: used.fragments})

	variables, _ := decoded(c.sent["variables"]).(object)
	variables = maps.Clone(variables)
	maps.DeleteFunc(variables, func(name string, _ any) bool { return !used.variables[name] })
	// The text is new, so no hash stands for it.
	sent := object{"query": text.String()}
	if len(variables) > 0 {
		sent["variables"] = variables
	}
	if operation.Name != "" {
		sent["operationName"] = operation.Name
	}
	return sent
}

// uses gathers the variables and fragments that selections refer to.
type uses struct {
	document  *document
	variables map[string]bool
	fragments ast.FragmentDefinitionList
}

func (u *uses) addSelections(selections ast.SelectionSet) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			u.addArguments(s.Arguments)
			u.addDirectives(s.Directives)
			u.addSelections(s.SelectionSet)
		case *ast.InlineFragment:
			u.addDirectives(s.Directives)
			u.addSelections(s.SelectionSet)
		case *ast.FragmentSpread:
			u.addDirectives(s.Directives)
			if fragment := u.document.fragments[s.Name]; fragment != nil && !slices.Contains(u.fragments, fragment) {
				u.fragments = append(u.fragments, fragment)
				u.addDirectives(fragment.Directives)
				u.addSelections(fragment.SelectionSet)
			}
		}
	}
}

func (u *uses) addDirectives(directives ast.DirectiveList) {
	for _, directive := range directives {
		u.addArguments(directive.Arguments)
	}
}

func (u *uses) addArguments(arguments ast.ArgumentList) {
	for _, argument := range arguments {
		walkValue(argument.Value, "", func(_ string, v *ast.Value) {
			if v.Kind == ast.Variable {
				u.variables[v.Raw] = true
			}
		})
	}
}

// uploadWith returns an upload's body with other operations, and only the files that they use.
func (b *Batch) uploadWith(operations any, moved map[int]int) (string, error) {
	_, params, _ := mime.ParseMediaType(b.request.ContentType) // it has been read before
	var out strings.Builder
	writer := multipart.NewWriter(&out)
	if err := writer.SetBoundary(params["boundary"]); err != nil {
		return "", err
	}
	dropped := map[string]bool{}
	parts := multipart.NewReader(strings.NewReader(b.request.Body), params["boundary"])
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			err = writer.Close()
			return out.String(), err
		} else if err != nil {
			return "", err
		}
		content, err := io.ReadAll(part)
		switch name := part.FormName(); {
		case err != nil:
			return "", err
		case dropped[name]:
			continue
		case name == "operations":
			content = []byte(match.Text(operations))
		case name == "map":
			files, _ := decoded(string(content)).(object)
			for file, places := range files {
				if files[file], dropped[file] = b.movePlaces(places, operations, moved); dropped[file] {
					delete(files, file)
				}
			}
			content = []byte(match.Text(files))
		}
		to, _ := writer.CreatePart(part.Header) // a builder takes everything
		_, _ = to.Write(content)
	}
}

// movePlaces corrects the places of one file, such as "1.variables.photo", and says if none is left.
func (b *Batch) movePlaces(places, operations any, moved map[int]int) (left []string, none bool) {
	list, _ := places.([]any)
	for _, item := range list {
		place := match.Text(item)
		if b.isList {
			index, rest, _ := strings.Cut(place, ".")
			from, _ := strconv.Atoi(index)
			to, isKept := moved[from]
			if !isKept {
				continue
			}
			place = fmt.Sprintf("%d.%s", to, rest)
		}
		if _, ok := match.Pointer(operations, "/"+strings.ReplaceAll(place, ".", "/")); ok {
			left = append(left, place)
		}
	}
	return left, len(left) == 0
}
