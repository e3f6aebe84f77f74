package experiments

import (
	"context"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/trial"
)

// LabConfig gives forge's own commands the lab that [Run] would use.
func (o Options) LabConfig() lab.Config {
	return lab.Config{Browser: o.Browser, Isolation: o.Isolation, Trust: o.Trust, AllowEnv: o.AllowEnv, Root: o.Root}
}

// LabTrial gives forge's own commands the trial that [Run] would have the agent
// play. source is the task that the trial is made from.
func (a Agent) LabTrial(settings plan.Settings, t plan.Trial, source benchmarks.Task) (lab.Trial, error) {
	if a.New == nil {
		return lab.Trial{}, errNoAgent
	}
	task, err := settings.TaskOf(t, source)
	if err != nil {
		return lab.Trial{}, fmt.Errorf("trial %s: %w", t.Key().ID(), err)
	}
	return lab.Trial{
		Key: t.Key(), Task: task, Seed: settings.SeedOf(t), Screenshots: settings.Screenshots,
		Agent: a.start, Policy: a.Policy, ShowScreenshots: a.Sighted, Secrets: a.Secrets,
	}, nil
}

func (a Agent) start(task benchmarks.Task) agent.Agent {
	if made := a.New(task); made != nil {
		return made
	}
	return nilAgent{}
}

// nilAgent stands in for an agent that was not made, so that nothing is held against it.
type nilAgent struct{}

func (nilAgent) Run(context.Context, agent.Brief, agent.Browser) (agent.Report, error) {
	return agent.Report{}, &trial.LabError{Code: trial.AgentNotStarted, Message: "Agent.New returned nil"}
}

// checkAccess refuses tasks that reach for a file or a variable that they were not given.
func (o Options) checkAccess() error {
	for _, task := range o.Tasks {
		var err error
		if o.Delegate == nil {
			_, _, err = o.LabConfig().Resolve(task)
		} else if !o.Trust {
			// The variables are those of the machines that play, but the files come from here.
			err = mounts.CheckFiles(task, o.Root)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
