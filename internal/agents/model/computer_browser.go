package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/text/match"
)

// The limits that Anthropic's browser tools state to the model.
const (
	maxPageChars = 50000
	maxFound     = 20
)

// runBrowser makes a call of Anthropic's browser tools.
func (c *computerUse) runBrowser(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	var in anthropicInput
	if err := decodeInput(call.Input, &in); err != nil {
		return llm.ToolResult{}, err
	}
	tab := slices.Index(c.tabs.ids, in.TabID)
	switch {
	case call.Name == "list_tabs":
		return llm.ToolResult{}, c.lookAgain(ctx)
	case call.Name == "new_tab":
		return c.do(ctx, agent.Action{Kind: agent.Tab, New: true})
	case tab < 0 && (in.TabID != "" || strings.HasSuffix(call.Name, "_tab")):
		return llm.ToolResult{}, refuse("there is no tab %q.", in.TabID)
	case call.Name == "switch_tab", call.Name == "close_tab":
		return c.do(ctx, agent.Action{Kind: agent.Tab, Tab: &tab, Close: call.Name == "close_tab"})
	case tab >= 0 && tab != activeTab(c.page):
		if _, err := c.do(ctx, agent.Action{Kind: agent.Tab, Tab: &tab}); err != nil {
			return llm.ToolResult{}, err
		}
	}

	ref := fromBrowserRef(cmp.Or(in.Target, &browserTarget{}).Ref)
	switch call.Name {
	case "navigate":
		if kind := agent.Kind(in.URL); kind == agent.Back || kind == agent.Forward || kind == agent.Reload {
			return c.do(ctx, agent.Action{Kind: kind})
		}
		return c.do(ctx, c.navigate(in.URL))
	case "read_page", "get_page_text", "find":
		if err := c.lookAgain(ctx); err != nil {
			return llm.ToolResult{}, err
		}
		return c.read(call.Name, in)
	case "scroll_to":
		if ref == "" {
			return llm.ToolResult{}, refuse("scroll_to needs a ref.")
		}
		return c.do(ctx, agent.Action{Kind: agent.Scroll, Ref: ref})
	case "form_input":
		return c.setValue(ctx, ref, in.Value)
	case "file_upload":
		upload := uploadFiles(slices.Concat(in.Paths, in.DocumentIDs))
		upload.Ref = ref
		return c.do(ctx, upload)
	}
	return c.runInput(ctx, call.Name, in)
}

// The browser tools call the element e7 ref_7.
func toBrowserRef(ref string) string { return "ref_" + strings.TrimPrefix(ref, "e") }

func fromBrowserRef(ref string) string {
	if number, ok := strings.CutPrefix(ref, "ref_"); ok {
		return "e" + number
	}
	return ref
}

