package tune

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

// AgentChoice is what the user says about the agent of a stored run. A run folder
// may be a stranger's, so it cannot by itself make forge run a command or spend money.
type AgentChoice struct {
	// Name and Command are as [agents.Policy] takes them. Both may be empty.
	Name    string
	Command []string
	Setup   agents.Setup
	Trust   bool
}

// Rerun is a run with its inputs, loaded again and found unchanged.
type Rerun struct {
	Run *diagnose.Run
	// Suite has the run's tasks and agent.
	Suite experiments.Options
	// Policy is as File has it, if there is a file, without what the run's flags added.
	Policy agent.Policy
	File   string

	setup agents.Setup
}

// Reopen loads a run's inputs again. load makes the suite from the run's settings and
// its tasks' files, which hold what the evidence hides.
func Reopen(ctx context.Context, dir string, choice AgentChoice, load func(plan.Settings, []string) (experiments.Options, error)) (*Rerun, error) {
	run, err := diagnose.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := run.Plan
	if !p.Rules.Same(trial.CurrentRules) {
		return nil, fmt.Errorf("%s was judged by rules version %d, and this forge judges by version %d; "+
			"evaluate the agent again, and improve that run", run.Dir, p.Rules.Version(), trial.CurrentRules)
	}
	var sources []string
	for _, task := range p.Tasks {
		if task.Source == "" {
			return nil, fmt.Errorf("the run's task %q came from no file, so it cannot be run again", task.ID)
		}
		sources = append(sources, task.Source)
	}
	r := &Rerun{Run: run, Policy: p.Policy, setup: choice.Setup}
	if r.Suite, err = load(p.Settings, slices.Compact(sources)); err != nil {
		return nil, err
	}
	// A file can hold more tasks by now.
	digests := p.Digests()
	r.Suite.Tasks = slices.DeleteFunc(r.Suite.Tasks, func(t benchmarks.Task) bool { return digests[t.ID] == "" })
	if err := r.loadAgent(ctx, choice); err != nil {
		return nil, err
	}
	now, err := plan.New(plan.Inputs{Tasks: r.Suite.Tasks, Policy: r.Suite.Agent.Policy})
	if err != nil {
		return nil, err
	}
	now.Settings, now.Cases, now.Learned = p.Settings, p.Cases, p.Learned
	r.Suite.Learned = p.Learned
	if changes := slices.Concat(p.Differences(now), p.PolicyDifferences(now)); len(changes) > 0 {
		return nil, fmt.Errorf("%s no longer shows how the agent does: %s; evaluate it again, "+
			"or name the run's own policy with --agent and any command after --", run.Dir, strings.Join(changes, "; "))
	}
	return r, nil
}

func (r *Rerun) loadAgent(ctx context.Context, choice AgentChoice) (err error) {
	p := r.Run.Plan
	if name := cmp.Or(choice.Name, p.PolicySource); name != "" {
		if r.Policy, err = agents.Policy(name, nil); err != nil {
			return fmt.Errorf("the run's policy: %w; if it has moved, name it with --agent", err)
		}
		r.File = agents.File(name, r.Policy)
	}
	if err := choice.permits(p.Run, r.Policy); err != nil {
		return err
	}
	for _, task := range r.Suite.Tasks {
		if err := r.Run.CheckSite(task); err != nil {
			return err
		}
	}
	if len(choice.Command) > 0 {
		r.Policy.Command = choice.Command
	}
	if len(r.Policy.Command) > 0 {
		if err := r.setup.KeepBoundary("the run", p.Boundary); err != nil {
			return err
		}
	}
	// A guard that a flag turned off for the run stays on in any file that is written.
	if r.File == "" {
		r.Policy.Guard.Mode = ""
	}
	r.setup.Guard = cmp.Or(r.setup.Guard, p.Settings.Guard)
	r.setup.Gateway = r.setup.Gateway || p.Policy.Gateway
	r.setup.AllowEnv = slices.Concat(p.Policy.Env, r.setup.AllowEnv)
	r.Suite.Agent, err = r.Make(ctx, r.Policy)
	r.Suite.Agent.Source = r.File
	return err
}

// Make makes the agent of a policy, with what the flags added in the run.
func (r *Rerun) Make(ctx context.Context, policy agent.Policy) (experiments.Agent, error) {
	return r.setup.Make(ctx, policy, r.Suite.Tasks)
}

// permits refuses to run an agent that the user has neither run here nor vouched for.
func (c AgentChoice) permits(run string, policy agent.Policy) error {
	entries, err := history.Log{}.Entries()
	madeHere := slices.ContainsFunc(entries, func(e history.Entry) bool {
		return e.Run == run && (e.Kind == history.Run || e.Plan != "")
	})
	if agents.BuiltIn(policy) || madeHere || c.Trust || c.Name != "" || len(c.Command) > 0 {
		return err
	}
	return fmt.Errorf("the run is not in this folder's history, and its agent, %s, runs a command or costs money; "+
		"name its policy with --agent, or add --trust", policy.Agent)
}

// ForShrinking makes the agent that forge rca runs again to shrink a failure. Where
// it may not run, whyNot says so; an error is a wrong choice by the user.
func (c AgentChoice) ForShrinking(ctx context.Context, run *diagnose.Run) (a experiments.Agent, whyNot string, err error) {
	policy, setup := run.Plan.Policy, c.Setup
	named := c.Name != "" || len(c.Command) > 0
	switch {
	case c.Name != "":
		if policy, err = agents.Policy(c.Name, c.Command); err != nil {
			return a, "", err
		}
		if was := run.Plan.Policy.Agent; policy.Agent != was {
			return a, "", fmt.Errorf("the run's agent is %q, and --agent names %q; reruns need the same one", was, policy.Agent)
		}
	case named:
		policy.Command = c.Command
	case agents.BuiltIn(policy), c.Trust && len(policy.Command) > 0:
		setup = agents.Setup{}
		if source := run.Plan.PolicySource; source != "" {
			policy.Dir = filepath.Dir(source)
		}
	case len(policy.Command) > 0:
		return a, "it needs the agent's command to run again; add --trust, or name it after --", nil
	default:
		return a, "it needs the model to run again; name it or its policy file with --agent", nil
	}
	if len(policy.Command) > 0 {
		setup.Out, setup.Gateway = run.Dir, run.Plan.Policy.Gateway
		if err := setup.KeepBoundary("the run", run.Plan.Boundary); err != nil {
			return a, err.Error(), nil
		}
	}
	// Only a sandbox needs the tasks, to hide their files.
	var tasks []benchmarks.Task
	if setup.Sandbox == trial.InBubblewrap {
		for _, task := range run.Plan.Tasks {
			tasks = append(tasks, task.Task)
		}
	}
	a, err = setup.Make(ctx, policy, tasks)
	if err != nil && !named {
		return experiments.Agent{}, err.Error(), nil
	}
	return a, "", err
}
