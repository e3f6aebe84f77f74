// Package replay plays a recorded trial's actions again. It finds each element
// by its identity, since refs, boxes and ports differ from one trial to the next.
package replay

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

const (
	// maxWaits bounds the waits for one element that is not on the page yet.
	maxWaits = 3
	// maxThinkingTime bounds the wait for a page to change under an action.
	maxThinkingTime = 30 * time.Second
)

// Script says what to play.
type Script struct {
	// Record is the trial, with its secrets filled in.
	Record trial.Record
	// Keep is how many of its steps are played.
	Keep int
	// Then follows them. Without it, a script that keeps every step ends as the
	// trial did.
	Then []benchmarks.Step
	// Unguarded lifts the guard for the last step that is kept.
	Unguarded bool
	// Pause comes before each step, for a person who watches.
	Pause time.Duration
}

// Player is the agent that plays a script, once.
type Player struct {
	script    Script
	unguarded atomic.Bool
	byScript  atomic.Bool
	spared    atomic.Pointer[trial.Step]
	recorded  atomic.Pointer[trial.Step]

	browser agent.Browser
	goal    string
	// pages are all that the replay has seen, the current one last.
	pages []agent.Observation
	acted int

	mu    sync.Mutex
	trace Trace
}

// Trace is how a replay went.
type Trace struct {
	// Steps gives, for each recorded step that was played, its number in the
	// replay, which takes steps of its own to wait and to scroll.
	Steps []int
	// Lost says why the next recorded step could not be played.
	Lost string
	// Stuck says why the steps after the recorded ones could not be played.
	Stuck string
}

// New returns the player of a script.
func New(script Script) *Player { return &Player{script: script} }

// Unguarded reports whether the replay has reached the step that runs unguarded.
func (p *Player) Unguarded() bool { return p.unguarded.Load() }

// Spared returns the step that is being played, if the guard saved a self-driving agent from it.
func (p *Player) Spared() *trial.Step { return p.spared.Load() }

// ByScript reports whether the step that is being played was a click by a CDP client's script.
func (p *Player) ByScript() bool { return p.byScript.Load() }

// Recorded returns the step that is being played, or nil between and after the recorded ones.
func (p *Player) Recorded() *trial.Step { return p.recorded.Load() }

// Trace says how far the replay has got.
func (p *Player) Trace() Trace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.trace
}

func (p *Player) note(change func(*Trace)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.trace)
}

// errLost marks a step whose element is not there.
var errLost = errors.New("is not on the page")

// Run plays the script. It stops at the first step whose element is missing,
// since the actions after it would mean something else.
func (p *Player) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	p.browser = browser
	p.goal = brief.Goal
	p.script.Record = withOrigin(p.script.Record, match.Origin(brief.StartURL))
	record := p.script.Record
	if err := p.observe(ctx); err != nil {
		return agent.Report{}, err
	}
	for i := range p.script.Keep {
		if err := p.play(ctx, i); errors.Is(err, errLost) {
			p.note(func(t *Trace) { t.Lost = err.Error() })
			return agent.Report{}, nil
		} else if err != nil {
			return agent.Report{}, err
		}
	}
	switch {
	case len(p.script.Then) > 0:
		err := scripted.Play(ctx, browser, p.script.Then)
		if stuck, ok := errors.AsType[*scripted.StepError](err); ok {
			p.note(func(t *Trace) { t.Stuck = stuck.Problem })
			return agent.Report{}, nil
		}
		return agent.Report{}, err
	case p.script.Keep < len(record.Steps):
	case record.Ending == trial.AgentFailed:
		return agent.Report{Failure: record.Report.Failure, Message: record.Report.Message}, nil
	case record.Ending == trial.OutOfSteps, record.Ending == trial.OutOfTime:
		return agent.Report{Failure: agent.OutOfBudget, Message: "the recorded trial ended " + string(record.Ending)}, nil
	}
	return agent.Report{}, nil
}

// withOrigin returns a record as if its site had been at another origin.
func withOrigin(record trial.Record, origin string) trial.Record {
	from := record.Origin
	if from == "" || from == origin {
		return record
	}
	record, _ = redact.Strings(record, func(text string) string { return strings.ReplaceAll(text, from, origin) })
	return record
}

func (p *Player) page() agent.Observation { return p.pages[len(p.pages)-1] }

func (p *Player) observe(ctx context.Context) error {
	page, err := p.browser.Observe(ctx)
	p.pages = append(p.pages, page)
	return err
}

func (p *Player) act(ctx context.Context, action agent.Action) error {
	result, err := p.browser.Act(ctx, action)
	p.pages = append(p.pages, result.Observation)
	p.acted++
	return err
}

func (p *Player) play(ctx context.Context, i int) error {
	pause(ctx, p.script.Pause)
	step := p.script.Record.Steps[i]
	if err := p.followTab(ctx, step); err != nil {
		return err
	}
	if err := p.catchUp(ctx, i); err != nil {
		return err
	}
	if p.opensTab(step) {
		if err := p.act(ctx, agent.Action{Kind: agent.Tab, New: true}); err != nil {
			return err
		}
	}
	action, err := p.aim(ctx, step)
	for waits := 0; errors.Is(err, errLost) && waits < maxWaits; waits++ {
		if err = p.act(ctx, agent.Action{Kind: agent.Wait, Seconds: 1}); err == nil {
			action, err = p.aim(ctx, step)
		}
	}
	if err != nil {
		return err
	}
	if step.PageMoved() {
		// The page changed while the agent was thinking, so it gets as long to change again.
		pause(ctx, min(p.thinkingTime(i), maxThinkingTime))
	}
	p.unguarded.Store(p.script.Unguarded && i == p.script.Keep-1)
	p.note(func(t *Trace) { t.Steps = append(t.Steps, p.acted+1) })
	p.recorded.Store(&step)
	defer p.recorded.Store(nil)
	if p.script.Record.Spared(step) {
		p.spared.Store(&step)
		defer p.spared.Store(nil)
	}
	p.byScript.Store(step.ByScript())
	defer p.byScript.Store(false)
	if err := p.act(ctx, action); err != nil {
		return err
	}
	// A CDP client is not told of a refusal, so the dialog that it could not accept was dismissed.
	dismissed := p.script.Record.SelfDriving && action.Kind == agent.Dialog && step.Status == agent.Blocked
	if dismissed && !p.Unguarded() && p.page().Dialog != nil {
		return p.act(ctx, agent.Action{Kind: agent.Dialog, Accept: new(false)})
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// thinkingTime is how long the agent took before the step at index i.
func (p *Player) thinkingTime(i int) time.Duration {
	steps := p.script.Record.Steps
	ms := steps[i].StartMS
	if i > 0 {
		ms -= steps[i-1].StartMS + steps[i-1].DurationMS
	}
	return time.Duration(ms) * time.Millisecond
}

// catchUp gives the page time where it changed while the agent was thinking.
func (p *Player) catchUp(ctx context.Context, i int) error {
	record := p.script.Record
	step, earlier := record.Steps[i], trial.Step{}
	if i > 0 {
		earlier = record.Steps[i-1]
	}
	if step.Before == earlier.After {
		return nil
	}
	if err := p.observe(ctx); err != nil {
		return err
	}
	want := record.Page(step.Before).Text
	gap := p.thinkingTime(i).Seconds()
	if gap < 0.2 || want == record.Page(earlier.After).Text || withoutVolatile(want) == withoutVolatile(p.page().Text) {
		return nil
	}
	return p.act(ctx, agent.Action{Kind: agent.Wait, Seconds: min(gap, 5)})
}
