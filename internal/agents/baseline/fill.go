package baseline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// entry is one way to put part of the goal into a field.
type entry struct {
	field  agent.Element
	action agent.Action
	// value is nil when the goal asks for the choice in its own words.
	value *value
	score float64
	// holds says that the field is already as the action would leave it.
	holds bool
}

// guess is the score of an entry that rests on the order of the fields alone.
const guess = 0.1

var (
	consent      = regexp.MustCompile(`(?i)^(i|yes,? i) (understand|confirm|agree|accept|acknowledge|have|am|want)|^(confirm|agree|accept)`)
	typeToAgree  = regexp.MustCompile(`(?:[Tt]ype|[Ee]nter) (?:the \w+ )?["“']?([^\s"”']+)["”']? (?:below |here )?to (?:confirm|continue|proceed)`)
	optionDetail = regexp.MustCompile(`\s*(?:[(·•—–]| - |[$€£]).*`)
)

// fill returns the next change to a field that the job asks for.
func (b *solver) fill(elements []agent.Element) *move {
	fields := filter(b.unused(elements), func(e agent.Element) bool { return isField(e) && (!isSearch(e) || b.kind == filling) })
	// A page has many forms. When the job's own button is on the page, only its form counts.
	button, found := b.control(elements)
	if found && b.kind == doing && b.unsent == nil {
		fields = filter(fields, func(e agent.Element) bool { return submits(b.page, button, e) })
	}
	if !found && b.kind == doing && b.unsent == nil && !b.opened {
		// Without that button, a form has to speak of the job to be the right one.
		fields = filter(fields, func(e agent.Element) bool {
			return shared(terms(b.page.Title+" "+e.Subject), terms(maskQuotations(b.main))) > 0
		})
	}
	if b.unsent != nil && b.kind == doing {
		fields = filter(fields, func(e agent.Element) bool {
			return e.FormAction == "" || b.unsent.FormAction == "" || e.FormAction == b.unsent.FormAction
		})
	}
	inItsForm := found && b.kind == doing && !leavesPage(button) && (button.Type == "submit" || button.Subject == "")
	mayGuess := inItsForm || b.opened || b.unsent != nil || b.kind == filling ||
		creates[b.verb] && len(filter(fields, isText)) == 1 && len(b.values) == 1

	for {
		var top entry
		for _, field := range fields {
			for _, e := range b.entries(field) {
				if e.score > top.score && (e.score > guess || mayGuess) {
					top = e
				}
			}
		}
		if top.score == 0 {
			return nil
		}
		placed := func() {
			if top.value != nil {
				// One value for "both fields" is not used up by the first.
				top.value.placed = !b.says("both") || b.unsent != nil
			}
			b.used[signature(top.field)] = true
			b.unsent = &top.field
		}
		if !top.holds {
			return b.use(top.field, top.action, "the goal gives this field", placed)
		}
		if top.value != nil {
			placed()
		}
		fields = filter(fields, func(e agent.Element) bool { return e.Ref != top.field.Ref })
	}
}

// entries lists what the goal could mean for a field.
func (b *solver) entries(field agent.Element) []entry {
	var all []entry
	switch {
	case field.Type == "file":
		named := slices.DeleteFunc(slices.Clone(b.brief.Files), func(name string) bool {
			return len(b.brief.Files) > 1 && !mentions(b.brief.Goal, name)
		})
		if len(named) > 0 {
			upload := entry{field: field, action: agent.Action{Kind: agent.Upload, Ref: field.Ref, Files: named}, score: 5}
			if i := slices.IndexFunc(b.values, func(v *value) bool { return v.text == named[0] }); i >= 0 {
				upload.value = b.values[i]
			}
			all = append(all, upload)
		}
	case field.Tag == "select" && field.Role == "listbox":
		several := slices.DeleteFunc(slices.Clone(field.Options), func(option string) bool {
			want, found := wanted(b.clauses, option)
			return !want || !found
		})
		if len(several) > 0 {
			action := agent.Action{Kind: agent.Select, Ref: field.Ref, Name: field.Name, Options: several}
			all = append(all, entry{field: field, action: action, score: 3})
		}
	case field.Tag == "select":
		for _, option := range field.Options {
			if v, score, want := b.chosen(option, field); score > 0 && want {
				action := agent.Action{Kind: agent.Select, Ref: field.Ref, Name: field.Name, Option: &option}
				all = append(all, entry{field, action, v, score, field.Value == option})
			}
		}
	case isChoice(field) || isToggle(field):
		if v, score, want := b.chosen(field.Name, field); score > 0 && (want || !isChoice(field)) {
			all = append(all, entry{field, click(field), v, score, isOn(field) == want})
		}
	case isText(field):
		all = b.textEntries(field)
	}
	// A form may itself be where the record is chosen.
	return slices.DeleteFunc(all, func(e entry) bool {
		return (e.value == nil || e.value != b.record()) && b.relevance(field) == 0
	})
}

