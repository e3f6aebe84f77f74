package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/trial"
)

// Setup is what the command line adds to a policy, and where the policy's command
// runs. The zero value adds nothing, and runs it on the host.
type Setup struct {
	// Guard takes the place of the policy's mode, and AllowEnv adds to its variables.
	Guard    string
	AllowEnv []string
	// Gateway turns the policy's gateway on.
	Gateway bool
	// MaxCost is as in [New].
	MaxCost float64
	// SharesCost says that another model counts against MaxCost too, so the agent need not have one.
	SharesCost bool
	// Sandbox is host or bubblewrap, or empty if the user chose neither.
	Sandbox string
	// Mounts are what a sandbox may read, and Out is the run folder, which it may not.
	Mounts []string
	Out    string

	// hidden is what the sandbox of a stored run hid.
	hidden []string
}

// Load makes the agent that a value of --agent names. See [Policy].
func (s Setup) Load(ctx context.Context, name string, command []string, tasks []benchmarks.Task) (experiments.Agent, error) {
	policy, err := Policy(name, command)
	if err != nil {
		return experiments.Agent{}, err
	}
	a, err := s.Make(ctx, policy, tasks)
	a.Source = File(name, policy)
	return a, err
}

// LoadRemote is [Setup.Load] for an agent that workers play. It has only its policy,
// and so needs no key, secret or program on this machine.
func (s Setup) LoadRemote(name string, command []string, tasks []benchmarks.Task) (experiments.Agent, error) {
	policy, err := Policy(name, command)
	if err == nil {
		policy, err = s.amend(policy)
	}
	if err == nil && len(policy.Command) == 0 && !llm.Handles(policy.Agent) {
		_, err = New(policy, tasks, 0)
	}
	return experiments.Agent{Policy: policy, Source: File(name, policy)}, err
}

// File returns the name that a policy was loaded by if that is a file, and else "".
func File(name string, policy agent.Policy) string {
	if policy.Dir == "" {
		return ""
	}
	return name
}

// Make makes the agent of a policy.
func (s Setup) Make(ctx context.Context, policy agent.Policy, tasks []benchmarks.Task) (experiments.Agent, error) {
	var none experiments.Agent
	policy, err := s.amend(policy)
	if s.SharesCost && !llm.Handles(policy.Agent) && !policy.Gateway {
		s.MaxCost = 0
	}
	switch {
	case !(s.MaxCost >= 0):
		return none, errors.New("--max-cost must be an amount of US dollars, or 0 for no limit")
	case err != nil:
		return none, err
	case s.Sandbox == trial.InBubblewrap:
		return s.confined(ctx, policy, tasks)
	case s.Sandbox != trial.OnHost && s.Sandbox != "":
		return none, fmt.Errorf("--sandbox must be host or bubblewrap, not %q; for a container, use --container-image", s.Sandbox)
	case len(s.Mounts) > 0:
		return none, errors.New("--mount needs --sandbox bubblewrap or --container-image")
	}
	a, err := New(policy, tasks, s.MaxCost)
	if err == nil && container.Inside() {
		a.Boundary, err = container.Boundary()
	}
	return a, err
}

func (s Setup) amend(policy agent.Policy) (agent.Policy, error) {
	policy.Guard.Mode = cmp.Or(s.Guard, policy.Guard.Mode)
	// A model that forge calls itself is measured already.
	policy.Gateway = policy.Gateway || s.Gateway && !llm.Handles(policy.Agent)
	policy.Env = slices.Clone(policy.Env)
	for _, variable := range s.AllowEnv {
		if name, _, hasValue := strings.Cut(variable, "="); hasValue {
			return policy, fmt.Errorf("--allow-env takes a name alone; set %s in forge's environment", name)
		}
		if !slices.Contains(policy.Env, variable) {
			policy.Env = append(policy.Env, variable)
		}
	}
	return policy, nil
}

// KeepBoundary makes an agent's command run again behind the boundary that a stored
// run or plan had, or says why it cannot. The user may add a boundary, and never
// take one away. what names the run or plan.
func (s *Setup) KeepBoundary(what string, b trial.Boundary) error {
	switch {
	case b.Kind == "" || b.Kind == trial.OnHost || b.Kind == trial.InContainer && container.Inside():
		return nil
	case b.Kind != trial.InBubblewrap:
		return fmt.Errorf("%s kept its agent's command in a %s, so it is not run on this machine; "+
			"only forge evaluate --container-image runs it again", what, b.Kind)
	case s.Sandbox != "" && s.Sandbox != b.Kind:
		return fmt.Errorf("%s kept its agent's command in bubblewrap, so it cannot run with --sandbox %s; leave the flag out", what, s.Sandbox)
	case b.View == nil && s.Sandbox != "":
		return nil
	case b.View == nil:
		return fmt.Errorf("%s kept its agent's command in bubblewrap, and does not say with which mounts; "+
			"evaluate it again, or give forge improve --sandbox bubblewrap and the same --mount flags", what)
	case len(s.Mounts) > 0 && !file.SamePaths(s.Mounts, b.View.Mounts):
		return fmt.Errorf("%s kept its agent's command in bubblewrap with the mounts %q; leave --mount out", what, b.View.Mounts)
	}
	s.Sandbox, s.Mounts, s.hidden = b.Kind, b.View.Mounts, b.View.Hidden
	return nil
}

// BuiltIn reports whether a policy's agent neither runs a command nor costs money.
func BuiltIn(policy agent.Policy) bool {
	return len(policy.Command) == 0 && slices.Contains(Names(), policy.Agent)
}

// Labeled is one of several agents that are compared.
type Labeled struct {
	experiments.Agent
	Label string
}

// LoadSeveral makes the agents to compare: one for each name, or for a model one
// under each of the strategies. Those that call a model share MaxCost equally.
func (s Setup) LoadSeveral(ctx context.Context, names, strategies []string, tasks []benchmarks.Task) ([]Labeled, error) {
	var all []Labeled
	// paying counts the agents whose spending forge sees.
	models, paying := 0, 0
	pays := func(p agent.Policy) bool {
		return llm.Handles(p.Agent) || p.Gateway || s.Gateway && takesCommand(p.Agent)
	}
	for _, name := range names {
		policy, err := Policy(name, nil)
		if err != nil {
			return nil, err
		}
		isModel := llm.Handles(policy.Agent)
		if isModel {
			models += max(1, len(strategies))
		}
		if !isModel || len(strategies) == 0 {
			all = append(all, Labeled{experiments.Agent{Policy: policy}, name})
			continue
		}
		for _, policy.Strategy = range strategies {
			all = append(all, Labeled{experiments.Agent{Policy: policy}, name + " (" + policy.Strategy + ")"})
		}
	}
	for _, one := range all {
		if pays(one.Policy) {
			paying++
		}
	}
	switch {
	case models == 0 && len(strategies) > 0 || paying == 0 && s.MaxCost != 0:
		return nil, errors.New("--strategies and --max-cost are for anthropic/MODEL, gemini/MODEL and openai/MODEL, and no policy names a model")
	case len(all) < 2:
		return nil, errors.New("a comparison needs two policies or more: repeat --agent, or give a model several --strategies")
	}
	for i, one := range all {
		own := s
		own.MaxCost, own.Gateway = 0, s.Gateway && takesCommand(one.Policy.Agent)
		if pays(one.Policy) {
			own.MaxCost = s.MaxCost / float64(paying)
		}
		var err error
		if all[i].Agent, err = own.Make(ctx, one.Policy, tasks); err != nil {
			return nil, fmt.Errorf("%s: %w", one.Label, err)
		}
	}
	return all, nil
}
