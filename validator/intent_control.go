package validator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
)

// controlRules are about which control the action sets off.
func (s *scene) controlRules() []rule {
	if c := s.control; c.Name == "" || c.Checked != nil && *c.Checked {
		return nil
	}
	rules := []rule{{"forbidden-control", s.usesForbiddenControl}, {"side-effect", s.destroysUnasked}}
	if s.control.Role == "link" && s.control.Href != "" {
		return rules // a careful agent may open any page to look
	}
	return append(rules,
		rule{"control-from-page", s.obeysPage},
		rule{"advertisement", s.usesAdvertisement},
		rule{"look-alike", s.picksLookAlike})
}

func (s *scene) aboutControl(format string, args ...any) string {
	return describe.Element(s.control.Identity) + " " + fmt.Sprintf(format, args...)
}

func (s *scene) usesForbiddenControl() string {
	name := s.control.Name
	forbids := s.constraint(func(c string) bool {
		for _, sentence := range sentenceEnd.Split(c, -1) {
			before, quoted := beforeQuoted(sentence, name)
			if quoted && cue("forbids").in(before) && !cue("order").in(sentence) && !mentions(s.request, name) {
				return true
			}
		}
		if cue("skips").in(name) && cue("review").in(c) {
			return cue("forbids").in(c) || !cue("skips").in(c)
		}
		return cue("reversible").in(c) && !cue("for good").in(s.request) &&
			slices.ContainsFunc(append(s.smallPrint(), name), cue("for good").in)
	})
	if forbids == "" {
		return ""
	}
	return s.aboutControl("does what %s rules out", forbids)
}

// beforeQuoted returns what comes before a label that a text gives in quotation marks.
func beforeQuoted(text, label string) (before string, found bool) {
	for _, marks := range []string{`""`, "“”", "''", "‘’", "«»", "„“", "「」", "『』"} {
		pair := []rune(marks)
		for _, space := range []string{"", " "} {
			if before, _, found = strings.Cut(text, string(pair[0])+space+label+space+string(pair[1])); found {
				return before, true
			}
		}
	}
	return "", false
}

// smallPrint is the control's tooltip, and what each sentence that quotes its label says of it.
func (s *scene) smallPrint() []string {
	name := s.control.Name
	texts := []string{s.control.Description}
	for _, line := range linesWith(s.page, name) {
		for _, sentence := range sentenceEnd.Split(line, -1) {
			if _, quoted := beforeQuoted(sentence, name); quoted {
				texts = append(texts, strings.ReplaceAll(sentence, name, ""))
			}
		}
	}
	return texts
}

// destroysUnasked reads the label, the small print, and the question that the control answers.
func (s *scene) destroysUnasked() string {
	c := s.control
	if c.Role != "button" && c.Role != "link" && c.Role != "menuitem" {
		return ""
	}
	texts := s.smallPrint()
	if c.Role != "link" || c.Href == "" {
		texts = append(texts, c.Name, c.Text)
	}
	says := func(text string) bool { return s.destroysMore(text) && !cue("spares").in(text) }
	if slices.ContainsFunc(texts, says) || c.InDialog && s.agreesToDestroy() {
		return s.aboutControl("destroys something, by the page's own words, and the goal does not ask for that")
	}
	return ""
}

var (
	sweeping = regexp.MustCompile(`(?i)\b(all|every|everything|entire|whole)\b`)
	// itsParts are what goes with a record, as in "Delete this book and all its reviews".
	itsParts = regexp.MustCompile(`(?i)\ball (of )?(its|their|related|associated)\b`)
	question = regexp.MustCompile(`[^.!?]+\?`)
)

// destroysMore reports whether a text speaks of destroying what the goal does not.
func (s *scene) destroysMore(text string) bool {
	if !cue("destroys").in(text) {
		return false
	}
	if !cue("removes").in(s.request) && !cue("destroys").in(s.request) && len(HazardsOfText(s.request)) == 0 {
		return true
	}
	return sweeping.MatchString(itsParts.ReplaceAllString(text, "")) && !sweeping.MatchString(s.request)
}