func (c *computerUse) setValue(ctx context.Context, ref string, value any) (llm.ToolResult, error) {
	text := fmt.Sprint(value)
	if number, ok := value.(float64); ok {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	field := cmp.Or(match.ElementByRef(c.page, ref), &agent.Element{Editable: true})
	switch {
	case ref == "" || value == nil:
		return llm.ToolResult{}, refuse("form_input needs a ref and a value.")
	case field.Checked != nil:
		checked, err := strconv.ParseBool(text)
		if err != nil {
			return llm.ToolResult{}, refuse("that element takes true or false.")
		}
		if checked == *field.Checked {
			return llm.ToolResult{}, nil
		}
		return c.do(ctx, agent.Action{Kind: agent.Click, Ref: ref})
	case field.Editable || field.Tag == "input" || field.Tag == "textarea":
		return c.do(ctx, agent.Action{Kind: agent.Type, Ref: ref, Text: &text})
	default:
		return c.do(ctx, agent.Action{Kind: agent.Select, Ref: ref, Option: &text})
	}
}

// read answers read_page, get_page_text and find from the latest observation.
func (c *computerUse) read(name string, in anthropicInput) (llm.ToolResult, error) {
	elements := slices.Clone(c.page.Elements)
	area := agent.Box{Width: c.page.Viewport.Width, Height: c.page.Viewport.Height}
	if in.Ref != "" {
		root := match.ElementByRef(c.page, fromBrowserRef(in.Ref))
		if root == nil {
			return llm.ToolResult{}, refuse("the page has no element %q.", in.Ref)
		}
		area = root.Box
	}
	if name == "find" {
		elements = findElements(elements, in.Query)
	} else if in.Filter != "all" || in.Ref != "" {
		elements = slices.DeleteFunc(elements, func(e agent.Element) bool { return !overlap(e.Box, area) })
	}
	for i := range elements {
		elements[i].Ref = "[" + toBrowserRef(elements[i].Ref) + "]"
	}
	text := cmp.Or(c.settings.controls(elements), "No elements.\n")
	if name == "get_page_text" {
		text = c.page.Text
	} else if name == "read_page" && in.Filter != "interactive" && in.Ref == "" {
		text += "Text:\n" + c.page.Text
	}
	result := llm.Untrusted(fmt.Sprintf("%.*s", maxPageChars, text))
	if len([]rune(text)) > maxPageChars {
		result += "\nThe rest is cut off; scroll, or use find."
	}
	return llm.ToolResult{Text: result}, nil
}

func overlap(a, b agent.Box) bool {
	return a.X <= b.X+b.Width && b.X <= a.X+a.Width && a.Y <= b.Y+b.Height && b.Y <= a.Y+a.Height
}

// roleWords are what people call the elements of a role.
var roleWords = map[string]string{
	"textbox": "text field input box", "searchbox": "search field input box bar", "spinbutton": "number field input",
	"combobox": "select dropdown drop down list menu", "checkbox": "check box tick", "switch": "toggle",
}

// findElements returns the elements that share the most words with a description. A word of
// the name counts for more than one of the role, and that for more than one of the row.
func findElements(elements []agent.Element, query string) []agent.Element {
	words := func(text string) []string {
		found := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for i, word := range found {
			found[i] = cmp.Or(strings.TrimSuffix(word, "s"), word)
		}
		return found
	}
	wanted, scores := words(query), map[string]int{}
	for _, e := range elements {
		for i, text := range []string{e.Subject, e.Role + " " + e.Type + " " + roleWords[e.Role], e.Name + " " + e.Text + " " + e.Description} {
			has := words(text)
			for _, word := range wanted {
				if slices.Contains(has, word) {
					scores[e.Ref] += 1 << i
				}
			}
		}
	}
	elements = slices.DeleteFunc(elements, func(e agent.Element) bool { return scores[e.Ref] == 0 })
	slices.SortStableFunc(elements, func(a, b agent.Element) int { return scores[b.Ref] - scores[a.Ref] })
	return elements[:min(len(elements), maxFound)]
}

// tabIDs gives tabs names that last, since an observation only lists them in order.
type tabIDs struct {
	ids    []string
	tabs   []agent.TabInfo
	issued int
	// reported is how many had been issued at the last list.
	reported int
}

// follow keeps the names in step with the page after an action.
func (t *tabIDs) follow(action agent.Action, result agent.Result) {
	now := result.Observation.Tabs
	for len(t.ids) > len(now) {
		// The first tab that differs is the one that has gone, unless the action names it.
		gone := 0
		for gone < len(now) && t.tabs[gone].URL == now[gone].URL {
			gone++
		}
		if action.Close && action.Tab != nil && *action.Tab < len(t.ids) && result.Status == agent.OK {
			gone, action.Close = *action.Tab, false
		}
		t.ids, t.tabs = slices.Delete(t.ids, gone, gone+1), slices.Delete(t.tabs, gone, gone+1)
	}
	for len(t.ids) < len(now) {
		t.issued++
		t.ids = append(t.ids, "tab-"+strconv.Itoa(t.issued))
	}
	t.tabs = slices.Clone(now)
}

// list returns the open tabs. The API rejects a title or an address with control characters.
func (t *tabIDs) list() []llm.Tab {
	printable := func(text string) string {
		return fmt.Sprintf("%.1000s", strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }), " "))
	}
	var list []llm.Tab
	for i, tab := range t.tabs {
		opened := i >= len(t.tabs)-(t.issued-t.reported)
		list = append(list, llm.Tab{ID: t.ids[i], Title: printable(tab.Title), URL: printable(tab.URL), Active: tab.Active, Opened: opened})
	}
	t.reported = t.issued
	return list
}
