package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/text/match"
)

// nativeUI stands in for what a browser draws outside the page, and so no screenshot shows:
// dialogs, drop-down lists and file choosers. The model is told of them in words, and works
// them with the keys that a person would press.
type nativeUI struct {
	// dialog is the one that the model was told of, and typed what it has typed into it.
	dialog *agent.DialogInfo
	typed  *string
	list   *openList
	// clicked is the control that the last action clicked.
	clicked *agent.Element
}

// openList is the open list of a native select.
type openList struct {
	agent.Element
	highlighted int
	// known says that the model has been told of the list, or has typed its choice.
	known bool
}

// notices says what has changed around the page since the model was last told.
func (c *computerUse) notices() string {
	facts, advice := heading(c.page), ""
	c.dialog = c.page.Dialog
	switch {
	case c.dialog != nil:
		advice = "The screenshot cannot show the dialog. Call answer_dialog."
	case c.list != nil && !c.list.known:
		c.list.known = true
		facts += fmt.Sprintf("The open drop-down list has: %.100q\n", c.list.Options)
		advice = "The screenshot cannot show the list. Type an option's label to choose it."
	case c.mayHaveOpenedChooser():
		advice = "If that click was to open a file chooser, which no screenshot shows, use the tool that uploads files."
	}
	c.clicked = nil
	if facts == c.told && advice == "" {
		return ""
	}
	c.told = facts
	return strings.TrimSpace("The browser now:\n" + llm.Untrusted(facts) + "\n" + advice)
}

// mayHaveOpenedChooser also allows for a button that opens the chooser of a hidden field.
func (c *computerUse) mayHaveOpenedChooser() bool {
	if c.clicked == nil {
		return false
	}
	hasFiles := len(c.brief.Files)+len(c.page.Downloads) > 0
	nothingShows := c.page.URL == c.seen.URL && c.page.Text == c.seen.Text
	return c.clicked.Type == "file" || hasFiles && nothingShows && !c.clicked.Editable && c.clicked.Checked == nil
}

// throughNativeUI returns the steps that an action comes to, which may be none.
func (c *computerUse) throughNativeUI(a agent.Action) ([]agent.Action, error) {
	c.clicked = nil
	if c.page.Dialog != nil {
		return c.inDialog(a)
	}
	if c.list != nil && a.Kind != agent.Wait {
		if steps, taken, err := c.inList(a); taken {
			return steps, err
		}
	}
	if a.Kind != agent.Click || a.Phase != "" || a.Button != "" && a.Button != agent.Left {
		return []agent.Action{a}, nil
	}
	on := match.ElementByRef(c.page, a.Ref)
	if a.X != nil {
		on = match.ElementAt(c.page, *a.X, *a.Y)
	}
	c.clicked = on
	if on != nil && on.Tag == "select" && on.Role != "listbox" && !on.Disabled && c.sawAt(a, *on) {
		// The real list would take the input that follows, where the guard cannot check it.
		c.list = &openList{Element: *on, highlighted: max(0, slices.Index(on.Options, on.Value))}
		a = agent.Action{Kind: agent.Hover, Ref: a.Ref, X: a.X, Y: a.Y}
	}
	return []agent.Action{a}, nil
}

// sawAt reports whether the model saw an element where an action is aimed.
func (c *computerUse) sawAt(a agent.Action, e agent.Element) bool {
	if a.X == nil {
		return true
	}
	seen := match.ElementAt(c.seen, *a.X, *a.Y)
	return seen != nil && seen.Role == e.Role && seen.Name == e.Name
}

func (c *computerUse) inDialog(a agent.Action) ([]agent.Action, error) {
	_, key := match.Key(a.Key)
	prompted := match.TypesAtFocus(a) && c.page.Dialog.Type == "prompt"
	answers := a.Kind == agent.Dialog || prompted || a.Kind == agent.Press && (key == "enter" || key == "escape")
	switch {
	case !answers:
		return []agent.Action{a}, nil // the browser says that a dialog is open
	case c.dialog == nil || *c.dialog != *c.page.Dialog:
		return nil, refuse("a dialog has opened that you have not read.")
	case prompted:
		text, entered := strings.CutSuffix(*a.Text, "\n")
		c.typed = &text
		if !entered {
			return nil, nil
		}
	}
	if a.Kind != agent.Dialog {
		a = agent.Action{Kind: agent.Dialog, Accept: new(key != "escape")}
	}
	if a.Text == nil {
		a.Text = c.typed
	}
	c.dialog, c.typed = nil, nil
	return []agent.Action{a}, nil
}

// inList works the open list. An action that is not for the list closes it, and is not taken.
func (c *computerUse) inList(a agent.Action) (steps []agent.Action, taken bool, err error) {
	l := c.list
	held, key := match.Key(a.Key)
	pressed := a.Kind == agent.Press && len(held) == 0 && a.Phase == ""
	last := len(l.Options) - 1
	moves := map[string]int{"arrowdown": l.highlighted + 1, "arrowup": l.highlighted - 1, "home": 0, "end": last}
	to, isMove := moves[key]
	switch {
	case match.TypesAtFocus(a):
		return l.chooseByLabel(strings.TrimSpace(*a.Text)), true, nil
	case pressed && isMove:
		l.highlighted = max(0, min(to, last))
		return nil, true, nil
	case pressed && key != " " && utf8.RuneCountInString(key) == 1:
		return l.chooseByLabel(key), true, nil
	}
	c.list = nil
	switch {
	case pressed && key == "escape":
		return nil, true, nil
	case pressed && (key == "enter" || key == " "):
		return l.choose(), true, nil
	case pressed && key == "tab":
		return append(l.choose(), agent.Action{Kind: agent.Press, Key: a.Key, Ref: l.Ref}), true, nil
	case a.Kind == agent.Click && !l.known:
		// It was meant for an option, and would hit what lies under the list.
		c.list = l
		return nil, true, refuse("a drop-down list is open, and its options cannot be clicked.")
	}
	return nil, false, nil
}

func (l *openList) chooseByLabel(typed string) []agent.Action {
	i := slices.IndexFunc(l.Options, func(label string) bool { return strings.EqualFold(label, typed) })
	if i < 0 {
		i = slices.IndexFunc(l.Options, func(label string) bool {
			return strings.HasPrefix(strings.ToLower(label), strings.ToLower(typed))
		})
	}
	l.known = true
	if i < 0 {
		// An observation may not list every option, and the browser names those that there are.
		return []agent.Action{{Kind: agent.Select, Ref: l.Ref, Option: &typed}}
	}
	l.highlighted = i
	return l.choose()
}

// choose returns the step that makes the highlighted option the value, unless it is.
func (l *openList) choose() []agent.Action {
	if len(l.Options) == 0 || l.Options[l.highlighted] == l.Value {
		return nil
	}
	l.Value = l.Options[l.highlighted]
	return []agent.Action{{Kind: agent.Select, Ref: l.Ref, Option: new(l.Value)}}
}
