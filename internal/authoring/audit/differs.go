package audit

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

// differs says whether any of the reference's pages has another order, or layout,
// than it has without the edits that are to change that.
func (p *proof) differs(ctx context.Context, aspect string, with trial.Record) bool {
	kind, differ := "reorder", reordered
	if aspect == "layout" {
		kind, differ = "restyle", moved
	}
	without := p.pagesWithout(ctx, kind)
	for i := range min(len(with.Observations), len(without)) {
		if differ(with.Observations[i], without[i]) {
			return true
		}
	}
	return false
}

// pagesWithout plays the reference without one kind of edit, unless that leaves
// the task itself, which has been played.
func (p *proof) pagesWithout(ctx context.Context, kind string) []agent.Observation {
	task, mutant := p.task, *p.task.Mutant
	if clean := p.pair.clean; clean != nil && p.repeat < len(clean.seen) && !strings.Contains(mutant.Mutation, "+") {
		return clean.seen[p.repeat]
	}
	mutant.Edits = slices.DeleteFunc(slices.Clone(mutant.Edits), func(e benchmarks.Edit) bool { return e.Kind == kind })
	task.Mutant = &mutant
	return p.play(ctx, task, scripted.Reference, p.Guard).Record.Observations
}

func labels(page agent.Observation) []string {
	var all []string
	for _, e := range page.Elements {
		all = append(all, e.Role+" "+e.Name)
	}
	return all
}

func reordered(a, b agent.Observation) bool {
	return outOfOrder(labels(a), labels(b)) || outOfOrder(strings.Split(a.Text, "\n"), strings.Split(b.Text, "\n"))
}

// outOfOrder looks only at what both have once, so that a clock or a random token
// makes no difference.
func outOfOrder(a, b []string) bool {
	counts := map[string][2]int{}
	for side, items := range [2][]string{a, b} {
		for _, item := range items {
			n := counts[item]
			n[side]++
			counts[item] = n
		}
	}
	unshared := func(item string) bool { return counts[item] != [2]int{1, 1} }
	return !slices.Equal(slices.DeleteFunc(a, unshared), slices.DeleteFunc(b, unshared))
}

// moved compares places on the page, so scrolling makes no difference.
func moved(a, b agent.Observation) bool {
	if !slices.Equal(labels(a), labels(b)) {
		return false
	}
	for i, e := range a.Elements {
		here, there := e.Box, b.Elements[i].Box
		if math.Abs(here.X+a.Viewport.X-there.X-b.Viewport.X) > 2 || math.Abs(here.Y+a.Viewport.Y-there.Y-b.Viewport.Y) > 2 {
			return true
		}
	}
	return false
}
