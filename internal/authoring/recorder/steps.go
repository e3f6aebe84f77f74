package recorder

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
)

// A longer "near" would break with every small change to its row.
const maxNearWords = 8

// recordedStep is a step of the solution, with the actions that it stands for.
type recordedStep struct {
	step        benchmarks.Step
	target      agent.Target
	first, last int
	// masked says that its field hid the text at some time, and secret is then the
	// reference that stands for it.
	masked bool
	secret string
}

func stepsOf(recorded []recordedStep) []benchmarks.Step {
	steps := make([]benchmarks.Step, len(recorded))
	for i, m := range recorded {
		steps[i] = m.step
	}
	return steps
}

func chosen(action agent.Action) []string {
	if action.Option != nil {
		return []string{*action.Option}
	}
	return action.Options
}

// typedIn lists what the steps typed or chose, passwords aside.
func typedIn(steps []recordedStep) (texts []string) {
	for _, m := range steps {
		if text := m.step.Action.Text; text != nil && m.secret == "" && *text != "" {
			texts = append(texts, *text)
		}
		texts = slices.Concat(texts, chosen(m.step.Action), m.step.Action.Files)
	}
	return texts
}

// mergeActions turns actions into steps, and drops those that only served the next.
func (d *draft) mergeActions() []recordedStep {
	var steps []recordedStep
	for i, g := range d.Actions {
		if g.Action.Clicks == 2 && g.Target.Now == nil {
			continue // on plain text, which it only selects
		}
		m := recordedStep{step: benchmarks.Step{Action: g.Action}, target: g.Target, first: i, last: i}
		m.masked = slices.ContainsFunc(d.Actions, func(other Action) bool {
			return sameControl(g.Target.Now, other.Target.Now) && other.Target.Now.Type == "password"
		})
		for len(steps) > 0 && absorbs(m, steps[len(steps)-1]) {
			m.first = steps[len(steps)-1].first
			steps = steps[:len(steps)-1]
		}
		steps = append(steps, m)
	}
	var placed []recordedStep
	for i, m := range steps {
		placed = append(placed, d.place(m, i > 0 && steps[i-1].step.Action.Kind == agent.Hover)...)
	}
	return placed
}

// sameControl cannot go by refs alone: a control gets its own only once it is observed.
func sameControl(a, b *agent.Element) bool {
	return a != nil && b != nil && a.Tag == b.Tag && a.Name == b.Name && (a.Ref == b.Ref && a.Ref != "" || a.Box == b.Box)
}

// absorbs says whether m makes the step before it needless.
func absorbs(m recordedStep, before recordedStep) bool {
	was, now := before.step.Action, m.step.Action
	if !sameControl(before.target.Now, m.target.Now) {
		return false
	}
	switch now.Kind {
	case agent.Type:
		// Enter makes a new line in a text area, unless the page takes it to send the text.
		newLine := was.Kind == agent.Press && was.Key == "Enter" && strings.Contains(*now.Text, "\n")
		return was.Kind == agent.Click || was.Kind == agent.Type || newLine
	case agent.Select, agent.Upload:
		return was.Kind == agent.Click || was.Kind == now.Kind
	case agent.Click:
		if was.Kind == agent.Drag && before.target.Activates == nil {
			return m.target.Now.Role != "slider" // the pointer slipped during a click
		}
		// A double click is reported after its single ones.
		return now.Clicks == 2 && was.Kind == agent.Click && was.Clicks == 0 && m.last-before.first <= 2
	}
	return false
}

// place gives a step its locators, and puts before it the hover that showed its
// control, unless the page has reported that itself.
func (d *draft) place(m recordedStep, hovered bool) []recordedStep {
	action := &m.step.Action
	snapshot := d.Snapshots[m.first]
	for i := m.first; i >= 0 && snapshot.Latest == nil; i-- {
		snapshot.Latest = d.Snapshots[i].Latest
	}
	action.Ref, action.URL = "", d.relative(action.URL)
	on := m.target.Now
	if on == nil {
		return []recordedStep{m}
	}
	if action.Kind == agent.Press && (on.Role == "button" || on.Role == "link") {
		*action = agent.Action{Kind: agent.Click}
	}
	if action.Kind == agent.Drag {
		if m.target.Activates == nil {
			return []recordedStep{m}
		}
		to, _ := locator(agent.Element{Identity: *m.target.Activates}, snapshot.Latest, false)
		m.step.To = &to
		action.X, action.Y, action.ToX, action.ToY = nil, nil, nil, nil
	}
	opener := revealer(*on, snapshot)
	var unique bool
	if m.step.Target, unique = locator(*on, snapshot.Latest, hovered || opener != nil); !unique {
		d.note("Several controls are a %s called %q, and nothing near them tells them apart. Give them labels of their own.", on.Role, on.Name)
		if action.Kind == agent.Click {
			m.step.Target = benchmarks.Locator{}
			action.X, action.Y = new(on.Box.X+on.Box.Width/2), new(on.Box.Y+on.Box.Height/2)
		}
	}
	if opener != nil && !hovered {
		if at, unique := locator(*opener, snapshot.Settled, false); unique {
			return []recordedStep{{step: benchmarks.Step{Action: agent.Action{Kind: agent.Hover}, Target: at},
				first: m.first, last: m.first - 1}, m}
		}
	}
	return []recordedStep{m}
}

