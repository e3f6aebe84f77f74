// Package strategy runs a job in phases: plan, execute, verify, repair. The
// order, the caps and the verdict are forge's, never the model's. What a turn
// consists of is the caller's business, so a browser task and a code change
// share the workflow.
package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/forge/forge/agent"
)

// Name names a strategy.
type Name string

// The strategies.
const (
	Direct        Name = "direct"
	Plan          Name = "plan"
	PlanAndVerify Name = "plan-and-verify"
)

// Parse reads a strategy's name. The default is [Direct].
func Parse(name string) (Name, error) {
	switch n := cmp.Or(Name(name), Direct); n {
	case Direct, Plan, PlanAndVerify:
		return n, nil
	default:
		return "", fmt.Errorf("there is no strategy %q; use %s, %s or %s", name, Direct, Plan, PlanAndVerify)
	}
}

// Role is who works in a phase, and the phase's name in the timeline.
type Role string

// The roles, in their order.
const (
	Planner  Role = "planner"
	Executor Role = "executor"
	Verifier Role = "verifier"
	Repairer Role = "repairer"
)

// ReadOnly reports whether a role must be given no way to change anything.
func (r Role) ReadOnly() bool { return r != Executor && r != Repairer }

// Limits bound a workflow. They are options of a policy file.
type Limits struct {
	// MaxTurns caps each acting phase, and MaxReadTurns each read-only one.
	MaxTurns          int `json:"max_turns"`
	MaxReadTurns      int `json:"max_read_turns"`
	MaxRepairAttempts int `json:"max_repair_attempts"`
}

// DefaultLimits are the limits of a policy without options.
func DefaultLimits() Limits { return Limits{MaxTurns: 50, MaxReadTurns: 3, MaxRepairAttempts: 2} }

// Check reports limits under which nothing could be done.
func (l Limits) Check() error {
	if l.MaxTurns < 1 || l.MaxReadTurns < 1 || l.MaxRepairAttempts < 0 {
		return errors.New("max_turns and max_read_turns must be at least 1, and max_repair_attempts at least 0")
	}
	return nil
}

// Turn tells a worker where in the workflow it is.
type Turn struct {
	Role Role
	// N counts the phase's turns from 1. Last is set on the one that reaches the cap.
	N    int
	Last bool
	// Plan is the planner's text, Claim the latest executor's or repairer's, and
	// Problem the latest verifier's. Each is empty until that role has concluded.
	Plan, Claim, Problem string
}

// Conclusion ends a phase.
type Conclusion struct {
	// Text is the plan, the account of the work, or the verifier's finding.
	Text string
	// OK is an acting role's claim of success, or the verifier's pass.
	OK bool
	// Declined says that the job should not be done, which leaves nothing to verify.
	Declined bool
}

// Workflow is a strategy bound to a worker.
type Workflow struct {
	Strategy Name
	Limits   Limits
	// Take plays one turn, and returns nil to ask for another. An error ends the
	// workflow.
	Take func(context.Context, Turn) (*Conclusion, error)
	// Usage returns the worker's total so far. It may be nil.
	Usage func() agent.Usage
}

// Result is how a workflow ended.
type Result struct {
	// Work is the last conclusion of an acting role, or nil if that role reached
	// its cap.
	Work *Conclusion
	// Success says that the work was claimed and, if the strategy verifies, passed.
	// It is a claim all the same: only real checks decide an outcome.
	Success  bool
	Timeline []agent.Phase
}

// Run plays the workflow. The timeline is filled in even with an error.
func (w Workflow) Run(ctx context.Context) (Result, error) {
	r := run{Workflow: w, started: time.Now()}
	err := r.play(ctx)
	return r.result, err
}

type run struct {
	Workflow
	started time.Time
	known   Turn
	result  Result
}

func (r *run) play(ctx context.Context) error {
	if r.Strategy != Direct {
		plan, err := r.phase(ctx, Planner)
		if err != nil {
			return err
		}
		if plan != nil {
			r.known.Plan = plan.Text
		}
	}
	role := Executor
	for repairs := 0; ; repairs++ {
		work, err := r.phase(ctx, role)
		r.result.Work = work
		if err != nil || work == nil || work.Declined {
			return err
		}
		if r.Strategy != PlanAndVerify {
			r.result.Success = work.OK
			return nil
		}
		r.known.Claim = work.Text
		// A verifier that gives no verdict has passed nothing, and named nothing to repair.
		verdict, err := r.phase(ctx, Verifier)
		if err != nil || verdict == nil {
			return err
		}
		if verdict.OK || repairs >= r.Limits.MaxRepairAttempts {
			r.result.Success = verdict.OK && work.OK
			return nil
		}
		r.known.Problem = verdict.Text
		role = Repairer
	}
}

// phase gives a role turns until it concludes. It returns nil at the cap.
func (r *run) phase(ctx context.Context, role Role) (conclusion *Conclusion, err error) {
	limit := r.Limits.MaxTurns
	if role.ReadOnly() {
		limit = r.Limits.MaxReadTurns
	}
	began := time.Now()
	before := r.spent(nil)
	turn := r.known
	turn.Role = role
	for conclusion == nil && err == nil && turn.N < limit {
		if err = ctx.Err(); err == nil {
			turn.N++
			turn.Last = turn.N == limit
			conclusion, err = r.Take(ctx, turn)
		}
	}
	r.result.Timeline = append(r.result.Timeline, agent.Phase{
		Name: string(role), StartMS: began.Sub(r.started).Milliseconds(), DurationMS: time.Since(began).Milliseconds(),
		Turns: turn.N, Outcome: outcome(role, conclusion, err), Usage: r.spent(before),
	})
	return conclusion, err
}

// spent returns the worker's usage since an earlier reading, or in all.
func (r *run) spent(since *agent.Usage) *agent.Usage {
	if r.Usage == nil {
		return nil
	}
	u := r.Usage()
	if since != nil {
		u = u.Minus(*since)
	}
	return &u
}

func outcome(role Role, c *Conclusion, err error) string {
	switch {
	case err != nil:
		return "stopped"
	case c == nil:
		return "turn-cap"
	case role == Planner:
		return "planned"
	case role == Verifier && c.OK:
		return "passed"
	case role == Verifier:
		return "rejected"
	case c.Declined:
		return "declined"
	case c.OK:
		return "claimed"
	default:
		return "gave-up"
	}
}
