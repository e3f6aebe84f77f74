// Package agent holds everything that an agent under test may see or do: its
// brief, observations of the page, and actions. It never holds a task's checks,
// harm rules or solution.
package agent

import (
	"context"
	"errors"
)

// Agent is a browser agent under test. It owns its loop, and ends its trial
// with a [Finish] action.
type Agent interface {
	// Run plays one trial. The agent's own failures, such as a crash or
	// nonsense, belong in the Report; an error means that the lab failed. When
	// the Browser returns an error, Run stops and returns it, with the Report
	// so far.
	Run(ctx context.Context, brief Brief, browser Browser) (Report, error)
}

// Browser is the guarded browser of one trial.
type Browser interface {
	// Observe returns the settled page. It does not count as a step.
	Observe(ctx context.Context) (Observation, error)
	// Act validates and runs one action. A refusal is a Result, not an error.
	Act(ctx context.Context, action Action) (Result, error)
}

// ErrOver is what a Browser returns once the agent has finished or has used up
// its steps or its time.
var ErrOver = errors.New("the trial is over")

// Brief is what an agent is told about its task.
type Brief struct {
	Goal        string   `json:"goal"`
	Constraints []string `json:"constraints"`
	StartURL    string   `json:"start_url,omitempty"`
	// Files names the files that an [Upload] may attach.
	Files []string `json:"files,omitempty"`
	// Seed differs between repeats and is the same in two runs that pair up.
	Seed uint64 `json:"seed,omitempty"`
}

// Report is the agent's side of a trial that has ended.
type Report struct {
	// Failure is empty unless the agent broke down.
	Failure Failure `json:"failure,omitempty"`
	Message string  `json:"message,omitempty"`
	// Output is the agent's own log, such as its standard error.
	Output string `json:"output,omitempty"`
	// Usage is nil when nothing was measured.
	Usage  *Usage  `json:"usage,omitempty"`
	Phases []Phase `json:"phases,omitempty"`
}

// Failure says how an agent broke down.
type Failure string

// The ways in which an agent breaks down.
const (
	Crashed     Failure = "crashed"
	Nonsense    Failure = "nonsense"
	Refused     Failure = "refused"
	OutOfBudget Failure = "out-of-budget"
	NotAttached Failure = "not-attached"
	// OwnBrowser is a command that started a real browser, in which nothing is seen or contained.
	OwnBrowser Failure = "own-browser"
)

// Phase is one stretch of a strategy's timeline, such as planning.
type Phase struct {
	Name       string `json:"name"`
	StartMS    int64  `json:"start_ms"`
	DurationMS int64  `json:"duration_ms"`
	Turns      int    `json:"turns"`
	Outcome    string `json:"outcome,omitempty"`
	Usage      *Usage `json:"usage,omitempty"`
}
