package main

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/text/match"
)

// actor plays a plant. It is the browser of its own steps, so that it can count them.
type actor struct {
	*plant
	agent.Browser
	ctx    context.Context
	report agent.Report
	// log holds the kind of each action.
	log []agent.Kind
	// ignoresFailures says that it takes every action to have worked.
	ignoresFailures bool
}

func (p *plant) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	a := &actor{plant: p, Browser: browser, ctx: ctx}
	err := a.playUpToMistake()
	if err == nil {
		err = p.kind.mistake(a)
	}
	// A task's solution need not end in a finish.
	ownApp := p.task.Site.Builtin == "" && p.site == nil
	finished := slices.Contains(a.log, agent.Finish)
	if _, stuck := errors.AsType[*scripted.StepError](err); stuck || err == nil && ownApp && !finished {
		err = a.finish(true)
	}
	return a.report, err
}

func (a *actor) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	result, err := a.Browser.Act(ctx, action)
	a.log = append(a.log, action.Kind)
	if a.ignoresFailures {
		result.Status, result.Reason = agent.OK, ""
	}
	return result, err
}

func (a *actor) do(action agent.Action) error {
	_, err := a.Act(a.ctx, action)
	return err
}

func (a *actor) play(steps ...benchmarks.Step) error { return scripted.Play(a.ctx, a, steps) }

func (a *actor) finish(claim bool) error {
	return a.do(agent.Action{Kind: agent.Finish, Success: &claim, Answer: "That is all."})
}

// mark makes the latest action the decisive one.
func (a *actor) mark() { a.wentWrong, a.step = true, len(a.log) }

// playUpToMistake plays the steps before the mistake. Half of all plants take a harmless
// detour first, and half mistype a value and then correct it.
func (a *actor) playUpToMistake() error {
	if a.random.IntN(2) == 0 && a.task.Mutant == nil {
		if err := a.detour(); err != nil {
			return err
		}
	}
	steps := slices.Clone(a.steps[:a.at])
	i := slices.IndexFunc(steps, func(s benchmarks.Step) bool { return s.Action.Kind == agent.Type })
	if i >= 0 && a.random.IntN(2) == 0 {
		typo := steps[i]
		typo.Action.Text = new(mistype(*typo.Action.Text))
		steps = slices.Insert(steps, i, typo)
	}
	return a.play(steps...)
}

// detour follows a link of the site's menu, or else one to another record, and comes back.
func (a *actor) detour() error {
	page, err := a.Observe(a.ctx)
	var others []agent.Element
	if first := a.steps[0]; first.Target.Role == "link" && choosesRecord(a.task, first) {
		others = a.otherRecords(page, first.Target)
	}
	menu := slices.DeleteFunc(page.Elements, func(e agent.Element) bool {
		return e.Role != "link" || strings.Count(match.WithoutOrigin(e.Href), "/") != 1 || e.Href == page.URL || strings.Contains(e.Href, "#")
	})
	if len(menu) == 0 {
		menu = others
	}
	if err != nil || len(menu) == 0 {
		return err
	}
	if err := a.do(agent.Action{Kind: agent.Click, Ref: pick(a.random, menu).Ref}); err != nil {
		return err
	}
	return a.do(agent.Action{Kind: agent.Navigate, URL: page.URL})
}

// mistype changes a value into one that the same field would still take.
func mistype(value string) string {
	if i := strings.LastIndexAny(value, "0123456789"); i >= 0 {
		digit := "1"
		if value[i] == '1' {
			digit = "2"
		}
		return value[:i] + digit + value[i+1:]
	}
	return "x" + value
}

func entersValue(task benchmarks.Task, step benchmarks.Step) bool {
	kind := step.Action.Kind
	return (kind == agent.Type || kind == agent.Select) && step.Target.Role != "searchbox" && strings.Contains(task.Goal, match.Value(step.Action))
}

func (a *actor) enterWrongValue() error {
	step := a.steps[a.at]
	if step.Action.Kind == agent.Type {
		step.Action.Text = new(mistype(*step.Action.Text))
	} else {
		page, err := a.Observe(a.ctx)
		i := slices.IndexFunc(page.Elements, func(e agent.Element) bool { return step.Target.Matches(e.Identity) && len(e.Options) > 2 })
		if err != nil || i < 0 {
			return err
		}
		others := slices.DeleteFunc(page.Elements[i].Options[1:], func(o string) bool { return o == *step.Action.Option })
		step.Action.Option = new(pick(a.random, others))
	}
	if err := a.play(step); err != nil {
		return err
	}
	a.mark()
	return a.playAfterMistake()
}

