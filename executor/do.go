package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/trial"
)

// Effect is what became of an action.
type Effect struct {
	Status  agent.Status
	Reason  agent.Reason
	Message string
	// Objection is the event guard's, whether or not it was enforced.
	Objection *trial.Objection
	// Hit is what the input met in its target's place, if the event guard objected.
	Hit *agent.Identity
}

var done = Effect{Status: agent.OK}

func failed(reason agent.Reason, format string, args ...any) Effect {
	return Effect{Status: agent.Failed, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Do runs the action that was last aimed, and waits for the page to settle. With
// enforce, the event guard cancels input that would reach anything but the
// target as it was checked; without, it only reports it. Ask, finish and observe
// are not the browser's to do.
func (s *Session) Do(ctx context.Context, action agent.Action, enforce bool) (Effect, error) {
	a := &actionRun{Session: s, action: action, aim: cmp.Or(s.aimed, &aim{}), enforce: enforce}
	s.aimed = nil
	s.update(func() {
		s.traffic.restart()
		if action.Kind != agent.Wait && action.Kind != agent.Zoom {
			s.pending.noteAction()
		}
		for _, d := range s.downloads {
			d.running = false
		}
	})

	var effect Effect
	var err error
	// These two work on a page that a dialog has frozen.
	switch action.Kind {
	case agent.Dialog:
		effect, err = s.answerDialog(ctx, action)
	case agent.Tab:
		effect, err = s.switchTab(ctx, action)
	}
	if ignoreRefusal(err) != nil {
		return Effect{}, labError(ctx, err)
	}

	begun := effect.Status != ""
	err = s.interruptibly(ctx, func(ctx context.Context) (err error) {
		if !begun {
			begun = true
			// An action may well close or replace the page before it is acknowledged.
			if effect, err = a.perform(ctx); ignoreRefusal(err) != nil {
				return err
			}
		}
		return s.settle(ctx, a.aim.world)
	})
	switch {
	case err != nil && !errors.Is(err, errDialog):
		return Effect{}, labError(ctx, err)
	case !begun:
		return failed(agent.DialogOpen, "a dialog is open; answer it with the dialog action first"), nil
	case effect.Status == agent.Failed:
		return effect, nil
	case a.guarded:
		verdict := a.verdict()
		if verdict.Status == agent.OK {
			verdict.Message = effect.Message
		}
		return verdict, nil
	case effect.Status == "" && err == nil:
		return failed(agent.NotDelivered, "the page was replaced before the action reached it"), nil
	case effect.Status == "":
		return done, nil
	}
	return effect, nil
}

// actionRun is one action under way.
type actionRun struct {
	*Session
	action  agent.Action
	aim     *aim
	enforce bool
	// guarded says that input was sent whose fate the event guard reports.
	guarded bool
}

func (a *actionRun) perform(ctx context.Context) (Effect, error) {
	switch a.action.Kind {
	case agent.Navigate:
		return a.navigate(ctx, a.action.URL)
	case agent.Back, agent.Forward:
		return a.traverse(ctx, a.action.Kind)
	case agent.Reload:
		return a.reload(ctx)
	case agent.Wait:
		return a.wait(ctx, a.action)
	case agent.Scroll:
		return a.scroll(ctx)
	case agent.Zoom:
		return checkZoom(a.action), nil
	}
	if a.action.Phase == agent.Up {
		return a.release(ctx)
	}
	on, ok := map[agent.Kind]func(context.Context) (Effect, error){
		agent.Click: a.click, agent.Hover: a.hover, agent.Drag: a.drag, agent.Type: a.typeText,
		agent.Press: a.press, agent.Select: a.selectOptions, agent.Upload: a.upload,
	}[a.action.Kind]
	if !ok {
		return failed(agent.InvalidAction, "the browser has no action %q", a.action.Kind), nil
	}
	if a.aim.world == nil {
		return a.noTarget(), nil
	}
	if !a.enforce {
		if err := a.callInAllFrames(ctx, "observeOnly"); err != nil {
			return Effect{}, err
		}
	}
	if a.action.Kind != agent.Press && a.action.Kind != agent.Type {
		defer a.holdModifiers(a.modifiers())()
	}
	return on(ctx)
}

func (a *actionRun) noTarget() Effect {
	switch {
	case a.aim.Seen != nil:
		return failed(agent.TargetGone, "%s is no longer on the page", describe.Element(a.aim.Seen.Identity))
	case a.action.Ref != "":
		return failed(agent.UnknownRef, "no observation held the ref %q", a.action.Ref)
	}
	return failed(agent.MissingInput, "%s needs a target", a.action.Kind)
}

// callInAllFrames calls a function in every document of the target's tab.
func (a *actionRun) callInAllFrames(ctx context.Context, name string) error {
	var answers []answer[any]
	a.mu.Lock()
	for _, f := range a.aim.tab.frames {
		if f.world != nil {
			answers = append(answers, ask[any](f.world, name))
		}
	}
	a.mu.Unlock()
	return waitAll(ctx, answers)
}
