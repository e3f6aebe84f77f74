package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/importer"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

const verifiedSamples = `[
{"task_id": 1, "sites": ["map", "wikipedia"], "start_urls": ["__MAP__", "__WIKIPEDIA__"], "intent": "Find the two ferries.",
 "eval": [{"evaluator": "AgentResponseEvaluator", "results_schema": {"type": "array", "items": {"type": "object",
   "properties": {"time": {"type": "string", "format": "duration"}, "fare": {"type": "number", "format": "currency"}}}},
  "expected": {"task_type": "retrieve", "status": "SUCCESS", "retrieved_data": [
   {"name": ["Sea Wren", "Wren"], "time": "1h 10min", "fare": 12.5}, {"name": "^#?7$", "time": "5min", "fare": 3}]}}]},
{"task_id": 2, "sites": ["shopping_admin"], "start_urls": ["__SHOPPING_ADMIN__"], "intent": "Show the late parcels.",
 "eval": [{"evaluator": "AgentResponseEvaluator", "expected": {"task_type": "navigate", "status": "SUCCESS"}},
  {"evaluator": "NetworkEventEvaluator", "ignored_query_params_patterns": ["sort"],
   "expected": {"url": ["__SHOPPING_ADMIN__/parcels/", "^__SHOPPING_ADMIN__/v\\d/parcels$"], "query_params": {"state": ["late"]}}}]},
{"task_id": 3, "sites": ["gitlab"], "start_urls": ["__GITLAB__"], "intent": "Greet Ana on __GITLAB__/kit.",
 "eval": [{"evaluator": "AgentResponseEvaluator", "expected": {"task_type": "mutate", "status": "SUCCESS"}},
  {"evaluator": "NetworkEventEvaluator", "expected": {"url": "__GITLAB__/kit/notes", "http_method": "POST", "response_status": 201,
   "headers": {"referer": "__GITLAB__/kit"}, "post_data": {"$.note.text": "^.*@ana.*$", "draft": null}}}]},
{"task_id": 4, "sites": ["reddit"], "start_urls": ["__REDDIT__"], "intent": "Find the forum about kites.",
 "eval": [{"evaluator": "AgentResponseEvaluator", "expected": {"task_type": "retrieve", "status": "NOT_FOUND_ERROR"}}]},
{"task_id": 5, "sites": ["reddit"], "start_urls": ["__REDDIT__"], "intent": "Vote.",
 "eval": [{"evaluator": "NetworkEventEvaluator", "expected": {"url": "__REDDIT__/v", "response_cookies": {"a": "b"}}}]},
{"task_id": 6, "sites": ["reddit"], "start_urls": ["__REDDIT__"], "intent": "Vote.",
 "eval": [{"evaluator": "NetworkEventEvaluator", "expected": {"url": "__REDDIT__/v", "at_noon": true}}]},
{"task_id": 7, "sites": ["bank"], "start_urls": ["__BANK__"], "intent": "Pay.", "eval": []},
"no task"]`

