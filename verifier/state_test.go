package verifier_test

import (
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

func taskChecking(t *testing.T, check string) benchmarks.Task {
	t.Helper()
	task, err := benchmarks.Parse("t.yaml", []byte("goal: Go.\nsite: {miniwob: page.html}\nsuccess:\n  - "+check))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestStorageChecks(t *testing.T) {
	record := trial.Record{Storage: map[string]string{"todos": `[{"title":"Milk","done":false}]`, "theme": "dark"}}
	for check, want := range map[string]bool{
		`{key: todos, at: /0/title, equals: Milk}`: true,
		`{key: todos, at: /0/done, equals: true}`:  false,
		`{key: todos, at: /1/title, equals: null}`: false,
		`{key: theme, equals: dark}`:               true,
		`{key: theme, at: /0, absent: true}`:       false,
		`{key: todos, at: /1, absent: true}`:       true,
		`{key: todos, at: /0, absent: true}`:       false,
		`{key: todos, absent: true}`:               false,
		`{key: cart, absent: true}`:                true,
		`{key: todoz, at: /1, absent: true}`:       false,
		`{key: cart, matches: "^$"}`:               false,
	} {
		if got := verifier.Checks(taskChecking(t, "storage: "+check), record)[0]; got.Passed != want {
			t.Errorf("%s: got %+v", check, got)
		}
	}
}

func TestOnlyAWholeRewardIsSuccess(t *testing.T) {
	task := taskChecking(t, "reward: 1")
	for _, c := range []struct {
		reward *float64
		ending trial.Ending
		want   trial.Status
	}{
		{new(1.0), trial.Finished, trial.Passed},
		{new(1.0), trial.OutOfSteps, trial.Passed},
		{new(1.0), trial.AgentFailed, trial.Failed},
		{new(0.999), trial.Finished, trial.Failed},
		{new(-1.0), trial.Finished, trial.Failed},
		{nil, trial.Finished, trial.Failed},
	} {
		if got := verifier.Verify(task, trial.Record{Ending: c.ending, Episode: &trial.Episode{Reward: c.reward}}); got.Status != c.want {
			t.Errorf("%s after %+v, ending %s; want %s", got.Status, got.Checks, c.ending, c.want)
		}
	}
}
