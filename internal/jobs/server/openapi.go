package server

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/version"
)

type object = map[string]any

var text = object{"type": "string"}

var parameters = map[string]object{
	"id":      {"in": "path", "required": true, "schema": text},
	"path":    {"in": "path", "required": true, "schema": text, "description": "as the list of artifacts gives it"},
	"state":   {"in": "query", "schema": object{"type": "string", "enum": states}},
	"limit":   {"in": "query", "schema": object{"type": "integer", "minimum": 1, "maximum": maxLimit, "default": defaultLimit}},
	"cursor":  {"in": "query", "schema": text, "description": "the next_cursor of the page before"},
	keyHeader: {"in": "header", "schema": text, "description": "the same key and body give the same job"},
}

var refusals = map[int]string{
	400: "The request is wrong, or names what the server does not allow",
	401: "The token is missing or wrong",
	404: "There is no such job or file",
	409: "The idempotency key was used with another body",
	413: "The body is too large",
	429: "The queue is full; see Retry-After",
}

// description collects the schemas of the types that the routes use.
type description struct {
	schemas map[string]*jsonschema.Schema
	err     error
}

// schema returns a reference to the schema of a type.
func (d *description) schema(t reflect.Type) object {
	if t == reflect.TypeFor[json.RawMessage]() {
		return object{"type": "object"}
	}
	stateNames := make([]any, len(states))
	for i, s := range states {
		stateNames[i] = string(s)
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage]():     {Type: "object"},
		reflect.TypeFor[benchmarks.Duration](): {Type: "string"},
		reflect.TypeFor[state]():               {Type: "string", Enum: stateNames},
	}})
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	d.schemas[name] = schema
	d.err = errors.Join(d.err, err)
	return object{"$ref": "#/components/schemas/" + name}
}

func asJSON(schema object) object { return object{"application/json": object{"schema": schema}} }

func (d *description) requestBody() object {
	var choices []object
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		ref := d.schema(reflect.TypeOf(kinds[kind]()).Elem())
		choices = append(choices, object{"allOf": []object{ref, {"properties": object{"kind": object{"const": kind}}}}})
	}
	return object{"required": true, "content": asJSON(object{"oneOf": choices})}
}

func (d *description) operation(r route) object {
	content := object{"application/octet-stream": object{}}
	if r.answer != nil {
		content = asJSON(d.schema(reflect.TypeOf(r.answer)))
	}
	responses := object{strconv.Itoa(r.status): object{"description": http.StatusText(r.status), "content": content}}
	operation := object{"operationId": r.id, "summary": r.summary, "responses": responses}
	if r.public {
		operation["security"] = []object{}
	} else {
		r.refusals = append(r.refusals, http.StatusUnauthorized)
	}
	for _, status := range r.refusals {
		responses[strconv.Itoa(status)] = object{"description": refusals[status],
			"content": asJSON(d.schema(reflect.TypeFor[refused]()))}
	}
	listed := []object{}
	for _, name := range r.parameters {
		parameter := maps.Clone(parameters[name])
		parameter["name"] = name
		listed = append(listed, parameter)
	}
	operation["parameters"] = listed
	if r.method == http.MethodPost {
		operation["requestBody"] = d.requestBody()
	}
	return operation
}

// describe answers with the API's OpenAPI description.
func (s *Server) describe(http.ResponseWriter, *http.Request) (any, error) {
	d := description{schemas: map[string]*jsonschema.Schema{}}
	paths := map[string]object{}
	for _, r := range s.routes() {
		path := strings.ReplaceAll(r.path, "...", "")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(r.method)] = d.operation(r)
	}
	return object{
		"openapi": "3.1.0",
		"info": object{"title": "forge job API", "version": "1",
			"description": "Evaluations of browser agents as jobs. Served by forge " + version.String() + "."},
		"security":   []object{{"token": []string{}}},
		"paths":      paths,
		"components": object{"schemas": d.schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, d.err
}
