package prereg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// maxFileMB has room for the digests of 100,000 tasks.
const maxFileMB = 32

// Write stores the plan in a new file. A file that holds this very plan is left
// as it is, and any other is never overwritten.
func (p *Plan) Write(path string) error {
	if old, err := Read(path); err == nil && old.Fingerprint == p.Fingerprint {
		return nil
	}
	folder, folderErr := filepath.Abs(filepath.Dir(path))
	project, projectErr := filepath.Abs(p.Project)
	back, backErr := filepath.Rel(folder, project)
	stored := *p
	stored.Project = filepath.ToSlash(back)
	data, err := json.MarshalIndent(stored, "", "  ")
	if err := errors.Join(folderErr, projectErr, backErr, err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	err = file.Write(path, append(data, '\n'), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and is not this plan; name another file with --out", path)
	}
	return err
}

// Read reads a plan file and checks its fingerprint. The plan can run once it has
// had [Plan.Load].
func Read(path string) (*Plan, error) {
	data, err := file.Read(path, maxFileMB)
	if err != nil {
		return nil, err
	}
	var p Plan
	err = json.Unmarshal(data, &p)
	switch {
	case p.Version > version:
		return nil, fmt.Errorf("%s has version %d, and this forge reads version %d; upgrade forge", path, p.Version, version)
	case err != nil:
		return nil, fmt.Errorf("%s is not a plan that forge plan wrote: %w", path, err)
	case p.Order == "" || len(p.Tasks) == 0:
		return nil, fmt.Errorf("%s is not a plan that forge plan wrote", path)
	}
	if fingerprint, err := p.fingerprint(); err != nil || fingerprint != p.Fingerprint {
		return nil, fmt.Errorf("%s was edited, and no longer matches its fingerprint; freeze a new plan instead", path)
	}
	p.Project = filepath.Join(filepath.Dir(path), filepath.FromSlash(p.Project))
	return &p, nil
}

// TaskNames returns the plan's tasks as [benchmarks.Load] takes them.
func (p *Plan) TaskNames() (names []string) {
	for _, task := range p.Tasks {
		names = append(names, p.locate(task))
	}
	return names
}

// Load readies a plan that was read from a file, and returns its [Plan.Main]. The
// suite holds its tasks as they are now. The candidate is a value of --agent, which
// a plan that has exactly one can do without.
func (p *Plan) Load(ctx context.Context, suite experiments.Options, setup agents.Setup, candidate string) (main experiments.ABOptions, err error) {
	if err := setup.KeepBoundary("the plan", p.boundary()); err != nil {
		return main, err
	}
	if candidate == "" {
		if len(p.Candidates) != 1 {
			return main, fmt.Errorf("the plan has %d candidates; name one with --candidate", len(p.Candidates))
		}
		candidate = p.locate(p.Candidates[0])
	}
	setup.Guard, setup.Gateway = p.Settings.Guard, p.Gateway
	setup.AllowEnv, suite.AllowEnv = p.AllowEnv, p.AllowEnv
	if suite.Agent, err = setup.Load(ctx, p.locate(p.Base), nil, suite.Tasks); err != nil {
		return main, fmt.Errorf("the plan's base: %w", err)
	}
	if err := p.attach(suite); err != nil {
		return main, err
	}
	a, err := setup.Load(ctx, candidate, nil, suite.Tasks)
	if err != nil {
		return main, fmt.Errorf("--candidate: %w", err)
	}
	return p.Main(a)
}

// attach gives a plan that was read from a file its tasks and its base, as they
// are now, and refuses any that has changed. The settings are the plan's; the
// suite says only how and where to run.
func (p *Plan) attach(suite experiments.Options) error {
	s := p.Settings
	suite.Trials, suite.Seed = s.Trials, s.Seed
	suite.Mutations, suite.Wordings = s.Mutations, s.Wordings
	suite.Screenshots, suite.Isolation = s.Screenshots, s.Isolation
	p.suite = suite
	now, err := runPlan(suite)
	if err != nil {
		return err
	}
	was := plan.Plan{Settings: s, Cases: now.Cases}
	for _, task := range p.Tasks {
		was.Tasks = append(was.Tasks, plan.Task{ID: task.ID, Digest: task.Digest})
	}
	changes := was.Differences(now)
	if !p.Base.matches(now) {
		changes = append(changes, fmt.Sprintf("the base, %s, has changed", p.Base.Source))
	}
	if changes != nil {
		return fmt.Errorf("the plan's inputs have changed since it was frozen: %s", strings.Join(changes, "; "))
	}
	main, err := runPlan(p.mainStage())
	if err == nil && order(main) != p.Order {
		return errors.New("the plan's inputs have changed since it was frozen: the mutations apply to other tasks")
	}
	return err
}

// boundary is the one that the plan was frozen with.
func (p *Plan) boundary() trial.Boundary {
	if !p.Bubblewrap {
		return trial.Boundary{Kind: trial.OnHost}
	}
	var view trial.View
	for _, mount := range p.Mounts {
		if !filepath.IsAbs(mount) {
			mount = filepath.Join(p.Project, mount)
		}
		view.Mounts = append(view.Mounts, mount)
	}
	return trial.Boundary{Kind: trial.InBubblewrap, View: &view}
}

// locate returns an item's source as seen from the working directory.
func (p *Plan) locate(item Item) string {
	if filepath.IsAbs(item.Source) || strings.HasPrefix(item.Source, "builtin:") {
		return item.Source
	}
	path := filepath.Join(p.Project, item.Source)
	if info, err := os.Stat(path); item.ID == "" && (err != nil || info.IsDir()) {
		return item.Source // The name of an agent.
	}
	return path
}