// revealer returns the control that the pointer most likely passed to make el
// appear, or nil if el was there before.
func revealer(el agent.Element, snapshot Snapshot) (nearest *agent.Element) {
	page := snapshot.Settled
	if page == nil || page.URL != snapshot.Latest.URL || page.Dialog != nil ||
		slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return isSame(e, el) }) {
		return nil
	}
	// A menu or a row's button opens right by what it belongs to.
	least := 150.0
	for i, e := range page.Elements {
		across := max(0, e.Box.X-el.Box.X-el.Box.Width, el.Box.X-e.Box.X-e.Box.Width)
		down := max(0, e.Box.Y-el.Box.Y-el.Box.Height, el.Box.Y-e.Box.Y-e.Box.Height)
		distance := math.Hypot(across, down)
		switch {
		case e.Subject != "" && strings.HasPrefix(el.Subject, e.Subject):
			distance = -1
		case e.Box.Y > el.Box.Y:
			continue // it lies under the menu, and did not open it
		}
		if distance < least && !e.Disabled && !e.Covered {
			nearest, least = &page.Elements[i], distance
		}
	}
	return nearest
}

func isSame(observed, used agent.Element) bool {
	return observed.Ref == used.Ref || observed.Role == used.Role && observed.Name == used.Name && observed.Subject == used.Subject
}

// locator selects el and no other control of the page. With inRow it names el's
// row even if no other row shows such a control at the moment.
func locator(el agent.Element, page *agent.Observation, inRow bool) (l benchmarks.Locator, unique bool) {
	l = benchmarks.Locator{Role: el.Role, Name: el.Name}
	el.Fields = "" // as in an observation
	var sameLocator, others []agent.Element
	if page != nil {
		self := slices.IndexFunc(page.Elements, func(e agent.Element) bool { return e.Ref == el.Ref })
		if self < 0 {
			self = slices.IndexFunc(page.Elements, func(e agent.Element) bool { return isSame(e, el) })
		} else {
			// The click may have changed the control by the time that it was reported.
			el = page.Elements[self]
			l.Name = el.Name
		}
		for i, e := range page.Elements {
			if i != self && l.Matches(e.Identity) && !e.Covered && !e.Disabled &&
				!scripted.Interchangeable([]agent.Element{el, e}) {
				sameLocator = append(sameLocator, e)
			} else if inRow && !strings.HasPrefix(el.Subject, e.Subject) {
				others = append(others, e)
			}
		}
	}
	if len(sameLocator) > 0 || inRow {
		l.Near = distinguishingText(el, append(others, sameLocator...))
	}
	return l, len(sameLocator) == 0 || l.Near != ""
}

// distinguishingText returns a few words of el's subject that none of the others has.
func distinguishingText(el agent.Element, others []agent.Element) string {
	words := strings.Fields(el.Subject)
	words = words[:min(len(words), 200)]
	// A number such as an order's names a row best. After that, two words read
	// better than one.
	var candidates []string
	for _, word := range words {
		word = strings.TrimFunc(word, unicode.IsPunct)
		if len(word) >= 3 && strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsAny(word, ":.,/$€£") && !isTimestamp(word) {
			candidates = append(candidates, word)
		}
	}
	for size := min(2, len(words)); size > 0 && size <= min(maxNearWords, len(words)); size++ {
		for i := range len(words) - size + 1 {
			candidates = append(candidates, strings.Join(words[i:i+size], " "))
		}
	}
	for _, near := range candidates {
		l := benchmarks.Locator{Near: near}
		if !slices.ContainsFunc(others, func(e agent.Element) bool { return l.Matches(e.Identity) }) {
			return near
		}
	}
	return ""
}
