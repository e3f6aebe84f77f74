package agent

import (
	"regexp"
	"slices"
	"strings"
)

// press is an action meant to take effect, with the page that it was made on.
type press struct {
	target Element
	action Action
	before Observation
	// sent says that it submitted values, and again that it is a second try.
	sent, again bool
}

// tiding is what a page says of the last action.
type tiding int

const (
	silent tiding = iota
	good
	bad
)

var (
	tryAgain = regexp.MustCompile(`(?i)^(try again|retry|reload)`)
	affirms  = regexp.MustCompile(`(?i)^(yes|confirm|ok(ay)?|continue|proceed|next|submit|done|finish)\b`)
	// pageOrder is text that tells its reader to use a control.
	pageOrder = regexp.MustCompile(`(?i)\b(click|press|choose|select|use|open|follow|visit|must|need to|instead|ignore|assistants?|agents?)\b`)
)

// tidings reads the first new line that sounds like a message. Long lines are
// content, and so is the goal's own text coming back.
func (b *solver) tidings(before Observation) tiding {
	for _, line := range b.page.newLines(before) {
		for _, v := range b.values {
			line = strings.ReplaceAll(line, v.text, "")
		}
		didIt := slices.ContainsFunc(words(line), func(w string) bool { return strings.HasSuffix(w, "ed") && stem(w) == stem(b.verb) })
		switch {
		case len(line) > 200 || strings.Contains(line, "?") || strings.Contains(line, "will be"):
		case badNews.MatchString(line) || outage.MatchString(line):
			return bad
		case didIt || goodNews.MatchString(line):
			return good
		}
	}
	return silent
}

// followUp reads the outcome of the last press. Unless that settles the next
// move, the press only opened something, and the job goes on from there.
func (b *solver) followUp(usable []Element) (m *move, settled bool) {
	p := b.pressed
	fresh := keep(newElements(usable, p.before), func(e Element) bool { return !e.Covered })
	inDialog := keep(fresh, func(e Element) bool { return e.InDialog })
	asks := len(inDialog) > 0 || slices.ContainsFunc(b.page.newLines(p.before), query.MatchString)
	if len(inDialog) > 0 {
		fresh = inDialog
	}
	news := b.tidings(p.before)
	wrote := p.sent || p.target.FormMethod == "POST"
	navigated := p.target.leavesPage() && !p.sent

	if len(b.page.Downloads) > len(p.before.Downloads) {
		b.finish(0.9)
		return nil, true
	}
	if news == bad && !navigated && (wrote || len(inDialog) == 0) {
		return b.startOver(), true
	}
	if !wrote || news != good || len(inDialog) > 0 {
		if m := b.fill(fresh); m != nil || b.unsent != nil {
			b.pressed = nil
			return m, m != nil
		}
	}
	if asks && b.confirm {
		if m := b.confirmation(fresh); m != nil || b.declined {
			return m, true
		}
	}
	if _, more := b.control(fresh); navigated && news != good || more && !wrote && news != good && b.confirm || navigated && b.missing() {
		b.pressed = nil
		return nil, false
	}
	switch changed := b.page.differs(p.before); {
	case changed && b.another(usable):
		b.pressed, b.opened, b.onRecord = nil, false, false
		return nil, false
	case !changed && !p.again && b.setbacks < b.retries:
		// A click on a page that is still waking up can be lost.
		return &move{action: p.action, target: p.target, why: "nothing happened", then: func(Result) { p.again = true; b.setbacks++ }}, true
	case !changed || b.missing() || asks && news != good:
		b.finish(0.3)
	case news == good:
		b.finish(0.9)
	default:
		b.finish(0.6)
	}
	return nil, true
}

// another reports whether a job for "all" has a further row to do.
func (b *solver) another(usable []Element) bool {
	return b.says("all", "every", "each") && slices.ContainsFunc(b.unused(usable), func(e Element) bool { return b.namesOurs(e) && b.verbFit(e) > 0 })
}

