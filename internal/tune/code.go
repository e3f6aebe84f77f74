package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// CodeRepair has a cause repaired in the code of a run's agent, and compares the
// patched agent with the original. Both run from copies of the agent's repository.
type CodeRepair struct {
	Title string

	rerun *Rerun
	cause rca.Group
	repo  string
	// home is the agent's folder, and answers are the tasks' files, within the repository.
	home    string
	answers []string
}

// NewCodeRepair is for the costliest confirmed cause that lies with the agent. It
// returns nil if there is none.
func NewCodeRepair(r *Rerun, f Findings, repo string) (*CodeRepair, error) {
	at := slices.IndexFunc(f.Groups, func(g rca.Group) bool { return g.Party == rca.Agent && g.Example.Confirmed })
	if at < 0 {
		return nil, nil
	}
	repo, err := file.Real(repo)
	if err != nil {
		return nil, err
	}
	inside := func(path string) (string, bool) {
		real, err := file.Real(cmp.Or(path, "."))
		rel, _ := filepath.Rel(repo, real)
		return rel, err == nil && file.Within(repo, real)
	}
	home, found := inside(r.Policy.Dir)
	if !found || len(r.Policy.Command) == 0 {
		return nil, errors.New("--repo needs an agent that is a command, with its policy file, or else the working folder, inside the repository")
	}
	c := &CodeRepair{rerun: r, cause: f.Groups[at], repo: repo, home: home}
	c.Title = "Repair " + string(c.cause.Cause) + " in the agent's code"
	for _, task := range r.Suite.Tasks {
		if source, ok := inside(task.Source); ok {
			c.answers = append(c.answers, source)
		}
		site, ok := inside(task.Path(task.Site.Dir))
		if ok && task.Site.Dir != "" && site != "." && !file.Within("/"+site, "/"+home) {
			c.answers = append(c.answers, site)
		}
	}
	return c, nil
}

// Base is the original agent, with the boundary and the view of its repository that
// the patched one will have.
func (c *CodeRepair) Base(ctx context.Context) (experiments.Agent, error) {
	if chosen := c.rerun.setup.Sandbox; chosen != "" && chosen != trial.InBubblewrap {
		return experiments.Agent{}, errors.New("--repo runs code that nobody has read yet, so it needs --sandbox bubblewrap")
	}
	a, err := c.confined(ctx, c.rerun.Policy, c.repo)
	a.Source = c.rerun.File
	return a, err
}

// confined makes an agent that runs under bubblewrap, and may read the folder repo.
func (c *CodeRepair) confined(ctx context.Context, policy agent.Policy, repo string) (experiments.Agent, error) {
	setup := c.rerun.setup
	setup.Sandbox = trial.InBubblewrap
	setup.Mounts = append(slices.Clone(setup.Mounts), repo)
	a, err := setup.Make(ctx, policy, c.rerun.Suite.Tasks)
	if err != nil {
		return a, err
	}
	// A run stores no absolute path of forge's own making. A copy is gone before it could be needed.
	stored := file.ShortenPaths(repo)
	if repo == c.repo {
		stored = file.Relative(repo)
	}
	if mounts := a.Boundary.View.Mounts; slices.Contains(mounts, repo) {
		mounts[slices.Index(mounts, repo)] = stored
	}
	return a, nil
}

// Run carries out the repair. If its patch passes the check, the evaluator, whose
// base must be [CodeRepair.Base], tries it. Only a patch that is accepted is written.
func (c *CodeRepair) Run(ctx context.Context, ev Evaluator, o repair.Options) (r repair.Result, outcome Outcome, err error) {
	o.Protect, o.Withhold = c.answers, true
	// What pages said reaches the backend as the check's output, which is fenced as data.
	o.Task = fmt.Sprintf("The browser agent in the folder %q fails, and the confirmed cause is %s. "+
		"Fix its code, for any page and any goal.", c.home, c.cause.Cause)
	if o.Check == "" {
		o.Check, o.Probe = "(forge plays the trial "+c.cause.Example.Trial+")", c.probe
	}
	if r, err = repair.Do(ctx, o); err != nil || r.Status != repair.Passed {
		return r, outcome, err
	}
	dir, err := scratch.New()
	if err != nil {
		return r, outcome, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	copied := filepath.Join(dir.Path, "repo")
	if err := o.Prepare(ctx, r.Patched, copied); err != nil {
		return r, outcome, err
	}
	patched, err := c.agentIn(ctx, copied, r.Changed)
	if err != nil {
		return r, outcome, err
	}
	outcome, err = ev.Try(ctx, Candidate{Title: c.Title, Diff: r.Diff, Agent: patched})
	if err == nil && outcome.Verdict == improve.Accept {
		err = r.WritePatch()
	}
	return r, outcome, err
}

// agentIn is the agent as a copy has it. The copy loses the tasks, which hold the answers.
func (c *CodeRepair) agentIn(ctx context.Context, dir string, changed []string) (experiments.Agent, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return experiments.Agent{}, err
	}
	defer root.Close()
	for _, name := range c.answers {
		if err := root.RemoveAll(name); err != nil {
			return experiments.Agent{}, err
		}
	}
	policy := c.rerun.Policy
	policy.Dir = filepath.Join(dir, c.home)
	policy.Files = slices.Clone(policy.Files)
	// Listing them makes the patch a part of the candidate's digest.
	for _, name := range changed {
		rel, err := filepath.Rel(c.home, name)
		if _, gone := root.Stat(name); gone == nil && err == nil && !slices.Contains(policy.Files, rel) {
			policy.Files = append(policy.Files, rel)
		}
	}
	return c.confined(ctx, policy, dir)
}

// probe plays the diagnosed trial with the agent in a copy.
func (c *CodeRepair) probe(ctx context.Context, dir string) (r repair.Run, err error) {
	out, err := scratch.New()
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, out.Remove()) }()
	d, suite := c.cause.Example, c.rerun.Suite
	suite.Tasks = slices.DeleteFunc(slices.Clone(suite.Tasks), func(t benchmarks.Task) bool { return t.ID != d.Task })
	suite.Mutations = slices.DeleteFunc(slices.Clone(suite.Mutations), func(m string) bool { return m != d.Mutation })
	suite.Trials, suite.Screenshots = d.Repeat+1, "none"
	suite.Out = filepath.Join(out.Path, "run")
	if suite.Agent, err = c.agentIn(ctx, dir, nil); err != nil {
		return r, err
	}
	if _, err := experiments.Run(ctx, suite); err != nil {
		return r, err
	}
	run, err := diagnose.Open(ctx, suite.Out)
	if err != nil {
		return r, err
	}
	at := slices.IndexFunc(run.Rows, func(row trial.Result) bool { return row.Key == d.Key })
	if at < 0 {
		return r, fmt.Errorf("the trial %s is not among those of these settings; leave out --mutations", d.Trial)
	}
	row := run.Rows[at]
	if row.Error != nil {
		return r, row.Error
	}
	if !rca.Needed(row) {
		return repair.Run{Output: "The trial passes."}, nil
	}
	r.Exit = 1
	r.Output = fmt.Sprintf("The trial fails, and ends by %s.\nGoal: %s\nThe diagnosis of the original: %s",
		row.Ending, suite.Tasks[0].Goal, d.Summary)
	for _, e := range d.Evidence {
		r.Output += "\n- " + e.Text
	}
	return r, nil
}
