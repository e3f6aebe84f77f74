package permit_test

import (
	"testing"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/tune/repair/permit"
)

func FuzzPlannerNeverGetsMoreThanTheExecutor(f *testing.F) {
	for _, command := range []string{"go test ./...", "env -u A timeout 5 cat 'a b'", "sed -i s/a/b/ x", "git -C .. log", "find . -exec", "python -m", "a=$(b) c >d"} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		planner, executor := permit.Command(strategy.Planner, command), permit.Command(strategy.Executor, command)
		if planner.ID != executor.ID || planner.Reason == "" || planner.Decision != permit.Block && planner.Decision != executor.Decision {
			t.Errorf("%q: the planner gets %+v, and the executor %+v", command, planner, executor)
		}
	})
}
