package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

// rerun is a run with its inputs, loaded again and found unchanged.
type rerun struct {
	run *diagnose.Run
	// suite has the run's settings, where no flag replaces them.
	suite experiments.Options
	// policy is as file has it, if there is a file. make adds what flags added in the run.
	policy agent.Policy
	file   string
	make   func(agent.Policy) (experiments.Agent, error)
}

func (f *runFlags) reopen(cmd *cobra.Command, args []string) (r rerun, err error) {
	names, command := splitCommand(cmd, args)
	if len(names) != 1 {
		return r, errors.New("name one run folder: forge improve RUN")
	}
	if r.run, err = diagnose.Open(cmd.Context(), names[0]); err != nil {
		return r, err
	}
	if rules := r.run.Plan.Rules; !rules.Same(trial.CurrentRules) {
		return r, fmt.Errorf("%s was judged by rules version %d, and this forge judges by version %d; evaluate the agent again, and improve that run",
			r.run.Dir, rules.Version(), trial.CurrentRules)
	}
	if r.suite, err = f.suiteOf(cmd, r.run.Plan); err != nil {
		return r, err
	}
	p := r.run.Plan
	r.policy = p.Policy
	if name := cmp.Or(f.agent, p.PolicySource); name != "" {
		if r.policy, err = agents.Policy(name, nil); err != nil {
			return r, fmt.Errorf("the run's policy: %w; if it has moved, name it with --agent", err)
		}
		if r.policy.Dir != "" {
			r.file = name
		}
	}
	if err := f.mayRerun(p.Run, r.policy, command); err != nil {
		return r, err
	}
	for _, task := range r.suite.Tasks {
		if err := r.run.CheckSite(task); err != nil {
			return r, err
		}
	}
	if len(r.policy.Command)+len(command) > 0 {
		if err := f.keepBoundary(cmd, "the run", p.Boundary); err != nil {
			return r, err
		}
	}
	// A guard that a flag turned off for the run stays on in any file that is written.
	if r.file == "" {
		r.policy.Guard.Mode = ""
	}
	if len(command) > 0 {
		r.policy.Command = command
	}
	f.guard, f.allowEnv = cmp.Or(f.guard, p.Settings.Guard), slices.Concat(p.Policy.Env, f.allowEnv)
	r.make = func(policy agent.Policy) (experiments.Agent, error) {
		policy.Env = slices.Clone(policy.Env)
		return f.agentOf(cmd, policy, r.suite.Tasks)
	}
	if r.suite.Agent, err = r.make(r.policy); err != nil {
		return r, err
	}
	r.suite.Agent.Source = r.file
	now, err := plan.New(plan.Inputs{Tasks: r.suite.Tasks, Policy: r.suite.Agent.Policy})
	if err != nil {
		return r, err
	}
	now.Settings, now.Cases = p.Settings, p.Cases
	if changes := slices.Concat(p.Differences(now), p.PolicyDifferences(now)); len(changes) > 0 {
		return r, fmt.Errorf("%s no longer shows how the agent does: %s; evaluate it again, or name the run's own policy with --agent and any command after --", r.run.Dir, strings.Join(changes, "; "))
	}
	return r, nil
}

// suiteOf loads a run's tasks from their files, which hold what the evidence hides.
func (f *runFlags) suiteOf(cmd *cobra.Command, p *plan.Plan) (experiments.Options, error) {
	s, given := p.Settings, cmd.Flags().Changed
	inherit := func(name string, flag *string, value string) {
		if !given(name) {
			*flag = value
		}
	}
	inherit("mutations", &f.mutations, strings.Join(s.Mutations, ","))
	inherit("screenshots", &f.screenshots, s.Screenshots)
	inherit("isolation", &f.isolation, s.Isolation)
	if !given("trials") {
		f.trials = s.Trials
	}
	if !given("seed") {
		f.seed = s.Seed
	}
	var sources []string
	for _, task := range p.Tasks {
		if task.Source == "" {
			return experiments.Options{}, fmt.Errorf("the run's task %q came from no file, so it cannot be run again", task.ID)
		}
		sources = append(sources, task.Source)
	}
	suite, err := f.suite(cmd, slices.Compact(sources))
	if !given("wordings") {
		suite.Wordings = s.Wordings
	}
	// A file can hold more tasks by now.
	digests := p.Digests()
	suite.Tasks = slices.DeleteFunc(suite.Tasks, func(t benchmarks.Task) bool { return digests[t.ID] == "" })
	return suite, err
}

// mayRerun keeps a stranger's run folder from making forge run a command or spend money.
func (f *runFlags) mayRerun(run string, policy agent.Policy, command []string) error {
	entries, err := history.Log{}.Entries()
	madeHere := slices.ContainsFunc(entries, func(e history.Entry) bool {
		return e.Run == run && (e.Kind == history.Run || e.Plan != "")
	})
	builtIn := len(policy.Command) == 0 && slices.Contains(agents.Names(), policy.Agent)
	if builtIn || madeHere || f.trust || f.agent != "" || len(command) > 0 {
		return err
	}
	return fmt.Errorf("the run is not in this folder's history, and its agent, %s, runs a command or costs money; name its policy with --agent, or add --trust", policy.Agent)
}
