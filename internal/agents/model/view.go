package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// heading says where the browser is, and what it shows around the page.
func heading(page agent.Observation) string {
	var b strings.Builder
	fmt.Fprintf(&b, "URL: %.500s\nTitle: %s\n", page.URL, oneLine(page.Title, 200))
	if len(page.Tabs) > 1 {
		for i, tab := range page.Tabs {
			fmt.Fprintf(&b, "Tab %d: %.80q %.200s active=%t\n", i, tab.Title, tab.URL, tab.Active)
		}
	}
	if d := page.Dialog; d != nil {
		fmt.Fprintf(&b, "An open %s dialog must be answered first: %.1000q\n", d.Type, d.Message)
	}
	if len(page.Downloads) > 0 {
		fmt.Fprintf(&b, "Downloads: %q\n", page.Downloads)
	}
	return b.String()
}

// view writes one part of a page for the model, and says which of how many it is.
func (s settings) view(page agent.Observation, wanted int) (text string, part, parts int) {
	var b strings.Builder
	b.WriteString(heading(page))
	if s.seesPixels() {
		fmt.Fprintf(&b, "Viewport: %.0f by %.0f, scrolled down by %.0f\n", page.Viewport.Width,
			page.Viewport.Height, page.Viewport.Y)
	}
	if !s.seesElements() {
		return b.String(), 1, 1
	}

	if page.Truncated {
		b.WriteString("The page is too large to list whole: what is far from the viewport is left out. Scroll to see it.\n")
	}
	// Text and controls share the room, so that a long article cannot push the
	// buttons out of the first part, nor the reverse. Each takes what the other leaves.
	controls := s.controls(page.Elements)
	textRoom := max(s.PageChars/2, s.PageChars-len(controls))
	controlRoom := max(s.PageChars/2, s.PageChars-len(page.Text))
	texts, lists := split(page.Text, textRoom), split(controls, controlRoom)
	parts = max(len(texts), len(lists), 1)
	part = min(max(wanted, 1), parts)
	if part <= len(texts) {
		fmt.Fprintf(&b, "Text:\n%s\n", strings.TrimRight(texts[part-1], "\n"))
	}
	if part <= len(lists) {
		fmt.Fprintf(&b, "Elements, each after its ref:\n%s", lists[part-1])
	}
	return b.String(), part, parts
}

// split cuts text into pieces of at most size characters, between lines where it can.
func split(text string, size int) []string {
	var pieces []string
	var piece []rune
	for line := range strings.Lines(text) {
		for chunk := range slices.Chunk([]rune(line), size) {
			if len(piece)+len(chunk) > size {
				pieces = append(pieces, string(piece))
				piece = nil
			}
			piece = append(piece, chunk...)
		}
	}
	if len(piece) > 0 {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// controls lists the elements, a line each. Page text is quoted, so that it
// cannot pass for another line.
func (s settings) controls(elements []agent.Element) string {
	var b strings.Builder
	subject := ""
	for _, e := range elements {
		fmt.Fprintf(&b, "%s %s %.150q", e.Ref, e.Role, e.Name)
		for _, detail := range [][2]string{{"text", e.Text}, {"value", e.Value}, {"hint", e.Description}, {"href", e.Href}} {
			if detail[1] != "" && detail[1] != e.Name {
				fmt.Fprintf(&b, " %s=%.200q", detail[0], detail[1])
			}
		}
		if len(e.Options) > 0 {
			fmt.Fprintf(&b, " options=%.60q", e.Options)
		}
		b.WriteString(states(e))
		if s.seesPixels() {
			fmt.Fprintf(&b, " at=%.0f,%.0f", e.Box.X+e.Box.Width/2, e.Box.Y+e.Box.Height/2)
		}
		switch e.Subject {
		case "", e.Name:
		case subject:
			b.WriteString(" in=same")
		default:
			fmt.Fprintf(&b, " in=%.200q", e.Subject)
			subject = e.Subject
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func states(e agent.Element) string {
	var b strings.Builder
	for _, state := range []struct {
		name string
		on   bool
	}{
		{"checked", e.Checked != nil && *e.Checked}, {"unchecked", e.Checked != nil && !*e.Checked},
		{"expanded", e.Expanded != nil && *e.Expanded}, {"collapsed", e.Expanded != nil && !*e.Expanded},
		{"selected", e.Selected}, {"disabled", e.Disabled}, {"read-only", e.ReadOnly}, {"required", e.Required},
		{"focused", e.Focused}, {"covered", e.Covered}, {"in-dialog", e.InDialog},
	} {
		if state.on {
			b.WriteString(" " + state.name)
		}
	}
	return b.String()
}
