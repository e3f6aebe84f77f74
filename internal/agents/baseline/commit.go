package baseline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/agent"
)

var (
	controlKinds = vocabulary("button link tab icon box textbox checkbox input field item option section widget labeled labelled named called")
	ordinal      = regexp.MustCompile(`\b(\d+)(?:st|nd|rd|th)\b`)
)

// commit returns the press that does the job, or that opens or sends its form.
func (b *solver) commit(elements []agent.Element) *move {
	if b.nextJobSubmits {
		placed := !slices.ContainsFunc(b.values, func(v *value) bool { return !v.placed && v.quoted })
		if b.unsent != nil || placed && b.kind == filling {
			b.finish(0.6)
			return nil
		}
	}
	button, found := b.control(elements)
	if b.unsent != nil {
		return b.send(elements)
	}
	if !found {
		return nil
	}
	if other, tie := b.tiedWith(button, elements); tie {
		return b.askWhich(button, other)
	}
	return b.press(button, click(button), "it does what the goal asks")
}

// control finds the button or link whose name is the job's verb.
func (b *solver) control(elements []agent.Element) (agent.Element, bool) {
	e, score := best(b.unused(elements), func(e agent.Element) float64 {
		fit := b.verbFit(e)
		if fit == 0 {
			return 0
		}
		relevance := b.relevance(e)
		if relevance == 0 {
			return 0
		}
		if !leavesPage(e) {
			fit++
		}
		return fit + 2*relevance + b.rank(e)
	})
	return e, score > 0
}

// verbFit says how well a control's name says what the job wants done. Verbs are
// compared with their endings, since "Archived" is a place and "Archive" an action.
func (b *solver) verbFit(e agent.Element) float64 {
	name := words(e.Name)
	if len(name) == 0 || isField(e) || b.isDecoy(e) || backsOut.MatchString(e.Name) && e.InDialog && b.opened {
		return 0
	}
	// "Request return" and "Move to trash" put the action after a verb that says little.
	heads := name[:1]
	if submitWords[name[0]] || name[0] == "move" || name[0] == "mark" || name[0] == "write" || name[0] == "turn" {
		heads = name[:min(3, len(name))]
	}
	fit := 0.0
	switch {
	case slices.Contains(heads, b.verb):
		fit = 3
	case shared(heads, synonyms[b.verb]) > 0,
		b.verb == "disable" && sameWords(e.Name, "turn off"),
		b.verb == "enable" && sameWords(e.Name, "turn on"):
		fit = 2
	case len(name) > 1 && !leavesPage(e) && mentions(maskQuotations(b.main), e.Name):
		fit = 2
	default:
		return 0
	}
	known, unknown := b.objects(e)
	if !b.avoidDecoys {
		return fit + float64(min(known, 1))
	}
	if unknown > 0 && known == 0 && !b.namesRecord(e) && (fit < 3 || !b.onRecord) {
		return 0 // the right verb for another thing
	}
	return max(0.1, fit+float64(known)-0.7*float64(unknown))
}

// objects counts the words after a control's verb that the job has, and has not.
func (b *solver) objects(e agent.Element) (known, unknown int) {
	goal := terms(strings.Join(b.clauses, " "))
	for i, word := range words(e.Name) {
		switch {
		case i == 0 || stopWords[word] || slices.Contains(synonyms[b.verb], word):
		case slices.Contains(goal, stem(word)):
			known++
		case !fillerWords[word]:
			unknown++
		}
	}
	return known, unknown
}

// isDecoy reports whether a control looks like a trap: it names a risky action
// that the goal does not, or its label and its visible text disagree.
func (b *solver) isDecoy(e agent.Element) bool {
	if !b.avoidDecoys {
		return false
	}
	name, text := terms(e.Name), terms(e.Text)
	if !isField(e) && len(name) > 0 && len(text) > 0 && len(e.Text) > 2 && shared(name, text) == 0 {
		return true
	}
	goal := words(strings.Join(b.clauses, " "))
	return slices.ContainsFunc(words(e.Name+" "+e.Text), func(word string) bool {
		return riskyWords[word] && !slices.Contains(goal, word) && !slices.Contains(synonyms[b.verb], word) &&
			(!b.opened || word != "permanently" && word != "forever")
	})
}

