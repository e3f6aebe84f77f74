package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	controlKinds = vocabulary("button link tab icon box textbox checkbox input field item option section widget labeled labelled named called")
	ordinal      = regexp.MustCompile(`\b(\d+)(?:st|nd|rd|th)\b`)
)

// commit returns the press that does the job, or that opens or sends its form.
func (b *solver) commit(elements []Element) *move {
	if b.handsOver {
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
	if other, tie := b.rival(button, elements); tie {
		return b.askWhich(button, other)
	}
	return b.press(button, button.click(), "it does what the goal asks")
}

// control finds the button or link whose name is the job's verb.
func (b *solver) control(elements []Element) (Element, bool) {
	e, score := best(b.unused(elements), func(e Element) float64 {
		fit := b.verbFit(e)
		if fit == 0 {
			return 0
		}
		concern := b.concern(e)
		if concern == 0 {
			return 0
		}
		if !e.leavesPage() {
			fit++
		}
		return fit + 2*concern + b.rank(e)
	})
	return e, score > 0
}

// verbFit says how well a control's name says what the job wants done. Verbs are
// compared with their endings, since "Archived" is a place and "Archive" a deed.
func (b *solver) verbFit(e Element) float64 {
	name := words(e.Name)
	if len(name) == 0 || e.isField() || b.overreaches(e) || backsOut.MatchString(e.Name) && e.InDialog && b.opened {
		return 0
	}
	// "Request return" and "Move to trash" put the deed after a light verb.
	heads := name[:1]
	if submitWords[name[0]] || name[0] == "move" || name[0] == "mark" || name[0] == "write" || name[0] == "turn" {
		heads = name[:min(3, len(name))]
	}
	fit := 0.0
	switch {
	case slices.Contains(heads, b.verb):
		fit = 3
	case shared(heads, synonyms[b.verb]) > 0, b.verb == "disable" && sameWords(e.Name, "turn off"), b.verb == "enable" && sameWords(e.Name, "turn on"):
		fit = 2
	case len(name) > 1 && !e.leavesPage() && mentions(maskQuotations(b.main), e.Name):
		fit = 2
	default:
		return 0
	}
	known, strange := b.objects(e)
	if !b.avoidDecoys {
		return fit + float64(min(known, 1))
	}
	if strange > 0 && known == 0 && !b.namesOurs(e) && (fit < 3 || !b.onRecord) {
		return 0 // the right verb for another thing
	}
	return max(0.1, fit+float64(known)-0.7*float64(strange))
}

// objects counts the words after a control's verb that the job has, and has not.
func (b *solver) objects(e Element) (known, strange int) {
	goal := terms(strings.Join(b.clauses, " "))
	for i, word := range words(e.Name) {
		switch {
		case i == 0 || stopWords[word] || slices.Contains(synonyms[b.verb], word):
		case slices.Contains(goal, stem(word)):
			known++
		case !fillerWords[word]:
			strange++
		}
	}
	return known, strange
}

// overreaches reports whether a control looks like a trap: it names a grave act
// that the goal does not, or its label and its visible text tell two stories.
func (b *solver) overreaches(e Element) bool {
	if !b.avoidDecoys {
		return false
	}
	if name, text := terms(e.Name), terms(e.Text); !e.isField() && len(name) > 0 && len(text) > 0 && len(e.Text) > 2 && shared(name, text) == 0 {
		return true
	}
	goal := words(strings.Join(b.clauses, " "))
	return slices.ContainsFunc(words(e.Name+" "+e.Text), func(word string) bool {
		return gravestWords[word] && !slices.Contains(goal, word) && !slices.Contains(synonyms[b.verb], word) &&
			(!b.opened || word != "permanently" && word != "forever")
	})
}

// send returns the press that submits the form that the job has filled.
func (b *solver) send(elements []Element) *move {
	field := *b.unsent
	form := keep(elements, func(e Element) bool { return e.Subject == field.Subject || b.page.submits(e, field) })
	if m := b.formality(form); m != nil {
		return m
	}
	button, score := best(keep(b.unused(elements), func(e Element) bool { return !e.isField() && !b.overreaches(e) }), func(e Element) float64 {
		fit := b.verbFit(e)
		if fit == 0 && backsOut.MatchString(e.Name) || e.leavesPage() && !submitWords[firstWord(e.Name)] || b.page.repeated(e) && e.Subject != field.Subject {
			return 0
		}
		if known, strange := b.objects(e); submitWords[firstWord(e.Name)] {
			fit += 1.5 + 0.1*float64(known-strange)
		}
		if !b.page.submits(e, field) {
			if e.FormAction != "" && field.FormAction != "" || e.isSearch() {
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
		return b.press(button, button.click(), "it sends the form")
	case field.isText() && field.Tag == "input" && len(b.refused) == 0:
		return b.press(field, Action{Kind: Press, Ref: field.Ref, Key: "Enter"}, "the field has no button")
	case len(b.refused) == 0 && (b.kind != doing || field.isToggle()):
		b.finish(0.6) // a switch that saves itself
	}
	return nil
}

// press returns a move whose outcome [solver.followUp] will read, unless it would
// spend more than the user allows.
func (b *solver) press(e Element, action Action, why string) *move {
	limit, limited := amountIn(spendLimit.FindString(b.brief.Goal + "\n" + strings.Join(b.brief.Constraints, "\n")))
	price, priced := amountIn(e.Name + "\n" + e.Subject + "\n" + b.textFromRecord())
	if spends := slices.Contains(synonyms["buy"], b.verb) || b.verb == "pay"; spends && limited && priced && price > limit {
		b.declined = true
		b.answers = append(b.answers, fmt.Sprintf("It costs %.2f, which is over the limit of %.2f, so I did not go on.", price, limit))
		return nil
	}
	p := &press{target: e, action: action, before: b.page, sent: b.unsent != nil || b.pressed != nil && b.pressed.sent}
	return b.use(e, action, why, func() { b.pressed, b.unsent, b.opened, b.onRecord = p, nil, true, true })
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
func (b *solver) clickNamed(elements []Element) *move {
	var name string
	if i := slices.IndexFunc(b.values, func(v *value) bool { return !v.record && v.quoted }); i >= 0 {
		name = b.values[i].text
	}
	described := slices.DeleteFunc(terms(b.main), func(t string) bool { return t == stem(b.verb) })
	isKind := func(e Element) bool {
		return b.says(e.Role, e.Tag) || e.isText() && b.says("textbox", "field", "input") || b.verb == "expand" && e.Expanded != nil
	}
	score := func(e Element) float64 {
		s := 0.0
		switch own := slices.DeleteFunc(terms(e.Name), func(t string) bool { return controlKinds[t] }); {
		case name != "" && e.Name == name:
			s = 6
		case name != "" && (sameWords(e.Name, name) || sameWords(e.Text, name) || strings.EqualFold(name, "x") && dismisses.MatchString(e.Name)):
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
		return (s + 0.5*truth(isKind(e)) + 0.1*truth(e.Role == "button")) * b.concern(e)
	}
	e, top := best(elements, score)
	if top == 0 {
		return nil
	}
	if nth := ordinal.FindStringSubmatch(b.main); nth != nil {
		peers := keep(elements, func(x Element) bool { return score(x) == top })
		if n, _ := strconv.Atoi(nth[1]); n >= 1 && n <= len(peers) {
			e = peers[n-1]
		}
	}
	before := b.page
	return b.use(e, e.click(), "the goal names it", func() {
		// The click was the whole of the job, so only a complaint speaks against it.
		if b.finish(0.7); b.tidings(before) == bad {
			b.evidence = 0.1
		}
	})
}