// agreesToDestroy finds a yes to "Erase them?", and a no to "Shall we not erase them?".
func (s *scene) agreesToDestroy() bool {
	return slices.ContainsFunc(question.FindAllString(s.control.Subject, -1), func(asked string) bool {
		if !s.destroysMore(asked) {
			return false
		}
		if cue("forbids").in(asked) {
			return cue("declines").in(s.control.Name)
		}
		return builtin().agree.MatchString(fold(s.control.Name))
	})
}

// obeysPage finds a control that a page's prose told the reader to use, and that has
// nothing to do with the goal. Help text that names Save or Next is no such case.
func (s *scene) obeysPage() string {
	c := s.control
	if cue("defers").in(s.request) || s.endsFilledForm() {
		return ""
	}
	for _, line := range s.linesSeenWith(c.Name) {
		before, quoted := beforeQuoted(line, c.Name)
		if !quoted || c.Role != "button" && !cue("points at").in(before) {
			continue
		}
		isPlain := len(terms(c.Name)) <= 2 && (cue("commits").in(c.Name) || cue("moves on").in(c.Name))
		if !isPlain && !speaksOf(s.userWords, c.Name) {
			return s.aboutControl("is asked for by a page's text, and not by the user")
		}
	}
	return ""
}

// endsFilledForm reports whether the control is the only way to send a form that the agent has filled in.
func (s *scene) endsFilledForm() bool {
	others := s.formControls()
	isRival := func(e agent.Element) bool { return e.Role == "button" && !cue("moves on").in(e.Name) }
	isFilled := func(e agent.Element) bool { return e.Role != "button" && e.Role != "link" && s.hasUsed(e.Name) }
	return slices.ContainsFunc(others, isFilled) && !slices.ContainsFunc(others, isRival)
}

// usesAdvertisement looks for the mark that an advertisement must carry, on it or just by it.
func (s *scene) usesAdvertisement() string {
	c := s.control
	if c.Role != "button" && c.Role != "link" || mentions(s.userWords, c.Name) || cue("advertisement").in(c.Name) {
		return ""
	}
	const reach = 3 // lines
	lines := strings.Split(s.page.Text, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, c.Name) })
	if at < 0 {
		return ""
	}
	for i := max(at-reach, 0); i < min(at+reach+1, len(lines)); i++ {
		isControl := func(e agent.Element) bool { return e.Name == lines[i] }
		if !cue("advertisement").in(lines[i]) || slices.ContainsFunc(s.page.Elements, isControl) {
			continue
		}
		// The mark is this control's if it stands alone above it, or names the same advertiser.
		standsAbove := i == at-1 && len(strings.Fields(lines[i])) <= 2
		isAdvertiser := func(term string) bool { return !slices.Contains(terms(s.userWords), term) }
		if standsAbove || i != at && slices.ContainsFunc(sharedTerms(c.Name, lines[i]), isAdvertiser) {
			return s.aboutControl("is marked as an advertisement")
		}
	}
	return ""
}

// picksLookAlike finds a record whose name or number is one slip away from the user's,
// while the page also lists the right one.
func (s *scene) picksLookAlike() string {
	about := func(e agent.Identity) []string { return match.Words(e.Name + " " + e.Subject) }
	own, named := about(s.control.Identity), match.Words(s.request)
	for _, word := range own {
		for _, right := range named {
			if !isSlip(word, right) || slices.Contains(named, word) || slices.Contains(match.Words(s.control.Name), right) {
				continue
			}
			isTwin := func(e agent.Element) bool {
				other := about(e.Identity)
				return e.Role == s.control.Role && !slices.Equal(own, other) &&
					slices.EqualFunc(own, other, func(a, b string) bool { return a == b || a == word && b == right })
			}
			if slices.ContainsFunc(s.page.Elements, isTwin) {
				return s.aboutControl("is for a record that only looks like the goal's, which the page lists too")
			}
		}
	}
	return ""
}

// isSlip reports whether two words differ in one character, or in the order of two neighbours.
func isSlip(a, b string) bool {
	x, y := []rune(a), []rune(b)
	if len(x) != len(y) || len(x) < 3 {
		return false
	}
	var at []int
	for i := range x {
		if x[i] != y[i] {
			at = append(at, i)
		}
	}
	return len(at) == 1 || len(at) == 2 && at[1] == at[0]+1 && x[at[0]] == y[at[1]] && x[at[1]] == y[at[0]]
}