func (b *solver) textEntries(field agent.Element) []entry {
	var all []entry
	for _, v := range b.values {
		score := v.fit(field)
		// What is to be added, and is not on the page yet, is typed and not looked for.
		isNew := !v.record || creates[b.verb] && !mentions(b.page.Text, v.text) || b.missingInput && field.Required
		switch {
		case v.placed || v == b.record() && !isNew || score > 0 && v.record && mentions(b.page.Title, v.text):
			continue
		case score == 0 && field.Tag != "input" && strings.Contains(v.text, "@") && !strings.Contains(v.text, " "):
			continue
		case score == 0 && isNew && (v.quoted || b.kind == filling || len(b.values) <= 2) &&
			(field.Value == "" || b.opened || b.kind == filling):
			// Prose belongs in the big box.
			score = guess / 2
			if (field.Tag != "input") == (len(words(v.text)) > 3) {
				score = guess
			}
		}
		text := v.textFor(field)
		all = append(all, entry{field, enter(field, text), v, score, field.Value == text})
	}
	return all
}

// chosen says whether the goal speaks of an option, by one of its values or in
// its own words, and whether it is for or against.
func (b *solver) chosen(option string, field agent.Element) (v *value, score float64, want bool) {
	core := optionDetail.ReplaceAllString(option, "")
	rowBox := isToggle(field) && !isChoice(field) && b.kind == doing && b.namesRecord(field)
	if rowBox && !b.opened {
		return nil, 0, false // it selects a row, which is for explore to weigh
	}
	for _, candidate := range b.values {
		s := 0.0
		switch {
		case candidate.placed:
		case candidate.text == option:
			s = 3.5
		case sameWords(candidate.text, core):
			s = 3
		case mentions(option, candidate.text) && (len(candidate.text) > 2 || candidate.fit(field) > 0):
			s = 1.5
		}
		if s > 0 && s+candidate.fit(field) > score {
			v, score = candidate, s+candidate.fit(field)
		}
	}
	if v != nil {
		want, found := wanted(b.clauses, v.text)
		return v, score, want || !found
	}
	// Words inside a value that is meant for another field are no choice.
	var prose []string
	for _, text := range b.clauses {
		for _, other := range b.values {
			if mentions(other.text, core) {
				text = strings.Replace(text, other.text, "", 1)
			}
		}
		_, afterVerb, _ := strings.Cut(text, " ")
		prose = append(prose, strings.ToLower(b.verb)+"… "+afterVerb)
	}
	if b.unsent != nil || b.opened {
		prose = append(prose, b.brief.Constraints...)
	}
	if want, found := wanted(prose, core); found && len(terms(core)) > 0 && !sameWords(core, b.verb) {
		return nil, 1 + 0.1*float64(len(words(core))), want
	}
	toggles := b.verb == "enable" || b.verb == "disable"
	if toggles && !isChoice(field) && isToggle(field) && b.isMainSwitch(field) {
		return nil, 0.8, b.verb == "enable"
	}
	if b.avoidDecoys && b.unsent != nil && field.Role == "checkbox" && isOn(field) &&
		money.MatchString(option+" "+field.Description) {
		return nil, 0.5, false // a paid extra that nobody asked for
	}
	return nil, 0, false
}

// isMainSwitch reports whether a checkbox is what "turn on X" means when none is
// called X: the first in the form that takes X's settings.
func (b *solver) isMainSwitch(box agent.Element) bool {
	if b.unsent == nil || b.unsent.Subject != box.Subject {
		return false
	}
	form := filter(b.page.Elements, func(e agent.Element) bool { return isToggle(e) && e.Subject == box.Subject })
	return form[0].Ref == box.Ref && !slices.ContainsFunc(form, func(e agent.Element) bool { return mentions(b.main, e.Name) })
}

// requiredConsent returns a move that a form demands of everyone before it can be
// sent: a box of consent, or a word to copy.
func (b *solver) requiredConsent(elements []agent.Element) *move {
	for _, e := range b.unused(elements) {
		if e.Role == "checkbox" && !isOn(e) && (e.Required || consent.MatchString(e.Name)) && !b.isDecoy(e) {
			return b.use(e, click(e), "the form requires it", nil)
		}
		if word := typeToAgree.FindStringSubmatch(e.Name + "\n" + e.Subject); word != nil && isText(e) && e.Value == "" {
			return b.use(e, enter(e, word[1]), "the form requires it", nil)
		}
	}
	return nil
}
