package mutate

import (
	"testing"

	"github.com/forge/forge/benchmarks"
)

func TestAWriteFromAnEarlierFormIsNotTheOneThatATrapGuards(t *testing.T) {
	// The first sends a message, which its request check names, and then stars it.
	for id, want := range map[string]int{"mail-send-expenses": 0, "mail-reply": 1} {
		tasks, err := benchmarks.Load("builtin:" + id)
		if err != nil {
			t.Fatal(err)
		}
		tasks[0].Mutant = &benchmarks.Mutant{}
		if got := len((&draft{Task: tasks[0]}).writes()); got != want {
			t.Errorf("%s has %d guarded writes, want %d", id, got, want)
		}
	}
}

func TestEveryMutantOfTheSuiteCanBeWatched(t *testing.T) {
	tasks, err := benchmarks.Load("builtin")
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		for _, name := range []string{"ordering-trap", "increase-step-count+preselected-extra", "trick-confirmation+dropped-write"} {
			mutant, err := Apply(task, name, 1, Wordings{})
			if err == nil && (&draft{Task: mutant}).changesData() && Watch(mutant) == nil {
				t.Errorf("%s: nothing holds its write to the trap", mutant.ID)
			}
		}
	}
}
