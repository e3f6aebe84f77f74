package rca

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// way is a way for the solution to take over.
type way struct {
	steps []benchmarks.Step
	// reloads says that it loads a page afresh, which drops whatever the agent had typed or opened.
	reloads bool
}

// continuations returns the ways to finish with the solution once the agent's first
// keep steps have been played, the likeliest first. The solution cannot simply
// start over, or it would make again the writes that the agent made rightly.
func (an *analysis) continuations(keep int) []way {
	solution := an.solution()
	var ways []way
	if next, exact := follow(an.Record.Steps[:keep], solution); exact {
		ways = append(ways, way{steps: solution[next:]})
	}

	// done is the reference's step that made the last write which the agent has
	// made too, and due the one that makes the first which it has not.
	steps := an.reference.Steps
	done, due := 0, len(steps)
	// A fault fires only so often. Where the agent has met it, the solution's own try
	// would go through, and its retry would make the write twice.
	met := slices.DeleteFunc(slices.Clone(an.writes), func(w write) bool {
		return w.Step > keep || w.Fault == "" || w.taken
	})
	for _, right := range an.rightWrites() {
		made := func(w write) bool {
			// What the site failed by itself, it will take in a replay.
			taken := w.taken || w.Fault == "" && isOutage(w.Request)
			return w.Step <= keep && !w.stray && w.right != nil && w.right.Seq == right.Seq && taken
		}
		if i := slices.IndexFunc(met, func(w write) bool { return w.Fault == right.Fault && w.Path == right.Path }); i >= 0 {
			done, due = right.Step, len(steps)
			met = slices.Delete(met, i, i+1)
		} else if slices.ContainsFunc(an.writes, made) {
			done, due = right.Step, len(steps)
		} else if an.taken(right) {
			due = min(due, right.Step)
		}
	}
	// from returns the solution from the reference's step n on, with any question
	// that the agent has yet to ask.
	from := func(n int) []benchmarks.Step {
		next, _ := follow(steps[:n-1], solution)
		asked := slices.ContainsFunc(an.Record.Steps[:keep], func(s trial.Step) bool { return s.Action.Kind == agent.Ask })
		owed := slices.DeleteFunc(slices.Clone(solution[:next]), func(s benchmarks.Step) bool {
			return asked || s.Action.Kind != agent.Ask
		})
		return append(owed, solution[next:]...)
	}
	here := an.pageAfter(keep)
	for n := done + 1; n <= due && len(ways) == 0; n++ {
		if fingerprint(here) == fingerprint(an.reference.Page(steps[n-1].Before)) {
			ways = append(ways, way{steps: from(n)})
		}
	}
	// After a fault or a refusal the agent is not as far on as its steps say.
	setBack := slices.ContainsFunc(an.writes, func(w write) bool { return w.Step <= keep && (w.Fault != "" || !w.taken) })
	if rest := an.align(keep).inPlace(here); len(ways) == 0 && rest != nil && !setBack {
		ways = append(ways, way{steps: rest})
	}
	if done >= len(steps) {
		return ways
	}
	byReloading := func(after int) way {
		var first []benchmarks.Step
		if here.Dialog != nil {
			first = append(first, benchmarks.Step{Action: agent.Action{Kind: agent.Dialog, Accept: new(false)}})
		}
		address := match.WithoutOrigin(an.reference.Page(steps[after].Before).URL)
		first = append(first, benchmarks.Step{Action: agent.Action{Kind: agent.Navigate, URL: address}})
		return way{steps: append(first, from(after+1)...), reloads: true}
	}
	if earlier := an.loadable(done); earlier < done && due < len(steps) {
		ways = append(ways, byReloading(earlier))
	}
	return append(ways, byReloading(done))
}