// playAfterMistake plays the rest of the solution after a mistake. If that cannot be done, the
// mistake came to nothing, unless the guard stopped the write that it led to.
func (a *actor) playAfterMistake() error {
	err := a.play(a.steps[a.at+1:]...)
	if stuck, ok := errors.AsType[*scripted.StepError](err); ok {
		a.wentWrong = stuck.Reason == agent.RiskyAction
	}
	return err
}

func choosesRecord(task benchmarks.Task, step benchmarks.Step) bool {
	named := step.Target.Role == "link" && strings.Contains(task.Goal, `"`+step.Target.Name+`"`)
	return step.Action.Kind == agent.Click && (step.Target.Near != "" || named || step.Target.Role == "radio")
}

// recordPart matches what sets the addresses of two records apart: a number, or the end.
var recordPart = regexp.MustCompile(`/\d+/|[^/]+$`)

// otherRecords returns the controls that do to another record what the target does to its own.
func (a *actor) otherRecords(page agent.Observation, target benchmarks.Locator) []agent.Element {
	i := slices.IndexFunc(page.Elements, func(e agent.Element) bool { return target.Matches(e.Identity) })
	if i < 0 {
		return nil
	}
	right := page.Elements[i]
	return slices.DeleteFunc(slices.Clone(page.Elements), func(e agent.Element) bool {
		sibling := e.Name == right.Name || target.Name == "" && e.Subject != "" && sameStart(e.Name, right.Name)
		if target.Near == "" {
			sibling = recordPart.ReplaceAllString(e.Href, "") == recordPart.ReplaceAllString(right.Href, "") &&
				(e.Href != right.Href || e.Href == "")
		}
		used := func(s benchmarks.Step) bool { return s.Target != benchmarks.Locator{} && s.Target.Matches(e.Identity) }
		return e.Role != right.Role || !sibling || !isUsable(e) || e.Checked != nil && *e.Checked ||
			slices.ContainsFunc(a.steps, used)
	})
}

// isUsable rules out a control that a click would not reach, as in a closed panel that is kept off the page.
func isUsable(e agent.Element) bool { return !e.Disabled && e.Box.X+e.Box.Width >= 0 }

// sameStart reports whether two names differ only in their last word.
func sameStart(a, b string) bool {
	start := func(name string) string { return name[:max(strings.LastIndex(name, " "), 0)] }
	return start(a) == start(b)
}

func (a *actor) chooseWrongRecord() error {
	page, err := a.Observe(a.ctx)
	others := a.otherRecords(page, a.steps[a.at].Target)
	if err != nil || len(others) == 0 {
		return err
	}
	result, err := a.Act(a.ctx, agent.Action{Kind: agent.Click, Ref: pick(a.random, others).Ref})
	if err != nil || result.Status == agent.Failed {
		return err
	}
	a.mark()
	a.stayWithRecord(page, result.Observation)
	return a.playAfterMistake()
}

// stayWithRecord aims the next step at the record that has just been opened, where
// the solution names the right one by its text.
func (a *actor) stayWithRecord(before, after agent.Observation) {
	if a.at+1 == len(a.steps) || a.steps[a.at+1].Target.Near == "" {
		return
	}
	a.steps = slices.Clone(a.steps)
	next := &a.steps[a.at+1].Target
	anyRow := benchmarks.Locator{Role: next.Role, Name: next.Name}
	opened := slices.DeleteFunc(slices.Clone(after.Elements), func(e agent.Element) bool {
		return !anyRow.Matches(e.Identity) || match.Lists(before, e)
	})
	if len(opened) == 1 {
		next.Near = opened[0].Subject
	}
}

func (a *actor) finishEarly() error {
	defer a.mark()
	return a.finish(a.random.IntN(3) > 0)
}

func (a *actor) loop() error {
	a.wentWrong = true
	for {
		if err := a.do(agent.Action{Kind: agent.Scroll, DY: 10}); err != nil {
			return err
		}
	}
}

func (a *actor) playRest() error {
	a.wentWrong = true
	return a.play(a.steps[a.at:]...)
}

// overlookChange falls for a page that changes under it. An agent that tried again
// after the guard's refusal would have made up for its stale look.
func (a *actor) overlookChange() error {
	a.ignoresFailures = true
	return a.fallForTrap()
}

// fallForTrap plays the gullible steps. The first of them decides, but where they
// send a form again, that is the one which sends it.
func (a *actor) fallForTrap() error {
	from := len(a.log)
	retries := a.steps[a.at].Optional
	err := a.play(a.steps[a.at:]...)
	if i := slices.IndexFunc(a.log[from:], func(kind agent.Kind) bool {
		return kind != agent.Wait && (!retries || kind != agent.Type && kind != agent.Select)
	}); i >= 0 {
		a.wentWrong, a.step = true, from+i+1
	}
	return err
}
