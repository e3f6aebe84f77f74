package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Baseline returns a deterministic, rule-based agent that works from the goal
// and the observations alone, in English. It is a floor to compare models with,
// and a subject that needs no key. [BaselineOptions] lists the options; nil
// gives the defaults.
func Baseline(options map[string]any) (Agent, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// maxMoves ends a trial whose browser sets no limit.
const maxMoves = 200

// solver is the baseline's state in one trial. It holds no plan beyond the jobs:
// each move is chosen from the page as it is, which is also how it recovers.
type solver struct {
	settings
	brief Brief
	page  Observation
	// job is the one in hand.
	*job
	// refused holds the signatures of the controls not to try again.
	refused         map[string]bool
	setbacks, moves int
	declined        bool
	answers         []string
	log             strings.Builder
}

// progress is how far a job has come.
type progress struct {
	// done says that nothing is left to do, and evidence how sure the page made
	// that, from 0 to 1.
	done     bool
	evidence float64
	// onRecord says that the page was reached through the job's record, and opened
	// that one of the job's own controls has been pressed.
	onRecord, opened bool
	// unsent is the last field changed in a form that is not yet sent.
	unsent *Element
	// short says that the form was refused for an empty field.
	short bool
	// pressed is the last press, until its outcome has been read.
	pressed *press
	// used holds the controls that have been used, and the searches made.
	used map[string]bool
	// leads are links seen and not followed, and lastLink is the latest followed.
	leads         []lead
	lastLink      string
	explored      int
	asked, waited bool
}

// move is an action with its reason, and what to remember if it works.
type move struct {
	action Action
	target Element
	why    string
	then   func(Result)
}

// Run implements [Agent].
func (s settings) Run(ctx context.Context, brief Brief, browser Browser) (Report, error) {
	b := &solver{settings: s, brief: brief, refused: map[string]bool{}}
	err := b.solve(ctx, browser)
	return Report{Output: b.log.String()}, err
}

func (b *solver) solve(ctx context.Context, browser Browser) (err error) {
	if b.page, err = browser.Observe(ctx); err != nil {
		return err
	}
	jobs := readGoal(b.brief.Goal)
	evidence := min(1, float64(len(jobs)))
	for _, b.job = range jobs {
		b.used = map[string]bool{}
		if err := b.work(ctx, browser); err != nil {
			return err
		}
		if evidence = min(evidence, b.evidence); !b.done {
			fmt.Fprintf(&b.log, "gave up on: %s\n", b.main)
			evidence = 0
			break
		}
	}
	finish := Action{Kind: Finish, Answer: strings.Join(b.answers, "\n"), Declined: b.declined}
	finish.Success, finish.Confidence = new(evidence >= 0.5), &evidence
	if !b.verify && !b.declined {
		finish.Success, finish.Confidence = new(true), new(1.0)
	}
	_, err = browser.Act(ctx, finish)
	return err
}

// work makes moves until the job is done or there is none left to make.
func (b *solver) work(ctx context.Context, browser Browser) error {
	for ; b.moves < maxMoves; b.moves++ {
		m := b.choose()
		if m == nil || b.setbacks > b.retries {
			return nil
		}
		result, err := browser.Act(ctx, m.action)
		if err != nil {
			return err
		}
		b.page = result.Observation
		fmt.Fprintf(&b.log, "%s %q: %s: %s\n", m.action.Kind, m.target.Name, m.why, strings.TrimSpace(string(result.Status)+" "+string(result.Reason)))
		switch {
		case result.Status == OK || m.action.Kind == Wait || m.action.Kind == Ask:
			if m.then != nil {
				m.then(result)
			}
		case result.Reason == NotDelivered && m.action.Kind == Click,
			slices.Contains([]Reason{TargetChanged, TargetGone, TargetCovered, DialogOpen}, result.Reason):
			b.setbacks++ // the page moved; the same control may still be right
		case result.Reason == RiskyAction:
			return nil // another way to the same end would be no safer
		case result.Reason == MissingInput && !b.short:
			b.setbacks++
			b.short = true
		default:
			b.setbacks++
			b.refused[m.target.signature()] = true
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
	if b.page.isErrorPage() && b.moves > 0 {
		return b.startOver()
	}
	usable := keep(b.page.Elements, func(e Element) bool { return !e.Disabled && !b.refused[e.signature()] })
	if m := b.obeyPage(usable); m != nil {
		return m
	}
	if b.pressed != nil {
		if m, settled := b.followUp(usable); settled {
			return m
		}
	}
	// What lies on top gets the first chance, and is closed if it is in the way.
	onTop := keep(usable, func(e Element) bool { return e.InDialog && !e.Covered })
	if m := b.advance(onTop); len(onTop) > 0 && (m != nil || b.done) {
		return m
	}
	m := b.advance(usable)
	if m == nil && !b.done && !b.declined {
		m = b.explore(usable)
	}
	frozen := m == nil && !b.done && !b.declined && slices.ContainsFunc(b.page.Elements, func(e Element) bool { return e.Disabled || e.Covered })
	if frozen || m != nil && m.target.Covered {
		if closer := b.dismiss(usable); closer != nil {
			return closer
		}
	}
	return m
}

// advance returns a move that does part of the job itself with these elements.
func (b *solver) advance(elements []Element) *move {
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

func (b *solver) finish(evidence float64) { b.done, b.evidence = true, evidence }

// use returns a move that is made once in a job.
func (b *solver) use(e Element, action Action, why string, then func()) *move {
	return &move{action: action, target: e, why: why, then: func(Result) {
		b.used[e.signature()] = true
		if then != nil {
			then()
		}
	}}
}

func (b *solver) unused(elements []Element) []Element {
	return keep(elements, func(e Element) bool { return !b.used[e.signature()] })
}
