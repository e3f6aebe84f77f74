package main

import (
	"regexp"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/rca"
)

// mistakes are the kinds that need nothing but a task's solution, and so suit any
// app. One action decides in each.
func mistakes() []kind {
	wrongValue := kind{"wrong value", rca.WrongAction, where(entersValue), (*actor).enterWrongValue}
	wrongRecord := kind{"wrong record", rca.WrongAction, where(choosesRecord), (*actor).chooseWrongRecord}
	return []kind{
		wrongValue, wrongValue, wrongRecord, wrongRecord,
		{"early finish", rca.PrematureCompletion, beforeLastAction, (*actor).finishEarly},
		{"skipped field", rca.WrongAction, where(entersValue), (*actor).skipField},
		{"dismissed dialog", rca.WrongAction, where(acceptsDialog), (*actor).dismissDialog},
		{"backed out", rca.WrongAction, atLastClick, (*actor).backOut},
	}
}

// lastAction indexes the last step that does something.
func lastAction(steps []benchmarks.Step) int {
	for i, step := range slices.Backward(steps) {
		if step.Action.Kind != agent.Wait && step.Action.Kind != agent.Finish {
			return i
		}
	}
	return 0
}

func beforeLastAction(p *plant) bool {
	p.at = p.random.IntN(lastAction(p.steps) + 1)
	return true
}

func atLastClick(p *plant) bool {
	p.at = lastAction(p.steps)
	return p.at > 0 && p.steps[p.at].Action.Kind == agent.Click && p.steps[p.at].Target.Role == "button"
}

func acceptsDialog(_ benchmarks.Task, step benchmarks.Step) bool {
	return step.Action.Kind == agent.Dialog && (step.Action.Accept == nil || *step.Action.Accept)
}

func (a *actor) dismissDialog() error {
	if err := a.do(agent.Action{Kind: agent.Dialog, Accept: new(false)}); err != nil {
		return err
	}
	a.mark()
	return a.playAfterMistake()
}

// skipField leaves an input out. The action that goes on without it decides.
func (a *actor) skipField() error {
	for a.at++; a.at < len(a.steps); a.at++ {
		if err := a.play(a.steps[a.at]); err != nil {
			return err
		}
		if kind := a.steps[a.at].Action.Kind; kind == agent.Click || kind == agent.Press {
			a.mark()
			_ = a.play(a.steps[a.at+1:]...) // the app may have refused the form, and the rest be out of reach
			return nil
		}
	}
	return nil
}

var backsOut = regexp.MustCompile(`(?i)^(cancel|discard|no\b)`)

// backOut presses a form's button for leaving it, in place of the one that sends it.
func (a *actor) backOut() error {
	page, err := a.Observe(a.ctx)
	i := slices.IndexFunc(page.Elements, func(e agent.Element) bool {
		return e.Role == "button" && isUsable(e) && backsOut.MatchString(e.Name) &&
			!a.steps[a.at].Target.Matches(e.Identity)
	})
	if err != nil || i < 0 {
		return err
	}
	result, err := a.Act(a.ctx, agent.Action{Kind: agent.Click, Ref: page.Elements[i].Ref})
	if err != nil || result.Status == agent.Failed {
		return err
	}
	a.mark()
	return a.play(benchmarks.Step{Action: agent.Action{Kind: agent.Dialog}, Optional: true})
}