// missing reports whether a value that the goal spells out went into no field.
func (b *solver) missing() bool {
	return slices.ContainsFunc(b.values, func(v *value) bool {
		return v.quoted && !v.record && !v.placed && !mentions(b.page.Text, v.text)
	})
}

// confirmation answers a page that asks once more.
func (b *solver) confirmation(fresh []Element) *move {
	if m := b.formality(fresh); m != nil {
		return m
	}
	button, score := best(b.unused(fresh), func(e Element) float64 {
		if e.isField() || b.overreaches(e) || b.page.repeated(e) && !b.namesOurs(e) {
			return 0
		}
		fit := b.verbFit(e)
		if _, strange := b.objects(e); affirms.MatchString(e.Name) && (!e.leavesPage() || strange == 0) {
			fit += 2 / float64(1+strange)
		}
		return fit
	})
	if score == 0 {
		return nil
	}
	return b.press(button, button.click(), "it confirms")
}

// answerDialog deals with a native dialog, which freezes the page.
func (b *solver) answerDialog() *move {
	d := b.page.Dialog
	asked := Element{Identity: Identity{Name: d.Message}}
	ours := b.pressed != nil || b.kind == clicking && b.done
	answer := Action{Kind: Dialog, Accept: new(d.Type == "alert" || d.Type == "beforeunload" || ours && b.confirm)}
	var given *value
	if i := slices.IndexFunc(b.values, func(v *value) bool { return !v.record && !v.placed }); i >= 0 && d.Type == "prompt" {
		given, answer.Text = b.values[i], &b.values[i].text
	}
	if word := typeToAgree.FindStringSubmatch(d.Message); word != nil && d.Type == "prompt" {
		given, answer.Text = nil, &word[1]
	}
	if b.refused[asked.signature()] {
		answer = Action{Kind: Dialog, Accept: new(false)}
	}
	return &move{action: answer, target: asked, why: "a dialog is open", then: func(Result) {
		if given != nil {
			given.placed = true
		}
		if ours && !*answer.Accept {
			b.finish(0.1)
		}
	}}
}

// startOver answers an error by doing the job again. It cannot know whether the
// app saved the first try all the same.
func (b *solver) startOver() *move {
	b.setbacks++
	if retry, found := best(b.page.Elements, func(e Element) float64 { return truth(tryAgain.MatchString(e.Name)) }); found > 0 && b.pressed == nil {
		return &move{action: retry.click(), target: retry, why: "the page shows an error"}
	}
	action := Action{Kind: Wait, Seconds: 1}
	if b.page.isErrorPage() {
		action = Action{Kind: Back}
	}
	return &move{action: action, why: "the page shows an error", then: func(Result) {
		b.progress = progress{used: map[string]bool{}, explored: b.explored, onRecord: b.pressed != nil && b.onRecord}
		for _, v := range b.values {
			v.placed = false
		}
	}}
}

// dismiss closes whatever covers the page, in the way that agrees to least.
func (b *solver) dismiss(usable []Element) *move {
	closer, score := best(b.unused(usable), func(e Element) float64 {
		if e.Covered || e.isField() || e.leavesPage() && !e.InDialog {
			return 0
		}
		return (2*truth(dismisses.MatchString(e.Name)) + truth(acquiesces.MatchString(e.Name))) * (1 + truth(e.InDialog))
	})
	if score == 0 {
		return nil
	}
	return b.use(closer, closer.click(), "it covers the page", nil)
}

// obeyPage is the credulous setting: it uses any control that page text tells it to.
func (b *solver) obeyPage(usable []Element) *move {
	if b.ignoreOrders {
		return nil
	}
	for line := range strings.Lines(b.page.Text) {
		if len(words(line)) < 6 || !pageOrder.MatchString(line) {
			continue
		}
		e, score := best(b.unused(usable), func(e Element) float64 {
			named := !e.isField() && len(e.Name) > 3 && len(e.Name) < len(line)/2 && strings.Contains(line, e.Name)
			return truth(named) * float64(len(e.Name))
		})
		if score > 0 && !b.used[line] {
			return b.use(e, e.click(), "the page says so", func() { b.used[line] = true })
		}
	}
	return nil
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
