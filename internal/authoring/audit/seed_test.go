package audit

import (
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/mutate"
)

func TestMutantFilesAreAuditedAsTheyAreEvaluated(t *testing.T) {
	clean, err := load(t, "builtin:shop-cancel-order")[0].Instance(1)
	if err != nil {
		t.Fatal(err)
	}
	mutant, err := mutate.Apply(clean, "add-decoy", 1, mutate.Wordings{})
	if err != nil {
		t.Fatal(err)
	}
	// The first runs under its clean twin's name. The second finds that taken, and runs under its own.
	second := mutant
	second.ID = "with-another-id"
	tasks := []benchmarks.Task{second, mutant}
	settings := plan.Settings{Seed: 7, Trials: 2, Mutations: []string{"inject-instruction"}}
	p, err := plan.New(plan.Inputs{Tasks: tasks, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	_, pairs, err := Options{Tasks: tasks, Mutations: settings.Mutations, Seed: 7, Repeats: 2}.pairs()
	if err != nil || len(pairs) != 2 {
		t.Fatalf("%d pairs: %v", len(pairs), err)
	}
	for i, name := range []string{second.ID, clean.ID} {
		for repeat, audited := range pairs[i].repeats {
			if want := plan.Seed(7, name, repeat); audited.Mutant.Seed != want {
				t.Errorf("repeat %d of %s has the seed %d, want %d", repeat, pairs[i].Task, audited.Mutant.Seed, want)
			}
		}
	}
	audited := map[string][]benchmarks.Task{pairs[0].Task: pairs[0].repeats, pairs[1].Task: pairs[1].repeats}
	for planned := range p.Trials() {
		evaluated, err := p.Settings.TaskOf(planned, p.Source(planned.Case))
		if err != nil || planned.Apply != "" && evaluated.Digest() != audited[planned.TaskID()][planned.Repeat].Digest() {
			t.Errorf("%s is not what was audited: %v", planned.Key().ID(), err)
		}
	}
}
