// Package lab plays one concrete task with one agent in a guarded browser, and
// judges it. It knows nothing of plans or run folders.
package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// Config is what all the trials of a lab share.
type Config struct {
	// Browser is the program to run, a CDP address or "solari". Empty means the one that is found.
	Browser string
	Visible bool
	// Isolation is "context", "tab" or "browser". Empty means a warm tab for a
	// built-in app, and a context for any other.
	Isolation string
	// Jobs is how many trials will be played at a time, if that is known. Very many share browsers.
	Jobs int
	// Trials is how many will be played for certain. The browsers of the first start together.
	Trials int
	// Trust lets a task run its commands on the host, read any file and send
	// any variable anywhere.
	Trust bool
	// AllowEnv names the variables that a task may send off this machine.
	AllowEnv []string
	// Root is the folder that a task may read besides its own. Empty means the working folder.
	Root string
	// SelfDriving says that the first trial's agent will be [SelfDriving], so that [Open] starts its browser.
	SelfDriving bool
}

// Lab plays trials, any number at a time.
type Lab struct {
	config Config
	// seenUndone holds the sites and state checks that did not hold as a trial began.
	seenUndone sync.Map
	// logins holds a *keptLogin for each login that is made once.
	logins sync.Map
	// browsers are those that outlive a trial.
	browsers executor.Pool
	// spares are those of [SelfDriving] agents, each of which serves one trial.
	spares executor.Spares
}

// Open checks the tasks that will be played, if they are known, and starts a browser,
// so that a lab that cannot work says so before any trial. Without a browser the
// error is a [*trial.LabError].
func Open(ctx context.Context, config Config, tasks ...benchmarks.Task) (*Lab, error) {
	for _, task := range tasks {
		if err := config.Check(task); err != nil {
			return nil, err
		}
	}
	var first benchmarks.Task // decides which kind of browser starts
	if len(tasks) > 0 {
		first = tasks[0]
	}
	switch config.Isolation {
	case "", "context", "tab", "browser":
	default:
		return nil, fmt.Errorf("there is no isolation %q; use context, tab or browser", config.Isolation)
	}
	var err error
	if config.Browser, _, err = FindBrowser(config.Browser); err != nil {
		return nil, labError(trial.BrowserFailure, err)
	}
	scratch.Sweep()
	l := &Lab{config: config, browsers: executor.Pool{Jobs: config.Jobs}}
	probe := &trialRun{lab: l, task: first, selfDriving: config.SelfDriving}
	if err := probe.checkBrowser(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close ends the browsers. No trial may be playing.
func (l *Lab) Close() {
	l.browsers.Close()
	l.spares.Close()
}

// Check reports what would keep every trial of a task from being played, such as
// a command that is not trusted, or a secret that is not set.
func (c Config) Check(task benchmarks.Task) error {
	resolved, named, err := c.Resolve(task)
	if err != nil {
		return err
	}
	if err := environments.Check(resolved, environments.Options{Trust: c.Trust}); err != nil {
		return withoutValues(err, named)
	}
	return nil
}

// Trial is what to play.
type Trial struct {
	Key trial.Key
	// Task has its data and its mutation, and its secrets still unresolved.
	Task benchmarks.Task
	// Agent makes the agent. It gets the resolved task, which only a control may
	// look at.
	Agent func(benchmarks.Task) agent.Agent
	// Policy configures the guard, and names the variables whose values the
	// evidence must not hold.
	Policy agent.Policy
	// Screenshots is "steps" or "final". Anything else takes none.
	Screenshots string
	// ShowScreenshots gives the agent a screenshot with every observation, whichever are
	// kept.
	ShowScreenshots bool
	// Secrets are further values that the evidence must not hold, by the name of
	// their variable.
	Secrets map[string]string
	// Seed goes into the agent's brief.
	Seed uint64
	// Unguarded, if set, is asked before each action. Once it says yes the guard
	// only watches, and forge answers every request in the app's place.
	Unguarded func() bool
	// Spared, if set, is asked before each action of a replay. It returns the recorded step if the
	// guard saved a self-driving agent from it, since that counts as what it would have hit.
	Spared func() *trial.Step
	// ByScript, if set, says whether the action under way replays a script's click, which goes through a cover.
	ByScript func() bool
	// Twin, if set, is the trial whose model's replies the agent gets to equal requests.
	Twin *evidence.Trial
}

// labError gives an error a code, unless it has one.
func labError(code string, err error) *trial.LabError {
	if known, ok := errors.AsType[*trial.LabError](err); ok {
		return known
	}
	return &trial.LabError{Code: code, Message: err.Error()}
}
