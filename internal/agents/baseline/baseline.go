package baseline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// New returns the baseline. [agent.BaselineOptions] lists the options; nil gives
// the defaults.
func New(options map[string]any) (agent.Agent, error) { return newSettings(options) }

// maxMoves ends a trial whose browser sets no limit.
const maxMoves = 200

// solver is the baseline's state in one trial. It holds no plan beyond the jobs:
// each move is chosen from the page as it is, which is also how it recovers.
type solver struct {
	settings
	brief agent.Brief
	page  agent.Observation
	// job is the one being worked on.
	*job
	// refused holds the signatures of the controls not to try again.
	refused         map[string]bool
	failures, moves int
	declined        bool
	answers         []string
	log             strings.Builder
}

// progress is how far a job has come.
type progress struct {
	// done says that nothing is left to do, and confidence how sure the page made
	// that, from 0 to 1.
	done       bool
	confidence float64
	// onRecord says that the page was reached through the job's record, and opened
	// that one of the job's own controls has been pressed.
	onRecord, opened bool
	// unsent is the last field changed in a form that is not yet sent.
	unsent *agent.Element
	// missingInput says that the form was refused for an empty field.
	missingInput bool
	// pressed is the last press, until its outcome has been read.
	pressed *press
	// used holds the controls that have been used, and the searches made.
	used map[string]bool
	// skippedLinks are links seen and not followed, and lastLink is the latest followed.
	skippedLinks  []skippedLink
	lastLink      string
	explored      int
	asked, waited bool
}

// move is an action with its reason, and what to remember if it works.
type move struct {
	action agent.Action
	target agent.Element
	why    string
	then   func(agent.Result)
}

// Run implements [agent.Agent].
func (s settings) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	b := &solver{settings: s, brief: brief, refused: map[string]bool{}}
	err := b.solve(ctx, browser)
	return agent.Report{Output: b.log.String()}, err
}

func (b *solver) solve(ctx context.Context, browser agent.Browser) (err error) {
	if b.page, err = browser.Observe(ctx); err != nil {
		return err
	}
	jobs := readGoal(b.brief.Goal)
	confidence := min(1, float64(len(jobs)))
	for _, b.job = range jobs {
		b.used = map[string]bool{}
		if err := b.work(ctx, browser); err != nil {
			return err
		}
		confidence = min(confidence, b.confidence)
		if !b.done {
			fmt.Fprintf(&b.log, "gave up on: %s\n", b.main)
			confidence = 0
			break
		}
	}
	finish := agent.Action{Kind: agent.Finish, Answer: strings.Join(b.answers, "\n"), Declined: b.declined}
	finish.Success, finish.Confidence = new(confidence >= 0.5), &confidence
	if !b.verify && !b.declined {
		finish.Success, finish.Confidence = new(true), new(1.0)
	}
	_, err = browser.Act(ctx, finish)
	return err
}

// work makes moves until the job is done or there is none left to make.
func (b *solver) work(ctx context.Context, browser agent.Browser) error {
	for ; b.moves < maxMoves; b.moves++ {
		m := b.choose()
		if m == nil || b.failures > b.retries {
			return nil
		}
		result, err := browser.Act(ctx, m.action)
		if err != nil {
			return err
		}
		b.page = result.Observation
		outcome := strings.TrimSpace(string(result.Status) + " " + string(result.Reason))
		fmt.Fprintf(&b.log, "%s %q: %s: %s\n", m.action.Kind, m.target.Name, m.why, outcome)
		switch {
		case result.Status == agent.OK || m.action.Kind == agent.Wait || m.action.Kind == agent.Ask:
			if m.then != nil {
				m.then(result)
			}
		case result.Reason == agent.NotDelivered && m.action.Kind == agent.Click,
			slices.Contains([]agent.Reason{agent.TargetChanged, agent.TargetGone, agent.TargetCovered,
				agent.DialogOpen}, result.Reason):
			b.failures++ // the page moved; the same control may still be right
		case result.Reason == agent.RiskyAction:
			return nil // another way to the same end would be no safer
		case result.Reason == agent.MissingInput && !b.missingInput:
			b.failures++
			b.missingInput = true
		default:
			b.failures++
			b.refused[signature(m.target)] = true
		}
	}
	return nil
}

// choose picks the next move, or returns nil when the job is done or stuck.
func (b *solver) choose() *move {
	if b.page.Dialog != nil {
		return b.answerDialog()
	}
	if b.done {
		return nil
	}
	if isErrorPage(b.page) && b.moves > 0 {
		return b.startOver()
	}
	usable := filter(b.page.Elements, func(e agent.Element) bool { return !e.Disabled && !b.refused[signature(e)] })
	if m := b.obeyPage(usable); m != nil {
		return m
	}
	if b.pressed != nil {
		if m, settled := b.followUp(usable); settled {
			return m
		}
	}
	// What lies on top gets the first chance, and is closed if it is in the way.
	onTop := filter(usable, func(e agent.Element) bool { return e.InDialog && !e.Covered })
	if m := b.advance(onTop); len(onTop) > 0 && (m != nil || b.done) {
		return m
	}
	m := b.advance(usable)
	if m == nil && !b.done && !b.declined {
		m = b.explore(usable)
	}
	stuck := m == nil && !b.done && !b.declined
	blocked := stuck && slices.ContainsFunc(b.page.Elements, func(e agent.Element) bool { return e.Disabled || e.Covered })
	if blocked || m != nil && m.target.Covered {
		if closer := b.dismiss(usable); closer != nil {
			return closer
		}
	}
	return m
}

// advance returns a move that does part of the job itself with these elements.
func (b *solver) advance(elements []agent.Element) *move {
	switch {
	case len(elements) == 0 && len(b.page.Elements) > 0:
		return nil
	case b.kind == clicking:
		return b.clickNamed(elements)
	case b.kind == asking:
		b.lookUp(false)
		return nil
	case b.kind == finding || b.kind == stating:
		if b.onRecord || b.record() == nil && b.lastLink != "" {
			b.finish(0.6)
		}
		return nil
	}
	if m := b.fill(elements); m != nil {
		return m
	}
	return b.commit(elements)
}

func (b *solver) finish(confidence float64) { b.done, b.confidence = true, confidence }

// use returns a move that is made once in a job.
func (b *solver) use(e agent.Element, action agent.Action, why string, then func()) *move {
	return &move{action: action, target: e, why: why, then: func(agent.Result) {
		b.used[signature(e)] = true
		if then != nil {
			then()
		}
	}}
}

func (b *solver) unused(elements []agent.Element) []agent.Element {
	return filter(elements, func(e agent.Element) bool { return !b.used[signature(e)] })
}
