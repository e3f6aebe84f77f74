package server

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

type described struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

// Every answer that the description lists is provoked, and must fit its schema.
func TestDescriptionAgreesWithTheRoutes(t *testing.T) {
	config := newConfig(t)
	config.Queue = 2
	a := start(t, config)
	var doc struct {
		Paths map[string]map[string]struct {
			RequestBody described
			Responses   map[string]described
		}
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	served := a.want(200, "GET", "/v1/openapi.json", "", "Authorization", "").body
	must(t, json.Unmarshal(bytes.ReplaceAll(served, []byte("#/components/schemas/"), []byte("#/$defs/")), &doc))
	validate := func(d described, body []byte) error {
		schema := d.Content["application/json"].Schema
		if schema == nil {
			return nil
		}
		schema.Defs = doc.Components.Schemas
		resolved, err := schema.Resolve(nil)
		must(t, err)
		var value any
		must(t, json.Unmarshal(body, &value))
		return resolved.Validate(value)
	}

	const abJob = `{"kind":"ab","tasks":["a.yaml"],"base":"idle","candidate":"liar","seed":0,"max_time":"1m","max_harm":0}`
	for body, valid := range map[string]bool{validJob: true, abJob: true, strings.Replace(abJob, `"ab"`, `"evaluate"`, 1): false, `{"kind":"evaluate"}`: false} {
		if err := validate(doc.Paths["/v1/jobs"]["post"].RequestBody, []byte(body)); (err == nil) != valid {
			t.Errorf("%s: got %v", body, err)
		}
	}
	id := a.want(202, "POST", "/v1/jobs", abJob, keyHeader, "k").ID
	_, err := a.store.claim()
	must(t, err)
	must(t, a.store.finish(id, progress{1, 2}, ending{failed, new(4), problem{Code: labFailed, Message: "no browser"}, []byte(`{"trials":1}`)}))
	write(t, a.data(jobsDir, id, runDir), map[string]string{"report.md": "text"})
	a.want(202, "POST", "/v1/jobs", validJob)
	a.want(202, "POST", "/v1/jobs", validJob)

	operations := 0
	for path, methods := range doc.Paths {
		good := strings.NewReplacer("{id}", id, "{path}", "report.md").Replace(path)
		for method, operation := range methods {
			operations++
			for code, response := range operation.Responses {
				status, _ := strconv.Atoi(code)
				args := map[int][]string{
					200: {good, ""}, 202: {good, abJob, keyHeader, "k"}, 400: {good + "?limit=0", "{}"}, 401: {good, "", "Authorization", "Bearer wrong"},
					404: {strings.Replace(good, id, "unknown", 1), ""}, 409: {good, validJob, keyHeader, "k"}, 413: {good, strings.Repeat(" ", maxBody+1)}, 429: {good, validJob},
				}[status]
				got := a.want(status, strings.ToUpper(method), args[0], args[1], args[2:]...)
				if err := validate(response, got.body); err != nil {
					t.Errorf("%s %s %d: %v", method, path, status, err)
				}
			}
			if _, guarded := operation.Responses["401"]; guarded == slices.Contains([]string{"/healthz", "/v1/openapi.json"}, path) {
				t.Errorf("%s %s: needs a token is %v", method, path, guarded)
			}
		}
		a.want(405, "PUT", good, "")
	}
	if operations != len(a.routes()) {
		t.Errorf("%d operations are described, and %d routed", operations, len(a.routes()))
	}
	a.want(404, "GET", "/v1/other", "")
}
