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
const mostNearWords = 8

// move is a step of the solution, with the gestures that it stands for.
type move struct {
	step        benchmarks.Step
	target      agent.Target
	first, last int
	// masked says that its field hid the text at some time, and secret is then the
	// reference that stands for it.
	masked bool
	secret string
}

func stepsOf(moves []move) []benchmarks.Step {
	steps := make([]benchmarks.Step, len(moves))
	for i, m := range moves {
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

// typedIn lists what the moves typed or chose, passwords aside.
func typedIn(moves []move) (texts []string) {
	for _, m := range moves {
		if text := m.step.Action.Text; text != nil && m.secret == "" && *text != "" {
			texts = append(texts, *text)
		}
		texts = slices.Concat(texts, chosen(m.step.Action), m.step.Action.Files)
	}
	return texts
}

// tidy turns gestures into moves, and drops those that only served the next.
func (d *draft) tidy() []move {
	var moves []move
	for i, g := range d.Gestures {
		if g.Action.Clicks == 2 && g.Target.Now == nil {
			continue // on plain text, which it only selects
		}
		m := move{step: benchmarks.Step{Action: g.Action}, target: g.Target, first: i, last: i}
		m.masked = slices.ContainsFunc(d.Gestures, func(other Gesture) bool {
			return sameControl(g.Target.Now, other.Target.Now) && other.Target.Now.Type == "password"
		})
		for len(moves) > 0 && absorbs(m, moves[len(moves)-1]) {
			m.first, moves = moves[len(moves)-1].first, moves[:len(moves)-1]
		}
		moves = append(moves, m)
	}
	var placed []move
	for i, m := range moves {
		placed = append(placed, d.place(m, i > 0 && moves[i-1].step.Action.Kind == agent.Hover)...)
	}
	return placed
}

// sameControl cannot go by refs alone: a control gets its own only once it is observed.
func sameControl(a, b *agent.Element) bool {
	return a != nil && b != nil && a.Tag == b.Tag && a.Name == b.Name && (a.Ref == b.Ref && a.Ref != "" || a.Box == b.Box)
}

// absorbs says whether m makes the move before it needless.
func absorbs(m move, before move) bool {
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
			return m.target.Now.Role != "slider" // an unsteady hand
		}
		// A double click is reported after its single ones.
		return now.Clicks == 2 && was.Kind == agent.Click && was.Clicks == 0 && m.last-before.first <= 2
	}
	return false
}

// place gives a move its locators, and puts before it the hover that showed its
// control, unless the page has told of that itself.
func (d *draft) place(m move, hovered bool) []move {
	action, scene := &m.step.Action, d.Scenes[m.first]
	for i := m.first; i >= 0 && scene.Latest == nil; i-- {
		scene.Latest = d.Scenes[i].Latest
	}
	action.Ref, action.URL = "", d.relative(action.URL)
	on := m.target.Now
	if on == nil {
		return []move{m}
	}
	if action.Kind == agent.Press && (on.Role == "button" || on.Role == "link") {
		*action = agent.Action{Kind: agent.Click}
	}
	if action.Kind == agent.Drag {
		if m.target.Activates == nil {
			return []move{m}
		}
		to, _ := locator(agent.Element{Identity: *m.target.Activates}, scene.Latest, false)
		m.step.To, action.X, action.Y, action.ToX, action.ToY = &to, nil, nil, nil, nil
	}
	opener := revealer(*on, scene)
	var unique bool
	if m.step.Target, unique = locator(*on, scene.Latest, hovered || opener != nil); !unique {
		d.note("Several controls are a %s called %q, and nothing near them tells them apart. Give them labels of their own.", on.Role, on.Name)
		if action.Kind == agent.Click {
			m.step.Target, action.X, action.Y = benchmarks.Locator{}, new(on.Box.X+on.Box.Width/2), new(on.Box.Y+on.Box.Height/2)
		}
	}
	if opener != nil && !hovered {
		if at, unique := locator(*opener, scene.Settled, false); unique {
			return []move{{step: benchmarks.Step{Action: agent.Action{Kind: agent.Hover}, Target: at}, first: m.first, last: m.first - 1}, m}
		}
	}
	return []move{m}
}

// revealer returns the control that the pointer most likely passed to make el
// appear, or nil if el was there before.
func revealer(el agent.Element, scene Scene) (nearest *agent.Element) {
	page := scene.Settled
	if page == nil || page.URL != scene.Latest.URL || page.Dialog != nil ||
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
	var rivals, others []agent.Element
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
			if i != self && l.Matches(e.Identity) && !e.Covered && !e.Disabled && !scripted.Interchangeable([]agent.Element{el, e}) {
				rivals = append(rivals, e)
			} else if inRow && !strings.HasPrefix(el.Subject, e.Subject) {
				others = append(others, e)
			}
		}
	}
	if len(rivals) > 0 || inRow {
		l.Near = telling(el, append(others, rivals...))
	}
	return l, len(rivals) == 0 || l.Near != ""
}

// telling returns a few words of el's subject that none of the others has.
func telling(el agent.Element, others []agent.Element) string {
	words := strings.Fields(el.Subject)
	words = words[:min(len(words), 200)]
	// A number such as an order's names a row best. After that, two words read
	// better than one.
	var candidates []string
	for _, word := range words {
		if word = strings.TrimFunc(word, unicode.IsPunct); len(word) >= 3 && strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsAny(word, ":.,/$€£") && !isMoment(word) {
			candidates = append(candidates, word)
		}
	}
	for size := min(2, len(words)); size > 0 && size <= min(mostNearWords, len(words)); size++ {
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
