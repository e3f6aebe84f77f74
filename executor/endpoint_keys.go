package executor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/agent"
)

// The keys that clients may give by their code alone.
var keysByCode = map[int]string{8: "Backspace", 9: "Tab", 13: "Enter", 27: "Escape", 32: " ", 46: "Delete"}

var modifierNames = []string{"Alt", "Control", "Meta", "Shift"} // by the protocol's bits

// name spells the key as [agent.Action.Key] does.
func (p inputParams) name() string {
	// The browser acts on the text and the code, whatever the key is called.
	if p.Type != "" && (p.Text == "\r" || p.KeyCode == 13) {
		return "Enter"
	}
	return cmp.Or(p.Key, keysByCode[p.KeyCode], p.Text, p.Code, "Unidentified")
}

func (p inputParams) chord() string {
	return strings.Join(append(modifiersIn(p.Modifiers), p.name()), "+")
}

// mayBeAccessKey says whether the browser may answer a key by clicking a control with that accesskey.
func (p inputParams) mayBeAccessKey() bool {
	return p.Modifiers&altKey != 0 && utf8.RuneCountInString(p.name()) == 1
}

// inField says whether a key changes a field's text, or only moves its caret.
func (p inputParams) inField(field *agent.Element) (edits, moves bool) {
	if field == nil || !field.Editable {
		return false, false
	}
	name := p.name()
	if p.mayBeAccessKey() && p.Modifiers&controlKey == 0 {
		return false, false
	}
	if p.Modifiers&(controlKey|metaKey) != 0 && len(name) == 1 {
		return strings.Contains("vxzVXZ", name), strings.Contains("acAC", name)
	}
	newLine := name == "Enter" && field.Tag == "textarea" && p.Modifiers == shiftKey
	edits = p.Type == "" || utf8.RuneCountInString(name) == 1 || name == "Backspace" || name == "Delete" || newLine
	return edits, slices.Contains([]string{"ArrowLeft", "ArrowRight", "Home", "End"}, name)
}

// reviewKey reviews a key or an inserted text. All the edits in a row of one field
// are one action, whose text the page reports as it changes.
func (m *inputReview) reviewKey() {
	if m.Type == "char" && read(m.s, func() bool { return m.keyDown }) {
		// It belongs to the key that is down, which has been checked.
		m.withhold(read(m.s, func() bool { return m.keyRefused }))
		return
	}
	m.s.update(func() { m.keyDown, m.keyRefused = m.Type != "" && m.Type != "char", false })
	if slices.Contains(modifierNames, m.Key) && m.Text == "" {
		return
	}
	request := trackRequest{Until: "keydown keypress beforeinput", Submits: m.name() == "Enter"}
	found, ok := m.track(request)
	edits, moves := m.inField(found.Now)
	typing := func() bool {
		return m.latest.action.Kind == agent.Type && m.latest.node == nodeKey{found.world, found.ID}
	}
	if !ok || moves || edits && read(m.s, typing) && m.mayKeepTyping() {
		return
	}
	m.recordPage(m.tab)
	if found, ok = m.track(request); !ok {
		return
	}
	action := agent.Action{Kind: agent.Press, Key: m.chord()}
	if edits, _ = m.inField(found.Now); edits {
		action = agent.Action{Kind: agent.Type, Text: &found.Text}
	}
	m.s.update(func() {
		d := m.actionOn(found, action)
		// Escape or Tab is not aimed at whatever has the focus.
		if !edits && m.name() != "Enter" && m.name() != " " {
			d.action.Ref = ""
		}
		m.keyRefused = m.refuses(d, false)
	})
	if m.mayBeAccessKey() && !edits {
		// Its click is then judged as it arrives, even on the control that has the focus.
		m.inTab(m.tab, func(ctx context.Context) error {
			_, err := call[any](ctx, found.world, "retract")
			return err
		})
	}
}

// mayKeepTyping says whether the typing under way may continue.
func (m *inputReview) mayKeepTyping() (allowed bool) {
	m.s.update(func() { allowed, _ = m.check(m.tab, m.latest, true) })
	return allowed
}

func (m *inputReview) reviewKeyUp() {
	m.s.update(func() {
		m.withhold(m.keyRefused)
		m.keyDown, m.keyRefused = false, false
	})
}