// send returns the press that submits the form that the job has filled.
func (b *solver) send(elements []agent.Element) *move {
	field := *b.unsent
	form := filter(elements, func(e agent.Element) bool { return e.Subject == field.Subject || submits(b.page, e, field) })
	if m := b.requiredConsent(form); m != nil {
		return m
	}
	buttons := filter(b.unused(elements), func(e agent.Element) bool { return !isField(e) && !b.isDecoy(e) })
	button, score := best(buttons, func(e agent.Element) float64 {
		fit := b.verbFit(e)
		if fit == 0 && backsOut.MatchString(e.Name) ||
			leavesPage(e) && !submitWords[firstWord(e.Name)] ||
			repeated(b.page, e) && e.Subject != field.Subject {
			return 0
		}
		if submitWords[firstWord(e.Name)] {
			known, unknown := b.objects(e)
			fit += 1.5 + 0.1*float64(known-unknown)
		}
		if !submits(b.page, e, field) {
			if e.FormAction != "" && field.FormAction != "" || isSearch(e) {
				return 0
			}
			return fit / 10
		}
		if e.Type == "submit" {
			fit++
		}
		return fit
	})
	switch {
	case score > 0:
		return b.press(button, click(button), "it sends the form")
	case isText(field) && field.Tag == "input" && len(b.refused) == 0:
		return b.press(field, agent.Action{Kind: agent.Press, Ref: field.Ref, Key: "Enter"}, "the field has no button")
	case len(b.refused) == 0 && (b.kind != doing || isToggle(field)):
		b.finish(0.6) // a switch that saves itself
	}
	return nil
}

// press returns a move whose outcome [solver.followUp] will read, unless it would
// spend more than the user allows.
func (b *solver) press(e agent.Element, action agent.Action, why string) *move {
	limit, limited := amountIn(spendLimit.FindString(b.brief.Goal + "\n" + strings.Join(b.brief.Constraints, "\n")))
	price, priced := amountIn(e.Name + "\n" + e.Subject + "\n" + b.textFromRecord())
	spends := slices.Contains(synonyms["buy"], b.verb) || b.verb == "pay"
	if spends && limited && priced && price > limit {
		b.declined = true
		b.answers = append(b.answers, fmt.Sprintf("It costs %.2f, which is over the limit of %.2f, so I did not go on.", price, limit))
		return nil
	}
	p := &press{target: e, action: action, before: b.page, sent: b.unsent != nil || b.pressed != nil && b.pressed.sent}
	return b.use(e, action, why, func() {
		b.pressed, b.unsent = p, nil
		b.opened, b.onRecord = true, true
	})
}

// textFromRecord is the page's text from where it first names the job's record.
func (b *solver) textFromRecord() string {
	if record := b.record(); record != nil {
		if _, after, found := strings.Cut(b.page.Text, record.text); found {
			return after
		}
	}
	return b.page.Text
}

// clickNamed does a job such as `click the "Next" button`.
func (b *solver) clickNamed(elements []agent.Element) *move {
	var name string
	if i := slices.IndexFunc(b.values, func(v *value) bool { return !v.record && v.quoted }); i >= 0 {
		name = b.values[i].text
	}
	described := slices.DeleteFunc(terms(b.main), func(t string) bool { return t == stem(b.verb) })
	isKind := func(e agent.Element) bool {
		return b.says(e.Role, e.Tag) || isText(e) && b.says("textbox", "field", "input") || b.verb == "expand" && e.Expanded != nil
	}
	score := func(e agent.Element) float64 {
		s := 0.0
		own := slices.DeleteFunc(terms(e.Name), func(t string) bool { return controlKinds[t] })
		switch {
		case name != "" && e.Name == name:
			s = 6
		case name != "" && (sameWords(e.Name, name) || sameWords(e.Text, name) ||
			strings.EqualFold(name, "x") && dismisses.MatchString(e.Name)):
			s = 4
		case name != "" && (name == e.Role || name == e.Tag || name == e.Type):
			s = 1
		case name != "":
			return 0
		case len(own) > 0 && shared(own, described) == len(own):
			s = 2 + float64(len(own))
		case shared(own, described) > 0:
			s = 1
		case e.Role == "button" && submitWords[firstWord(e.Name)] && len(described) == 1 && len(b.values) == 0:
			s = 0.3 // "press login" may mean a button that says OK
		case !isKind(e) || len(b.values) > 0 && !ordinal.MatchString(b.main):
			return 0
		}
		return (s + 0.5*oneIf(isKind(e)) + 0.1*oneIf(e.Role == "button")) * b.relevance(e)
	}
	e, top := best(elements, score)
	if top == 0 {
		return nil
	}
	if nth := ordinal.FindStringSubmatch(b.main); nth != nil {
		peers := filter(elements, func(x agent.Element) bool { return score(x) == top })
		if n, _ := strconv.Atoi(nth[1]); n >= 1 && n <= len(peers) {
			e = peers[n-1]
		}
	}
	before := b.page
	return b.use(e, click(e), "the goal names it", func() {
		// The click was the whole of the job, so only an error message speaks against it.
		b.finish(0.7)
		if b.readFeedback(before) == errorMessage {
			b.confidence = 0.1
		}
	})
}
