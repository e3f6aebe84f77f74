package agents

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/trial"
)

// confined is [New] for a command that runs under bubblewrap. It may read its own
// files and the mounts, but not what a stored run hid, the tasks, what they name, or
// the run folder.
func (s Setup) confined(ctx context.Context, policy agent.Policy, tasks []benchmarks.Task) (experiments.Agent, error) {
	if !takesCommand(policy.Agent) {
		return experiments.Agent{}, fmt.Errorf("bubblewrap confines an agent's command, and the agent %q has none", policy.Agent)
	}
	// The plan records view.Hidden but not hide, so a path that comes from a
	// variable goes in hide.
	hide := []string{".forge"}
	if s.Out != "" {
		hide = append(hide, s.Out)
	}
	view := trial.View{Mounts: s.Mounts, Hidden: slices.Clone(s.hidden)}
	for _, task := range tasks {
		resolved, _, err := task.Resolve(os.LookupEnv)
		if err != nil {
			return experiments.Agent{}, err
		}
		if !mounts.Builtin(task.Source) {
			view.Hidden = append(view.Hidden, task.Source)
		}
		dir := siteToHide(resolved, policy)
		switch {
		case dir == "":
		case resolved.Site.Dir == task.Site.Dir:
			view.Hidden = append(view.Hidden, task.Path(task.Site.Dir))
		default:
			hide = append(hide, dir)
		}
	}
	own, err := mounts.Mounts(view.Mounts).OfAgent(policy)
	if err != nil {
		return experiments.Agent{}, err
	}
	confine, err := sandbox.NewBubblewrap(ctx, append(own, view.Mounts...), append(hide, view.Hidden...))
	if err != nil {
		return experiments.Agent{}, err
	}
	a, err := build(policy, tasks, s.MaxCost, confine)
	view = trial.View{Mounts: tidyPaths(view.Mounts), Hidden: tidyPaths(view.Hidden)}
	// It cannot write to its files, so no trial needs a copy of them.
	a.Remake = nil
	a.Boundary = trial.Boundary{Kind: trial.InBubblewrap, View: &view}
	return a, err
}

// siteToHide returns the folder of a task's site, if it has one. A site that is the
// project's whole folder cannot be hidden from an agent in it, and does not count.
func siteToHide(task benchmarks.Task, policy agent.Policy) string {
	dir, err := file.Real(task.Path(task.Site.Dir))
	if err != nil || task.Site.Dir == "" {
		return ""
	}
	if home, err := file.Real(policy.Dir); err != nil || file.Within(dir, home) {
		return ""
	}
	return dir
}

// tidyPaths returns paths as a [trial.View] keeps them: as they were given, sorted, and each once.
func tidyPaths(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
