package agents

import (
	"context"
	"fmt"
	"os"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/inputs"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

// Confined is [New] for a command that runs under bubblewrap. It may read its own
// files and the mounts, but not the tasks, what they name, or the run folder out.
func Confined(ctx context.Context, policy agent.Policy, tasks []benchmarks.Task, mounts inputs.Mounts, out string) (experiments.Agent, error) {
	if !takesCommand(policy.Agent) {
		return experiments.Agent{}, fmt.Errorf("bubblewrap confines an agent's command, and the agent %q has none", policy.Agent)
	}
	hide := []string{".forge"}
	if out != "" {
		hide = append(hide, out)
	}
	for _, task := range tasks {
		resolved, _, err := task.Resolve(os.LookupEnv)
		if err != nil {
			return experiments.Agent{}, err
		}
		if !inputs.Builtin(task.Source) {
			hide = append(hide, task.Source)
		}
		// A site that is the project's whole folder cannot be hidden from an agent in it.
		if dir, err := sandbox.Real(resolved.Path(resolved.Site.Dir)); err == nil && resolved.Site.Dir != "" {
			if home, err := sandbox.Real(policy.Dir); err == nil && !sandbox.Within(dir, home) {
				hide = append(hide, dir)
			}
		}
	}
	own, err := mounts.OfAgent(policy)
	if err != nil {
		return experiments.Agent{}, err
	}
	confine, err := sandbox.NewBubblewrap(ctx, append(own, mounts...), hide)
	if err != nil {
		return experiments.Agent{}, err
	}
	a, err := build(policy, tasks, 0, confine)
	// It cannot write to its files, so no trial needs a copy of them.
	a.Remake, a.Boundary = nil, trial.Boundary{Kind: trial.InBubblewrap}
	return a, err
}
