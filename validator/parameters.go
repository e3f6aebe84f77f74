package validator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

const actions = "click, hover, type, select, press, scroll, drag, upload, navigate, back, forward, reload, " +
	"tab, dialog, wait, zoom, observe, ask, finish"

const (
	maxPath        = 200
	maxHoldSeconds = 60
)

func checkParameters(a agent.Action) *Decision {
	lacks, known := missingInput(a)
	switch {
	case !known:
		return refuse(agent.InvalidAction, "there is no action %q; use one of %s", match.Cut(string(a.Kind), 40), actions)
	case (a.X == nil) != (a.Y == nil), (a.ToX == nil) != (a.ToY == nil):
		return refuse(agent.MissingInput, "a point needs both of its coordinates")
	case lacks != "":
		return refuse(agent.MissingInput, "%s needs %s", a.Kind, lacks)
	}
	if rule := cmp.Or(outOfRange(a), misspelt(a)); rule != "" {
		return refuse(agent.InvalidAction, "%s", rule)
	}
	return nil
}

// missingInput names the first input that an action needs and lacks.
func missingInput(a agent.Action) (lacks string, known bool) {
	need := func(has bool, what string) {
		if !has && lacks == "" {
			lacks = what
		}
	}
	switch a.Kind {
	case agent.Click:
		need(a.Ref != "" || a.X != nil || a.Phase != "", "a ref, or x and y")
	case agent.Hover:
		need(a.Ref != "" || a.X != nil, "a ref, or x and y")
	case agent.Zoom:
		need(a.X != nil && a.ToX != nil, "two corners: x and y, and to_x and to_y")
	case agent.Drag:
		need(a.Ref != "" || a.X != nil, "a ref, or x and y")
		need(a.To != "" || a.ToX != nil, "to, or to_x and to_y")
	case agent.Type:
		need(a.Ref != "" || a.X == nil, "a ref, or no target at all to type at the focus")
		need(a.Text != nil, `text; "" clears the field`)
	case agent.Select:
		need(a.Ref != "", "a ref")
		need(a.Option != nil || len(a.Options) > 0, "an option")
	case agent.Upload:
		need(a.Ref != "" || a.X != nil, "a ref, or x and y")
		need(len(a.Files) > 0, "files")
	case agent.Dialog:
		need(a.Accept != nil, "accept, true or false")
	case agent.Navigate:
		need(strings.TrimSpace(a.URL) != "", "a url")
	case agent.Press:
		need(a.Key != "", "a key")
	case agent.Ask:
		need(strings.TrimSpace(a.Question) != "", "a question")
	case agent.Tab:
		need(a.Tab != nil || a.Close || a.New, "tab, the index of an open tab")
	case agent.Finish, agent.Observe, agent.Back, agent.Forward, agent.Reload, agent.Scroll, agent.Wait:
	default:
		return "", false
	}
	return lacks, true
}

// outOfRange states the first rule that a number in the action breaks.
func outOfRange(a agent.Action) string {
	// Far beyond any page, and well within what the browser takes. NaN is within no range.
	const far = 1e7
	within := func(value *float64, low, high float64) bool { return value == nil || *value >= low && *value <= high }
	outside := func(p [2]float64) bool { return !within(&p[0], 0, far) || !within(&p[1], 0, far) }
	switch {
	case len(a.Path) > maxPath:
		return fmt.Sprintf("a path has at most %d points", maxPath)
	case a.Kind == agent.Press && a.Seconds > maxHoldSeconds:
		return fmt.Sprintf("a key is held for at most %d seconds", maxHoldSeconds)
	case !within(a.X, 0, far), !within(a.Y, 0, far), !within(a.ToX, 0, far), !within(a.ToY, 0, far),
		slices.ContainsFunc(a.Path, outside):
		return "a point must be inside the viewport; scroll first, or use a ref"
	case !within(&a.DX, -math.MaxFloat64, math.MaxFloat64), !within(&a.DY, -math.MaxFloat64, math.MaxFloat64):
		return "dx and dy must be finite"
	case a.Clicks < 0 || a.Clicks > 3:
		return "clicks must be 1, 2 or 3"
	case a.Tab != nil && *a.Tab < 0:
		return "tab counts from 0"
	case !within(&a.Seconds, 0, far):
		return "seconds must be from 0 up, and within the trial's time"
	case !within(a.Confidence, 0, 1):
		return "confidence must be from 0 to 1"
	}
	return ""
}

// misspelt states the first rule that a word in the action breaks.
func misspelt(a agent.Action) string {
	switch {
	case !slices.Contains([]agent.Button{"", agent.Left, agent.Right, agent.Middle}, a.Button):
		return "button must be left, right or middle"
	case !slices.Contains([]agent.PressPhase{"", agent.Down, agent.Up}, a.Phase):
		return "phase must be down or up"
	case a.Phase != "" && a.Kind != agent.Click && a.Kind != agent.Press:
		return "only click and press have a phase"
	case slices.ContainsFunc(a.Modifiers, func(name string) bool { return match.Modifier(name) == "" }):
		return "modifiers must be among Control, Shift, Alt and Meta"
	}
	return ""
}
