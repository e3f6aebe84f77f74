package scripted

import (
	"context"
	"errors"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// Waits and retries are actions, so they are bounded well below a trial's steps.
const (
	maxWaits    = 5
	maxRetries  = 3
	waitSeconds = 2
	// hoverReach is how many steps after it a hover may still be needed for.
	hoverReach = 4
)

// StepError says that a step could not be played. The browser is still usable.
type StepError struct {
	// N counts the steps from 1.
	N    int
	Kind agent.Kind
	// Reason is the browser's, and is empty when the element was never found or
	// was ambiguous.
	Reason  agent.Reason
	Problem string
}

func (e *StepError) Error() string {
	return fmt.Sprintf("step %d (%s): %s", e.N, e.Kind, e.Problem)
}

// Play runs steps in order, up to and including the first finish; it adds no
// finish of its own. The error is a [*StepError] or else the browser's.
func Play(ctx context.Context, browser agent.Browser, steps []benchmarks.Step) error {
	return playSolution(ctx, browser, benchmarks.Task{Solution: steps})
}

func playSolution(ctx context.Context, browser agent.Browser, task benchmarks.Task) error {
	p := player{browser: browser, task: task, steps: task.Solution}
	p.site, _ = ctx.Value(siteKey{}).(Site)
	for i, step := range task.Solution {
		if err := p.play(ctx, i); err != nil || step.Action.Kind == agent.Finish {
			return err
		}
	}
	return nil
}

type player struct {
	browser agent.Browser
	task    benchmarks.Task
	// steps are the task's solution, with a mutant's controls named as the latest page names them.
	steps []benchmarks.Step
	// site is nil outside a trial.
	site Site
	// page is the latest observation. Every result brings one, so the browser is
	// asked for it once at most.
	page *agent.Observation
	// skipped lists the optional steps passed over since the last required one.
	skipped []int
}

func (p *player) play(ctx context.Context, i int) error {
	step := p.steps[i]
	if step.UnlessSaved && step.Action.Kind == agent.Wait && step.Action.Text == nil {
		return p.awaitOwnRetries(ctx, step)
	}
	if p.page == nil && (step.Optional || step.Target != benchmarks.Locator{} || step.To != nil) {
		page, err := p.browser.Observe(ctx)
		if err != nil {
			return err
		}
		p.see(page)
	}
	for waits, retries := 0, 0; ; {
		step = p.steps[i]
		if p.isNeedless(step) {
			return nil
		}
		if step.Optional && !present(step, *p.page) {
			p.skipped = append(p.skipped, i)
			return nil
		}
		action, covered, err := p.aim(step)
		// A cover may be a spinner that will lift, or a sticky bar that scrolling
		// will clear. So it gets one wait, and then the browser's hit test decides.
		if errors.Is(err, errNotYet) && waits < maxWaits || covered && waits == 0 {
			waits++
			if err := p.prepareFor(ctx, i); err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return &StepError{N: i + 1, Kind: step.Action.Kind, Problem: err.Error()}
		}

		result, err := p.act(ctx, action)
		if err != nil {
			return err
		}
		if result.Status == agent.OK {
			if !step.Optional {
				p.skipped = nil
			}
			return nil
		}
		retry, afterWait := recovery(result.Reason)
		retries++
		if !retry || retries > maxRetries {
			problem := fmt.Sprintf("%s (%s): %s", result.Status, result.Reason, result.Message)
			return &StepError{N: i + 1, Kind: step.Action.Kind, Reason: result.Reason, Problem: problem}
		}
		if afterWait {
			waits++
			if err := p.prepareFor(ctx, i); err != nil {
				return err
			}
		}
	}
}

// recovery says whether an action is worth another try, and whether the page
// has to change first. None of these reasons means that the action took effect.
func recovery(reason agent.Reason) (retry, afterWait bool) {
	switch reason {
	case agent.TargetChanged, agent.TargetGone, agent.NotDelivered:
		return true, false
	case agent.TargetCovered, agent.TargetDisabled, agent.NoSuchOption, agent.NoDialog, agent.DialogOpen:
		return true, true
	default:
		return false, false
	}
}

// prepareFor lets the page get ready for step i. An optional step just before it,
// such as closing an overlay, is played now if its element came late; otherwise
// the page is given time.
func (p *player) prepareFor(ctx context.Context, i int) error {
	for n, earlier := range p.skipped {
		if earlier < i && present(p.steps[earlier], *p.page) {
			p.skipped = p.skipped[n+1:]
			return p.play(ctx, earlier)
		}
	}
	// What a hover showed is gone once the pointer has left, or the page has moved under it.
	for earlier := i - 1; earlier >= max(0, i-hoverReach) && !present(p.steps[i], *p.page); earlier-- {
		if hover := p.steps[earlier]; hover.Action.Kind == agent.Hover && present(hover, *p.page) {
			if err := p.play(ctx, earlier); err != nil || present(p.steps[i], *p.page) {
				return err
			}
			break
		}
	}
	_, err := p.act(ctx, agent.Action{Kind: agent.Wait, Seconds: waitSeconds})
	return err
}

func (p *player) act(ctx context.Context, action agent.Action) (agent.Result, error) {
	result, err := p.browser.Act(ctx, action)
	p.see(result.Observation)
	return result, err
}

func (p *player) see(page agent.Observation) {
	p.page, p.steps = &page, p.task.AsShown(page).Solution
}

// aim turns a step into an action on the current page.
func (p *player) aim(step benchmarks.Step) (action agent.Action, covered bool, err error) {
	action = step.Action
	if action.URL == benchmarks.StartURL && p.site != nil {
		action.URL = p.site.StartURL()
	}
	if action.Kind == agent.Finish && action.Success == nil {
		action.Success = new(!action.Declined)
	}
	if step.Target != (benchmarks.Locator{}) {
		target, err := locate(step.Target, *p.page)
		if err != nil {
			return action, false, err
		}
		action.Ref, action.Name, covered = target.Ref, target.Name, target.Covered
	}
	if step.To != nil {
		to, err := locate(*step.To, *p.page)
		if err != nil {
			return action, false, err
		}
		action.To = to.Ref
	}
	return action, covered, nil
}
