package recorder

import (
	"maps"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// NeedsDeclaredOnly reports whether a task must be recorded with [Options.DeclaredOnly].
// A page that may reach every origin can send any of the task's variables there, so
// each must be named by --allow-env.
func NeedsDeclaredOnly(task benchmarks.Task, trust bool, allowEnv []string) (bool, error) {
	access := lab.Config{Trust: trust, AllowEnv: allowEnv}
	_, named, err := access.Resolve(Playable(task))
	if err != nil || trust {
		return false, err
	}
	return mounts.CheckVariables(task, "any origin", slices.Collect(maps.Keys(named)), allowEnv) != nil, nil
}