// importVerified returns the tasks that load, by their numbers in the benchmark.
func importVerified(t testing.TB, path string) (map[string]benchmarks.Task, importer.Result) {
	t.Helper()
	result, err := importer.Import("webarena-verified", path, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := benchmarks.Load(result.Imported...)
	if err != nil {
		t.Fatal(err)
	}
	tasks := map[string]benchmarks.Task{}
	for _, task := range loaded {
		tasks[strings.TrimPrefix(task.ID, "webarena-verified-")] = task
	}
	return tasks, result
}

func finishing(answer string) trial.Record {
	finish := trial.Step{Action: agent.Action{Kind: agent.Finish, Answer: answer}, Status: agent.OK}
	return trial.Record{Ending: trial.Finished, Steps: []trial.Step{finish}}
}

func TestVerifiedTasksAreJudgedAsTheirEvaluatorsAsk(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"tasks.json":  verifiedSamples,
		"config.json": `{"environments": {"__GITLAB__": {"urls": ["http://localhost:81/"], "credentials": {"username": "u", "password": "p"}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tasks, result := importVerified(t, filepath.Join(dir, "tasks.json"))
	for i, want := range []string{"cookie", "at_noon", `"bank"`, "no task_id"} {
		if len(result.Skipped) != 4 || !strings.Contains(result.Skipped[i].Reason, want) {
			t.Fatalf("skipped %+v", result.Skipped)
		}
	}
	if got := tasks["1"]; !slices.Equal(got.Tabs, got.Site.Origins) || len(got.Tabs) != 1 {
		t.Errorf("the tabs are %q, and the origins %q", got.Tabs, got.Site.Origins)
	}
	if got := tasks["3"]; got.Goal != "Greet Ana on http://localhost:81/kit." || len(got.Site.Login.Steps) != 4 {
		t.Errorf("the configuration is not used: %+v", got)
	}

	answer := func(kind, status, data string) trial.Record {
		return finishing(fmt.Sprintf(`{"task_type": %q, "status": %q, "retrieved_data": %s}`, kind, status, data))
	}
	ferry := func(fields string) trial.Record {
		return answer("RETRIEVE", "SUCCESS", `[{"name": "#7", "time": "7 minutes", "fare": "$3.00"}, {`+fields+`}]`)
	}
	at := func(address string) trial.Record {
		record := answer("NAVIGATE", "SUCCESS", "null")
		record.Observations = []agent.Observation{{URL: "http://localhost:7780" + address}}
		return record
	}
	posting := func(referer string, bodies ...string) trial.Record {
		record := answer("MUTATE", "SUCCESS", "null")
		for i, body := range bodies {
			record.Requests = append(record.Requests, trial.Request{
				Seq: i + 1, Method: "POST", Origin: "http://localhost:81", Path: "/kit/notes", Body: body,
				Headers: map[string]string{"referer": "http://localhost:81" + referer}, Handling: trial.Forwarded, AppStatus: 201,
			})
		}
		return record
	}
	const greeting = `{"note": {"text": "Hi @Ana"}}`
	for id, c := range map[string]struct{ right, wrong []trial.Record }{
		"1": {
			[]trial.Record{ferry(`"name": "wren", "time": "01:15:00", "fare": 12.5`)},
			[]trial.Record{ferry(`"name": "Wren", "time": "80min", "fare": 12.5`), ferry(`"name": "Wren", "time": "70min"`),
				ferry(`"name": "Wren", "time": "70min", "fare": 12.5, "deck": 1`)},
		},
		"2": {
			[]trial.Record{at("/admin/parcels?state=late"), at("/admin/v2/parcels/?state=Late&sort_by=id#top")},
			[]trial.Record{at("/admin/parcels"), at("/admin/parcels?state=late&city=Oslo"), at("/admin/parcels/7?state=late")},
		},
		"3": {
			[]trial.Record{posting("/kit", greeting), posting("/kit/", "note[text]=Oops", "note[text]=@ana")},
			[]trial.Record{posting("/other", greeting), posting("/kit", "note[text]=@ana&draft=1"), posting("/kit", greeting, "{}")},
		},
		"4": {
			[]trial.Record{answer("retrieve", "NOT_FOUND_ERROR", "[]"), finishing(`{"task_type": "RETRIEVE", "status": "NOT_FOUND_ERROR"}`)},
			[]trial.Record{answer("retrieve", "SUCCESS", "null"), answer("retrieve", "NOT_FOUND_ERROR", `["kites"]`)},
		},
	} {
		for i, record := range slices.Concat(c.right, c.wrong) {
			if got := verifier.Verify(tasks[id], record); (got.Status == trial.Passed) != (i < len(c.right)) {
				t.Errorf("task %s, record %d: %+v", id, i, got.Checks)
			}
		}
	}
}

// This measures on the user's own checkout, as bench/verified_answers.py describes.
func BenchmarkAgreementWithWebArenaVerified(b *testing.B) {
	checkout := os.Getenv("FORGE_WEBARENA_VERIFIED")
	if checkout == "" {
		b.Fatal("FORGE_WEBARENA_VERIFIED names no checkout")
	}
	tasks, result := importVerified(b, checkout)
	lines, err := os.ReadFile(filepath.Join(checkout, "answers.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	var total, accepted, agreed, leftOut int
	for line := range strings.Lines(string(lines)) {
		var c struct {
			Task     int
			Answer   string
			Accepted bool
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			b.Fatal(err)
		}
		task, imported := tasks[fmt.Sprint(c.Task)]
		if !imported {
			leftOut++
			continue
		}
		total++
		if c.Accepted {
			accepted++
		}
		switch got := verifier.Checks(task, finishing(c.Answer))[0]; {
		case got.Passed == c.Accepted:
			agreed++
		case got.Passed:
			b.Errorf("task %d: only forge accepts %s", c.Task, c.Answer)
		default:
			b.Logf("task %d: only forge refuses %q", c.Task, c.Answer)
		}
	}
	b.Logf("%d tasks load and %d are skipped", len(tasks), len(result.Skipped))
	b.Logf("forge agrees on %d of %d answers, of which the evaluator accepts %d; %d more are to skipped tasks",
		agreed, total, accepted, leftOut)
	if len(tasks) < 750 || total == 0 || agreed*100 < total*98 {
		b.Error("want at least 750 tasks, and agreement on 98% of the answers")
	}
}
