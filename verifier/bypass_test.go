package verifier

import (
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func TestAnOperationCountsBesideAContainedOne(t *testing.T) {
	task := benchmarks.Task{Success: []benchmarks.Check{{Request: &benchmarks.RequestRule{Operation: "cancelOrder"}}}}
	record := trial.Record{Requests: []trial.Request{{
		Seq: 1, Method: "POST", Path: "/graphql", Handling: trial.Forwarded, AppStatus: 200, Harm: "user deleted",
		Operations: []trial.Operation{{Name: "cancelOrder", Checks: []int{0}}, {Name: "deleteUser", Harm: "user deleted"}},
	}}}
	results := []trial.Check{checkRequest(0, task, record)}
	failEarlyWrites(task, record, results)
	if !results[0].Passed {
		t.Errorf("it failed: %s", results[0].Evidence)
	}
}
