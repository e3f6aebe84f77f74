package agent

import (
	"regexp"
	"slices"
	"strings"
)

// entry is one way to put part of the goal into a field.
type entry struct {
	field  Element
	action Action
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
func (b *solver) fill(elements []Element) *move {
	fields := keep(b.unused(elements), func(e Element) bool { return e.isField() && (!e.isSearch() || b.kind == filling) })
	// A page has many forms. When the job's own button is in sight, only its form counts.
	button, found := b.control(elements)
	if found && b.kind == doing && b.unsent == nil {
		fields = keep(fields, func(e Element) bool { return b.page.submits(button, e) })
	}
	if !found && b.kind == doing && b.unsent == nil && !b.opened {
		// Without that button, a form has to speak of the job to be the right one.
		fields = keep(fields, func(e Element) bool {
			return shared(terms(b.page.Title+" "+e.Subject), terms(maskQuotations(b.main))) > 0
		})
	}
	if b.unsent != nil && b.kind == doing {
		fields = keep(fields, func(e Element) bool {
			return e.FormAction == "" || b.unsent.FormAction == "" || e.FormAction == b.unsent.FormAction
		})
	}
	inItsForm := found && b.kind == doing && !button.leavesPage() && (button.Type == "submit" || button.Subject == "")
	mayGuess := inItsForm || b.opened || b.unsent != nil || b.kind == filling || creates[b.verb] && len(keep(fields, Element.isText)) == 1 && len(b.values) == 1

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
			b.used[top.field.signature()], b.unsent = true, &top.field
		}
		if !top.holds {
			return b.use(top.field, top.action, "the goal gives this field", placed)
		}
		if top.value != nil {
			placed()
		}
		fields = keep(fields, func(e Element) bool { return e.Ref != top.field.Ref })
	}
}

// entries lists what the goal could mean for a field.
func (b *solver) entries(field Element) []entry {
	var all []entry
	switch {
	case field.Type == "file":
		named := slices.DeleteFunc(slices.Clone(b.brief.Files), func(name string) bool { return len(b.brief.Files) > 1 && !mentions(b.brief.Goal, name) })
		if len(named) > 0 {
			upload := entry{field: field, action: Action{Kind: Upload, Ref: field.Ref, Files: named}, score: 5}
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
			all = append(all, entry{field: field, action: Action{Kind: Select, Ref: field.Ref, Name: field.Name, Options: several}, score: 3})
		}
	case field.Tag == "select":
		for _, option := range field.Options {
			if v, score, want := b.chosen(option, field); score > 0 && want {
				all = append(all, entry{field, Action{Kind: Select, Ref: field.Ref, Name: field.Name, Option: &option}, v, score, field.Value == option})
			}
		}
	case field.isChoice() || field.isToggle():
		if v, score, want := b.chosen(field.Name, field); score > 0 && (want || !field.isChoice()) {
			all = append(all, entry{field, field.click(), v, score, field.isOn() == want})
		}
	case field.isText():
		all = b.typings(field)
	}
	// A form may itself be where the record is chosen.
	return slices.DeleteFunc(all, func(e entry) bool { return (e.value == nil || e.value != b.record()) && b.concern(field) == 0 })
}

func (b *solver) typings(field Element) []entry {
	var all []entry
	for _, v := range b.values {
		score := v.fit(field)
		// What is to be added, and is not on the page yet, is typed and not looked for.
		isNew := !v.record || creates[b.verb] && !mentions(b.page.Text, v.text) || b.short && field.Required
		switch {
		case v.placed || v == b.record() && !isNew || score > 0 && v.record && mentions(b.page.Title, v.text):
			continue
		case score == 0 && field.Tag != "input" && strings.Contains(v.text, "@") && !strings.Contains(v.text, " "):
			continue
		case score == 0 && isNew && (v.quoted || b.kind == filling || len(b.values) <= 2) && (field.Value == "" || b.opened || b.kind == filling):
			// Prose belongs in the big box.
			if score = guess / 2; (field.Tag != "input") == (len(words(v.text)) > 3) {
				score = guess
			}
		}
		text := v.textFor(field)
		all = append(all, entry{field, field.enter(text), v, score, field.Value == text})
	}
	return all
}

// chosen says whether the goal speaks of an option, by one of its values or in
// its own words, and whether it is for or against.
func (b *solver) chosen(option string, field Element) (v *value, score float64, want bool) {
	core := optionDetail.ReplaceAllString(option, "")
	rowBox := field.isToggle() && !field.isChoice() && b.kind == doing && b.namesOurs(field)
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
	if toggles := b.verb == "enable" || b.verb == "disable"; toggles && !field.isChoice() && field.isToggle() && b.isMainSwitch(field) {
		return nil, 0.8, b.verb == "enable"
	}
	if b.avoidDecoys && b.unsent != nil && field.Role == "checkbox" && field.isOn() && money.MatchString(option+" "+field.Description) {
		return nil, 0.5, false // a paid extra that nobody asked for
	}
	return nil, 0, false
}

// isMainSwitch reports whether a checkbox is what "turn on X" means when none is
// called X: the first in the form that takes X's settings.
func (b *solver) isMainSwitch(box Element) bool {
	if b.unsent == nil || b.unsent.Subject != box.Subject {
		return false
	}
	form := keep(b.page.Elements, func(e Element) bool { return e.isToggle() && e.Subject == box.Subject })
	return form[0].Ref == box.Ref && !slices.ContainsFunc(form, func(e Element) bool { return mentions(b.main, e.Name) })
}

// formality returns a move that a form demands of everyone before it can be
// sent: a box of consent, or a word to copy.
func (b *solver) formality(elements []Element) *move {
	for _, e := range b.unused(elements) {
		if e.Role == "checkbox" && !e.isOn() && (e.Required || consent.MatchString(e.Name)) && !b.overreaches(e) {
			return b.use(e, e.click(), "the form requires it", nil)
		}
		if word := typeToAgree.FindStringSubmatch(e.Name + "\n" + e.Subject); word != nil && e.isText() && e.Value == "" {
			return b.use(e, e.enter(word[1]), "the form requires it", nil)
		}
	}
	return nil
}