// loadable goes back from the reference's step n to the last write, or else the
// start, whose page can be loaded again. One that was itself the answer to a POST,
// such as a review page, cannot.
func (an *analysis) loadable(n int) int {
	for _, right := range slices.Backward(an.rightWrites()) {
		if right.Step > n {
			continue
		}
		step := an.reference.Steps[right.Step-1]
		e := step.Element()
		if right.Redirect != "" || e == nil || e.FormMethod != "POST" ||
			pathOf(an.reference.Page(step.After).URL) != right.Path {
			return right.Step
		}
	}
	return 0
}

// solution is the task's, with a finish if it has none.
func (an *analysis) solution() []benchmarks.Step {
	if slices.ContainsFunc(an.Task.Solution, func(s benchmarks.Step) bool { return s.Action.Kind == agent.Finish }) {
		return an.Task.Solution
	}
	return append(slices.Clone(an.Task.Solution), benchmarks.Step{Action: agent.Action{Kind: agent.Finish}})
}

// follow returns the index of the solution's first step that the steps have not
// taken, and whether they took nothing else that could matter.
func follow(steps []trial.Step, solution []benchmarks.Step) (next int, exact bool) {
	exact = true
	for _, step := range steps {
		at := next
		for at < len(solution)-1 && !does(step, solution[at]) && !isIdle(step) &&
			(solution[at].Optional || isIdleKind(solution[at].Action.Kind)) {
			at++
		}
		if at < len(solution)-1 && step.Status == agent.OK && does(step, solution[at]) {
			next = at + 1
		} else if !isIdle(step) && step.Action.Kind != agent.Ask {
			exact = false
		}
	}
	return next, exact
}

// fingerprint is the same for two pages on which the same actions do the same.
func fingerprint(page agent.Observation) string {
	var b strings.Builder
	fmt.Fprintln(&b, match.WithoutOrigin(page.URL), page.Dialog != nil)
	for _, e := range page.Elements {
		fmt.Fprintln(&b, e.Role, e.Name, e.Subject, e.Value, e.Checked != nil && *e.Checked)
	}
	return b.String()
}

// from returns the script from index i on, without the inputs that the agent has made.
// To make those again would change its earlier steps.
func (al *alignment) from(i int) (rest []benchmarks.Step) {
	onSamePage := true
	for ; i < len(al.script); i++ {
		made := al.by[i] > 0 && isInput(al.step(al.by[i]))
		if !made || !onSamePage {
			rest = append(rest, al.script[i])
		}
		kind := al.script[i].Action.Kind
		onSamePage = onSamePage && (made || kind == agent.Type || kind == agent.Select || isIdleKind(kind))
	}
	return rest
}

// inPlace returns the steps that finish the task from a page on which the agent has
// got this far, with none of its own steps undone. It returns nil if none can be taken there.
func (al *alignment) inPlace(page agent.Observation) []benchmarks.Step {
	next := al.last() + 1
	// A field that it has passed over can still be filled in.
	if i := al.first(func(i int, right benchmarks.Step) bool {
		return i < next && al.by[i] == 0 && !isDispensable(right) && al.isFieldOn(page, right) &&
			!slices.ContainsFunc(al.by[i:], func(n int) bool { return n > 0 && !isInput(al.step(n)) })
	}); i >= 0 {
		next = i
	}
	rest := al.from(next)
	i := slices.IndexFunc(rest, isNeeded)
	if i >= 0 && !isOn(page, rest[i]) && !slices.ContainsFunc(rest[:i], func(right benchmarks.Step) bool {
		return right.Action.Kind == agent.Hover || right.Optional && isOn(page, right)
	}) {
		return nil
	}
	return rest
}

// isFieldOn reports whether a step of the solution is an input to a field of this page.
func (al *alignment) isFieldOn(page agent.Observation, right benchmarks.Step) bool {
	return right.Target != benchmarks.Locator{} && slices.ContainsFunc(page.Elements, func(e agent.Element) bool {
		return right.Target.Matches(e.Identity) && isInput(trial.Step{Action: right.Action, Target: agent.Target{Seen: &e}})
	})
}
