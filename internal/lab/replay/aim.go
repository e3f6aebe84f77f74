package replay

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// aim turns a recorded step into an action on the present page.
func (p *Player) aim(ctx context.Context, step trial.Step) (agent.Action, error) {
	action, then := step.Action, p.script.Record.Page(step.Before)
	if wasUnknown(step) {
		return refusedAgain(step), nil
	}
	if action.To != "" {
		action.To = unknownRef
		if i := slices.IndexFunc(then.Elements, func(e agent.Element) bool { return e.Ref == step.Action.To }); i >= 0 {
			to, found := find(then.Elements[i], then, p.page(), p.goal)
			if !found {
				return action, p.lost(then.Elements[i])
			}
			action.To = to.Ref
		}
	}
	byPoint := action.Ref == "" && action.X != nil && action.Y != nil
	want := step.Element()
	switch {
	// In a batch, the element that the agent saw at the point may have been gone by then.
	case byPoint && (want == nil || action.Unseen && !match.Lists(then, *want)):
		return action, p.scrollTo(ctx, then.Viewport)
	case want == nil && action.Ref != "":
		action.Ref = unknownRef
	case byPoint:
		return p.aimPoint(ctx, step, *want, then)
	case action.Ref != "":
		found, ok := find(*want, then, p.page(), p.goal)
		if step.Reason == agent.TargetGone && !match.Lists(then, *want) {
			found, ok = p.outdated(*want, step.Before), true
		}
		if !ok {
			return action, p.lost(*want)
		}
		action.Ref = found.Ref
		if match.Fold(action.Name) == want.Name && action.Name != "" {
			action.Name = found.Name
		}
	}
	return action, nil
}

// wasUnknown reports whether a step was refused as an action that did not exist, as
// typing at the focus, forward, reload and zoom were before they did.
func wasUnknown(step trial.Step) bool {
	untargeted := step.Reason == agent.MissingInput && step.Action.Ref == "" && step.Element() == nil &&
		(step.Action.Kind == agent.Type || step.Action.Kind == agent.Upload)
	added := slices.Contains([]agent.Kind{agent.Forward, agent.Reload, agent.Zoom}, step.Action.Kind)
	return step.Status == agent.Blocked && (untargeted || added && step.Reason == agent.InvalidAction)
}

// refusedAgain returns an action that is still refused for that step's reason.
func refusedAgain(step trial.Step) agent.Action {
	if step.Reason == agent.MissingInput {
		return agent.Action{Kind: step.Action.Kind}
	}
	return agent.Action{Kind: step.Action.Kind + " (unknown)"}
}

// unknownRef stands for a ref that the agent made up, which might exist in a replay.
const unknownRef = "unknown"

// outdated finds the twin of an element that had left the page before the agent
// aimed at it, so that the replay makes the same mistake.
func (p *Player) outdated(want agent.Element, before int) agent.Element {
	for n := before; n >= 0; n-- {
		then := p.script.Record.Page(n)
		if !match.Lists(then, want) {
			continue
		}
		for _, page := range slices.Backward(p.pages[:len(p.pages)-1]) {
			found, ok := find(want, then, page, p.goal)
			if ok && !match.Lists(p.page(), found) {
				return found
			}
		}
		break
	}
	return agent.Element{Ref: unknownRef}
}

func (p *Player) lost(want agent.Element) error {
	return fmt.Errorf("%s %w at %s", describe.InRow(want.Identity), errLost, match.WithoutOrigin(p.page().URL))
}

func (p *Player) scrollTo(ctx context.Context, then agent.Box) error {
	now := p.page().Viewport
	if dx, dy := then.X-now.X, then.Y-now.Y; math.Abs(dx)+math.Abs(dy) > 2 {
		return p.act(ctx, agent.Action{Kind: agent.Scroll, DX: dx, DY: dy})
	}
	return nil
}

// aimPoint keeps a point's place within its element, wherever that is now.
func (p *Player) aimPoint(ctx context.Context, step trial.Step, want agent.Element, then agent.Observation) (agent.Action, error) {
	action, box := step.Action, want.Box
	if now := step.Target.Now; now != nil && !inside(box, *action.X, *action.Y) {
		box = now.Box
	}
	across, down := 0.5, 0.5
	if inside(box, *action.X, *action.Y) && box.Width > 0 && box.Height > 0 {
		across, down = (*action.X-box.X)/box.Width, (*action.Y-box.Y)/box.Height
	}
	for scrolled := false; ; scrolled = true {
		found, ok := find(want, then, p.page(), p.goal)
		if !ok && step.Target.Seen == nil {
			return action, p.scrollTo(ctx, then.Viewport) // it was no control, so no observation lists it
		} else if !ok {
			return action, p.lost(want)
		}
		x, y := found.Box.X+across*found.Box.Width, found.Box.Y+down*found.Box.Height
		view := p.page().Viewport
		reachable := inside(agent.Box{Width: view.Width - 1, Height: view.Height - 1}, x, y) &&
			(!found.Covered || want.Covered)
		switch {
		case reachable && (match.IsSurface(want) || found.Box == box):
			if action.ToX != nil && action.ToY != nil {
				action.ToX, action.ToY = new(*action.ToX+x-*action.X), new(*action.ToY+y-*action.Y)
			}
			action.Path = slices.Clone(action.Path)
			for i, p := range action.Path {
				action.Path[i] = [2]float64{p[0] + x - *action.X, p[1] + y - *action.Y}
			}
			action.X, action.Y = &x, &y
			return action, nil
		case scrolled || !match.IsSurface(want):
			action.Ref, action.X, action.Y = found.Ref, nil, nil
			return action, nil
		}
		if err := p.act(ctx, agent.Action{Kind: agent.Scroll, Ref: found.Ref}); err != nil {
			return action, err
		}
	}
}

func inside(b agent.Box, x, y float64) bool {
	return b.X <= x && x <= b.X+b.Width && b.Y <= y && y <= b.Y+b.Height
}
