package executor

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

// selectState is what selectState in js/edit.js returns.
type selectState struct {
	Options  []option `json:"options"`
	List     bool     `json:"list"`
	Multiple bool     `json:"multiple"`
	// Concealed says that a widget of the page's stands in for the list.
	Concealed bool `json:"concealed"`
}

type option struct {
	Label    string `json:"label"`
	Value    string `json:"value"`
	Selected bool   `json:"selected"`
}

// findOption returns the index of the option with that label, else with that
// value, else with that label in another case. A prefix is never enough.
func findOption(options []option, want string) int {
	for _, matches := range []func(option) bool{
		func(o option) bool { return match.Fold(o.Label) == match.Fold(want) },
		func(o option) bool { return o.Value == want && want != "" },
		func(o option) bool { return strings.EqualFold(match.Fold(o.Label), match.Fold(want)) },
	} {
		if i := slices.IndexFunc(options, matches); i >= 0 {
			return i
		}
	}
	return -1
}

func noSuchOption(options []option, want string) Effect {
	var labels []string
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	listed := match.Cut(strings.Join(labels, " | "), 500)
	return failed(agent.NoSuchOption, "there is no option %q to choose; there are: %s", want, listed)
}

func (a *actionRun) selectOptions(ctx context.Context) (Effect, error) {
	wanted := a.action.Options
	if a.action.Option != nil {
		wanted = append([]string{*a.action.Option}, wanted...)
	}
	if len(wanted) == 0 || a.aim.Now == nil {
		return failed(agent.MissingInput, "select needs a ref and an option"), nil
	}
	if a.aim.Now.Tag != "select" {
		return a.selectCustom(ctx, wanted)
	}
	state, err := call[selectState](ctx, a.aim.world, "selectState")
	if err != nil {
		return Effect{}, err
	}
	if len(wanted) > 1 && !state.Multiple {
		return failed(agent.InvalidAction, "this list takes one option"), nil
	}
	var chosen []int
	for _, want := range wanted {
		i := findOption(state.Options, want)
		if i < 0 {
			return noSuchOption(state.Options, want), nil
		}
		if !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	if state.List {
		err = a.clickOptions(ctx, chosen)
	} else {
		err = a.keyToOption(ctx, state, chosen[0])
	}
	if err != nil {
		return Effect{}, err
	}

	// A page may answer a choice by rebuilding or resetting the list.
	if taken, err := call[bool](ctx, a.aim.world, "tookChoice"); err != nil || taken || a.guardObjected() {
		return done, err
	}
	return failed(agent.NotDelivered, "the list did not take the choice"), nil
}

// keyToOption opens a drop-down list and moves within it, so that the page hears
// of one change and not of every option on the way.
func (a *actionRun) keyToOption(ctx context.Context, state selectState, index int) error {
	w := a.aim.world
	ask[any](w, "expectChoice", []int{index})
	// A widget takes the focus away from its list, and follows the list's changes.
	if !state.Concealed {
		if _, err := call[focusState](ctx, w, "focus", false); err != nil {
			return err
		}
	}
	if state.Options[index].Selected {
		return nil
	}
	if state.Concealed || runtime.GOOS == "darwin" {
		_, err := call[any](ctx, w, "choose", index)
		return err
	}
	current := slices.IndexFunc(state.Options, func(o option) bool { return o.Selected })
	keys := []string{"arrowdown"}
	if current < 0 || index != current+1 {
		keys = slices.Concat([]string{"f4", "home"}, slices.Repeat([]string{"arrowdown"}, index), []string{"enter"})
	}
	for i, name := range keys {
		if _, err := a.sendNamedKey(name).Wait(ctx); err != nil {
			return err
		}
		// Keys on a list that did not open would choose each option in turn.
		if i == 0 && len(keys) > 1 {
			if open, err := call[bool](ctx, w, "isOpen"); err != nil || !open {
				return err
			}
		}
	}
	return nil
}

func (a *actionRun) clickOptions(ctx context.Context, indexes []int) error {
	w := a.aim.world
	ask[any](w, "expectChoice", indexes)
	var modifiers int64
	for _, index := range indexes {
		at, err := call[*point](ctx, w, "optionPoint", index)
		if err != nil || at == nil {
			return err
		}
		a.aim.point = at
		f := read(a.Session, func() *frame { return a.aim.tab.frame(w.frame, w.session) })
		if err := a.liftToTop(ctx, a.aim, f); err != nil || a.aim.point == nil {
			return err
		}
		if err := a.clickAt(ctx, *a.aim.point, 1, modifiers); err != nil {
			return err
		}
		modifiers = controlKey
		if runtime.GOOS == "darwin" {
			modifiers = metaKey
		}
	}
	return nil
}

// selectCustom chooses in a list that a page has built of its own elements: it
// opens the list if need be, and clicks the option under the guard.
func (a *actionRun) selectCustom(ctx context.Context, wanted []string) (Effect, error) {
	if open := a.aim.Now.Role == "listbox" || (a.aim.Now.Expanded != nil && *a.aim.Now.Expanded); !open {
		if effect, err := a.click(ctx); err != nil || effect.Status != agent.OK {
			return effect, err
		}
		if err := a.settle(ctx, a.aim.world); err != nil || a.verdict().Status != agent.OK {
			return done, err
		}
	}
	for _, want := range wanted {
		documents, err := a.readTab(ctx)
		if err != nil {
			return Effect{}, err
		}
		var options []option
		var refs []string
		for _, element := range a.history.record(documents).Elements {
			if (element.Role == "option" || strings.HasPrefix(element.Role, "menuitem")) && !element.Disabled {
				options, refs = append(options, option{Label: element.Name}), append(refs, element.Ref)
			}
		}
		i := findOption(options, want)
		if i < 0 {
			return noSuchOption(options, want), nil
		}
		a.update(func() { a.guard = guardState{} })
		a.action = agent.Action{Kind: agent.Click, Ref: refs[i]}
		a.guarded = false
		if a.aim, err = a.aimAction(ctx, a.action); err != nil {
			a.aim = &aim{}
			return Effect{}, err
		}
		if effect, err := a.perform(ctx); err != nil || effect.Status != agent.OK {
			return effect, err
		}
	}
	return done, nil
}
