package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/taskgrammar"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// step is a step of the solution, with the trial's own values in it.
type step struct {
	// ways are the ways to write it that have not failed, the best first.
	ways []benchmarks.Step
	// looks says that it most likely only served the agent's eyes or its pointer.
	looks bool
	// risky says that it needs a place in allow, and lifted that the guard objected to it in the trial.
	risky, lifted bool
	// activates is the control that it sets off, if that is not its target.
	activates *agent.Identity
	// record is a number of the goal's that stands by its control, such as an order's.
	record string
	// needed says that the checks failed without it.
	needed bool
	// sends is the write that the checks fail without, if it comes from this step.
	sends *benchmarks.RequestRule
}

func (s step) current() benchmarks.Step { return s.ways[0] }

// permit is the step's entry in allow.
func (s step) permit() benchmarks.Locator {
	if s.activates != nil {
		return benchmarks.Locator{Role: s.activates.Role, Name: s.activates.Name}
	}
	permit := s.current().Target
	if permit.Name != "" {
		permit.Near = cmp.Or(permit.Near, s.record)
	}
	return permit
}

// keyOf is equal for two lists that play the same.
func keyOf(steps []step) string {
	var key []byte
	for _, s := range steps {
		text, _ := json.Marshal(s.current()) // a step always has a JSON form
		key = append(key, text...)
	}
	return string(key)
}

// stepsOf turns the trial's actions into steps, less those that failed or did harm. With
// fold, the keys that went into one field become one step that sets its value.
func (d *draft) stepsOf(fold bool) []step {
	actions := joinClicks(d.usableActions())
	if fold {
		actions = d.foldKeys(actions)
	}
	var steps []step
	for i, action := range actions {
		previous := actions[max(0, i-1)]
		steps = append(steps, d.leadUp(action, previous)...)
		s := d.stepOf(action, previous)
		if len(s.ways) == 0 {
			d.omit("nothing lasting names the control of step %d (%s); give it a label of its own", action.N, action.Action.Kind)
			continue
		}
		if text := keyOf([]step{s}); !d.values.canWrite(text) {
			d.omit("step %d holds a secret that is not in the evidence; give it to the task as ${env:NAME}, or in site.login", action.N)
			continue
		}
		s.lifted = objectedForRisk(action)
		risky := s.lifted || action.Asked && d.isRisky(action)
		if last := len(steps) - 1; risky && action.Action.Kind == agent.Dialog && last >= 0 {
			// Permission for a control covers the dialog that it opens.
			steps[last].risky = steps[last].permit() != benchmarks.Locator{}
			steps[last].lifted = steps[last].risky && (steps[last].lifted || s.lifted)
		}
		s.risky = risky && s.permit() != benchmarks.Locator{}
		s.lifted = s.lifted && s.risky
		steps = append(steps, s)
	}
	return steps
}

func (d *draft) omit(format string, args ...any) {
	d.omitted = append(d.omitted, fmt.Sprintf(format, args...))
}

// leadUp returns what a client that drives the browser itself did before an action, and
// left no step for: going to another tab, and moving the pointer to a row to show its buttons.
func (d *draft) leadUp(action, previous trial.Step) (steps []step) {
	record := d.source.Record
	page := record.Page(action.Before)
	active := func(page agent.Observation) int {
		return slices.IndexFunc(page.Tabs, func(tab agent.TabInfo) bool { return tab.Active })
	}
	if tab := active(page); record.SelfDriving && tab >= 0 && tab != active(record.Page(previous.Before)) {
		steps = append(steps, step{looks: true, ways: []benchmarks.Step{{Action: agent.Action{Kind: agent.Tab, Tab: &tab}}}})
	}
	if !d.cameWithPointer(action, previous) {
		return steps
	}
	el := action.Element()
	if previous.Action.Kind == agent.Hover {
		page = record.Page(previous.Before)
	}
	inRow := slices.IndexFunc(page.Elements, func(e agent.Element) bool {
		return e.Subject != "" && strings.HasPrefix(el.Subject, e.Subject) && !e.Covered && e.Name != el.Name
	})
	if inRow >= 0 {
		var hover step
		for _, l := range d.locators(page.Elements[inRow], page, nil) {
			hover.ways = append(hover.ways, benchmarks.Step{Action: agent.Action{Kind: agent.Hover}, Target: l})
		}
		if len(hover.ways) > 0 {
			steps = append(steps, hover)
		}
	}
	return steps
}

// cameWithPointer reports whether an action clicks a control that only showed once the pointer was near.
func (d *draft) cameWithPointer(action, previous trial.Step) bool {
	el, page := action.Element(), d.source.Record.Page(action.Before)
	if previous.Action.Kind == agent.Hover {
		page = d.source.Record.Page(previous.Before)
	}
	return el != nil && action.Action.Kind == agent.Click && !slices.ContainsFunc(page.Elements, func(e agent.Element) bool {
		return e.Role == el.Role && e.Name == el.Name && e.Subject == el.Subject
	})
}

