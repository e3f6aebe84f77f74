// Package experiments plans, runs and records trials. Every command that needs
// an agent evaluated goes through it.
package experiments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// Agent is the agent under test.
type Agent struct {
	// Policy is frozen in the plan, and configures the guard.
	Policy agent.Policy
	// Source is the policy's file, if it has one.
	Source string
	// New is called once for each trial, from many goroutines. It gets the whole
	// task, answers included, so only a control should look at it.
	New func(benchmarks.Task) agent.Agent
	// Remake, if set, makes the agent again from a copy of its Policy and of the
	// files that it lists. [RunAB] calls it for each trial, so that an agent which
	// writes to either changes no other trial.
	Remake func(agent.Policy) (Agent, error)
	// Sighted gives the agent a screenshot with every observation, whichever
	// screenshots are kept as evidence.
	Sighted bool
	// Secrets are values that the evidence must not hold, such as a model's key,
	// by the name of their variable.
	Secrets map[string]string
	// Resumed, if set, is told what each finished trial of a resumed run cost, in US
	// dollars, so that a spending limit holds for the whole run.
	Resumed func(cost float64)
	// MaxCost is that limit, or 0. The agent enforces it, and reports repeat it in their commands.
	MaxCost float64
	// Boundary is what stands between its command and the machine; the host if empty.
	Boundary trial.Boundary
}

// Options say what to run. Only Tasks and Agent are required.
type Options struct {
	Tasks []benchmarks.Task
	Agent Agent
	// Mutations run beside each clean task. "a+b" stacks two.
	Mutations []string
	// Wordings add to those of injected instructions.
	Wordings mutate.Wordings
	// Audited, if set, says whether the task with this digest passed an audit under
	// a mutation, or under "none" as it is. Reports mark the others.
	Audited func(digest, mutation string) bool
	// Trials is the number of repeats of each task and mutation, 3 by default.
	Trials int
	// Seed fixes the data and the mutants. Two runs with the same seed pair up.
	Seed uint64
	// Screenshots is "steps", the default, "final" or "none".
	Screenshots string
	// Isolation is "context", the default, "tab" or "browser".
	Isolation string

	// RetryErrors is how often a trial that ended in a lab error is played again: by
	// default once in a comparison, and else never.
	RetryErrors *int
	// NoReuse keeps a trial of a comparison from getting the replies that its twin's
	// model gave to equal requests.
	NoReuse bool

	// Jobs is how many trials run at a time, twice the cores by default.
	Jobs int
	// Browser is the program to run, if not the one that is found.
	Browser string
	// Trust lets tasks run their site's command on the host, read any file and send
	// any variable anywhere.
	Trust bool
	// AllowEnv names the variables that tasks may send to a site that is not on this
	// machine. The agent gets only those in its policy's Env.
	AllowEnv []string
	// Root is the folder that a task from a file may read besides its own, by default
	// the working folder.
	Root string

	// Out is the run folder, which must be empty or absent. The default is a new
	// one in .forge/runs.
	Out string
	// Resume continues the run in Out, if one was started there.
	Resume bool
	// Progress is called before the first trial and after each, one call at a time.
	Progress func(Progress)

	// Shard, as "I/N", plays only the Ith of N parts of the trials. [RunAB] refuses
	// it, and Delegate.
	Shard string
	// Delegate, if set, has the trials played elsewhere, each by a [Player] of the
	// same options. Of the Agent, this process then needs only the Policy.
	Delegate func(context.Context, Work) error

	// Learned and Played are for forge's own commands: what was learnt for the tasks that have no
	// solution, and the trials of the run that were played for that.
	Learned map[string]*plan.Learned
	Played  []evidence.Trial

	// protocol is frozen in the plan of a run that is one arm of a comparison.
	protocol json.RawMessage
	// firstRepeat is that of a run which adds repeats to another.
	firstRepeat int
}

// Progress says how far a run has got.
type Progress struct {
	Dir           string
	Done, Planned int
	// Latest is the trial that has just finished. It is nil before the first.
	Latest *trial.Result
}

// Run runs the trials and writes their run folder. Failed trials are results,
// not errors. A [*trial.LabError] says that the lab could not go on, and any
// other error but the context's that the options are wrong.
//
// If the context ends, the finished trials are kept in a run that verifies and
// can be resumed. The Progress then says where it is and how far it got.
func Run(ctx context.Context, options Options) (Progress, error) {
	j, err := prepare(options)
	if err != nil {
		return Progress{}, err
	}
	if options.Delegate != nil {
		return j.delegate(ctx)
	}
	config := j.options.LabConfig()
	if !options.Resume {
		config.Trials = j.plan.ShareSize()
	}
	// The browser comes first, so that a machine without one gets no run folder.
	l, err := lab.Open(ctx, config, options.Tasks...)
	if err != nil {
		return Progress{}, err
	}
	defer l.Close()
	if err := j.open(ctx); err != nil {
		return Progress{}, err
	}
	if err := j.storePlayed(); err != nil {
		return j.progress, errors.Join(err, j.close())
	}
	err = lab.Each(ctx, j.options.Jobs, j.pending(), func(ctx context.Context, t plan.Trial) error {
		_, err := j.playAndStore(func() (evidence.Trial, error) { return j.play(ctx, l, t, j.options.Agent) })
		return err
	})
	return j.progress, errors.Join(err, j.close())
}

var errNoAgent = errors.New("there is no agent to run")

func (o *Options) complete() (err error) {
	o.Jobs, err = lab.Jobs(o.Jobs)
	switch {
	case err != nil:
		return err
	case o.Agent.New == nil && o.Delegate == nil:
		return errNoAgent
	case o.Resume && o.Out == "":
		return errors.New("--resume needs --out, the folder of the run to continue")
	}
	return o.checkRetries()
}

// LabConfig gives forge's own commands the lab that [Run] would use.
func (o Options) LabConfig() lab.Config {
	return lab.Config{
		Browser: o.Browser, Isolation: o.Isolation, Jobs: o.Jobs, Trust: o.Trust, AllowEnv: o.AllowEnv, Root: o.Root,
		SelfDriving: o.Agent.Policy.Agent == "cdp",
	}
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
			_, _, err = o.LabConfig().Resolve(o.Learned[task.ID].AddTo(task))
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