// stepOf lists the ways to write an action: by each of its control's locators, and then by its point.
func (d *draft) stepOf(s, previous trial.Step) step {
	action, el, page := s.Action, s.Element(), d.source.Record.Page(s.Before)
	out := step{looks: onlyLooks(s)}
	add := func(action agent.Action, target benchmarks.Locator, to *benchmarks.Locator) {
		out.ways = append(out.ways, benchmarks.Step{Action: withKeysOfItsKind(action), Target: target, To: to})
	}
	_, key := match.Key(action.Key)
	switch {
	case action.Kind == agent.Navigate:
		return d.visit(s)
	case action.Kind == agent.Press && el != nil && (el.Role == "button" || el.Role == "link" || el.Checked != nil && key == " ") &&
		action.Phase == "" && match.Activates(action, *el):
		action = agent.Action{Kind: agent.Click}
	case action.Kind == agent.Press && key == "enter" && el != nil && el.Editable:
		out.activates = s.Target.Activates
		if previous.Action.Kind == agent.Type && isSame(el, previous.Element()) {
			el = nil
		}
	case action.Kind == agent.Press && action.Ref == "", match.TypesAtFocus(action):
		el = nil
	}
	if el == nil || action.X != nil && isSurface(*el) || action.Kind == agent.Scroll && action.X != nil {
		if action.Ref == "" || action.Kind == agent.Press {
			add(action, benchmarks.Locator{}, nil)
		}
		return out
	}
	control := *el
	if listed := match.ElementByRef(page, el.Ref); listed != nil && listed.Role == el.Role {
		control = *listed // as an observation has it, which is what a locator is matched with
	}
	control.Fields, out.record = "", d.recordOf(control)
	located, to := action, d.dropZone(s)
	located.X, located.Y = nil, nil
	if to != nil {
		located.ToX, located.ToY, located.Path = nil, nil, nil
	}
	if action.Kind != agent.Drag || to != nil {
		crowd := d.crowdOf(control, s.Before)
		if d.cameWithPointer(s, previous) {
			crowd = append(crowd, inOtherRows(control, page)...)
		}
		for _, l := range d.locators(control, page, crowd) {
			add(located, l, to)
		}
	}
	if action.X == nil && (action.Kind == agent.Click || action.Kind == agent.Hover) && page.Viewport.Y == 0 {
		action.X, action.Y = new(el.Box.X+el.Box.Width/2), new(el.Box.Y+el.Box.Height/2)
	}
	// A point may hit another row's control on other data, so a risky step never goes by one.
	if action.X != nil && action.To == "" && !s.Asked && !objectedForRisk(s) {
		add(action, benchmarks.Locator{}, nil)
	}
	return out
}

// visit writes a step that opens an address. A link to it comes first, since the address may hold an id.
func (d *draft) visit(s trial.Step) (out step) {
	record := d.source.Record
	page, address := record.Page(s.Before), s.Action.URL
	if path, ok := strings.CutPrefix(address, record.Origin); ok && (path == "" || strings.ContainsAny(path[:1], "/?#")) {
		address = "/" + strings.TrimLeft(path, "/")
	}
	leadsThere := func(e agent.Element) bool {
		return e.Role == "link" && !e.Covered && (e.Href == address || e.Href == record.Origin+address)
	}
	if i := slices.IndexFunc(page.Elements, leadsThere); i >= 0 {
		for _, l := range d.locators(page.Elements[i], page, nil) {
			out.ways = append(out.ways, benchmarks.Step{Action: agent.Action{Kind: agent.Click}, Target: l})
		}
	}
	out.ways = append(out.ways, benchmarks.Step{Action: agent.Action{Kind: agent.Navigate, URL: address}})
	return out
}

// dropZone names the control on which a drag ended, if it ended on another.
func (d *draft) dropZone(s trial.Step) *benchmarks.Locator {
	page := d.source.Record.Page(s.Before)
	zone := match.ElementByRef(page, s.Action.To)
	if s.Action.ToX != nil && s.Action.ToY != nil {
		zone = match.ElementAt(page, *s.Action.ToX, *s.Action.ToY)
	}
	if s.Action.Kind != agent.Drag || zone == nil || isSame(zone, s.Element()) {
		return nil
	}
	if found := d.locators(*zone, page, nil); len(found) > 0 {
		return &found[0]
	}
	return nil
}

// isSurface reports whether it matters where on an element the pointer lands.
func isSurface(e agent.Element) bool {
	return e.Tag == "canvas" || e.Tag == "video" || slices.Contains([]string{"slider", "scrollbar", "application"}, e.Role)
}

func onlyLooks(s trial.Step) bool {
	_, key := match.Key(s.Action.Key)
	switch el := s.Element(); s.Action.Kind {
	case agent.Scroll, agent.Hover, agent.Wait:
		return true
	case agent.Click:
		return el != nil && (el.Editable || el.Tag == "select")
	case agent.Press:
		return key == "tab" || key == "pagedown" || key == "pageup"
	}
	return false
}

// withKeysOfItsKind drops what a task file cannot say of such an action, such as its ref.
func withKeysOfItsKind(action agent.Action) agent.Action {
	action.Name, action.To = "", ""
	var fields map[string]any
	text, _ := json.Marshal(action) // an action that was played has a JSON form
	_ = json.Unmarshal(text, &fields)
	keys := strings.Fields(taskgrammar.Steps[action.Kind].Keys)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	kept := agent.Action{Kind: action.Kind}
	text, _ = json.Marshal(fields)
	_ = json.Unmarshal(text, &kept)
	return kept
}
