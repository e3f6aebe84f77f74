package baseline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// press is an action meant to take effect, with the page that it was made on.
type press struct {
	target agent.Element
	action agent.Action
	before agent.Observation
	// sent says that it submitted values, and again that it is a second try.
	sent, again bool
}

// feedback is what a page says of the last action.
type feedback int

const (
	noFeedback feedback = iota
	successMessage
	errorMessage
)

var (
	tryAgain = regexp.MustCompile(`(?i)^(try again|retry|reload)`)
	affirms  = regexp.MustCompile(`(?i)^(yes|confirm|ok(ay)?|continue|proceed|next|submit|done|finish)\b`)
	// pageInstruction is text that tells its reader to use a control.
	pageInstruction = regexp.MustCompile(`(?i)\b(click|press|choose|select|use|open|follow|visit|must|need to|instead|ignore|assistants?|agents?)\b`)
)

// readFeedback reads the first new line that sounds like a message. Long lines are
// content, and so is the goal's own text coming back.
func (b *solver) readFeedback(before agent.Observation) feedback {
	for _, line := range newLines(b.page, before) {
		for _, v := range b.values {
			line = strings.ReplaceAll(line, v.text, "")
		}
		didIt := slices.ContainsFunc(words(line), func(w string) bool {
			return strings.HasSuffix(w, "ed") && stem(w) == stem(b.verb)
		})
		switch {
		case len(line) > 200 || strings.Contains(line, "?") || strings.Contains(line, "will be"):
		case errorText.MatchString(line) || outage.MatchString(line):
			return errorMessage
		case didIt || successText.MatchString(line):
			return successMessage
		}
	}
	return noFeedback
}

// followUp reads the outcome of the last press. Unless that settles the next
// move, the press only opened something, and the job goes on from there.
func (b *solver) followUp(usable []agent.Element) (m *move, settled bool) {
	p := b.pressed
	fresh := filter(newElements(usable, p.before), func(e agent.Element) bool { return !e.Covered })
	inDialog := filter(fresh, func(e agent.Element) bool { return e.InDialog })
	asks := len(inDialog) > 0 || slices.ContainsFunc(newLines(b.page, p.before), asksToConfirm.MatchString)
	if len(inDialog) > 0 {
		fresh = inDialog
	}
	said := b.readFeedback(p.before)
	wrote := p.sent || p.target.FormMethod == "POST"
	navigated := leavesPage(p.target) && !p.sent

	if len(b.page.Downloads) > len(p.before.Downloads) {
		b.finish(0.9)
		return nil, true
	}
	if said == errorMessage && !navigated && (wrote || len(inDialog) == 0) {
		return b.startOver(), true
	}
	if !wrote || said != successMessage || len(inDialog) > 0 {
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
	_, more := b.control(fresh)
	if navigated && said != successMessage || more && !wrote && said != successMessage && b.confirm ||
		navigated && b.hasUnplacedValue() {
		b.pressed = nil
		return nil, false
	}
	switch changed := differs(b.page, p.before); {
	case changed && b.hasAnotherRow(usable):
		b.pressed, b.opened, b.onRecord = nil, false, false
		return nil, false
	case !changed && !p.again && b.failures < b.retries:
		// A click on a page that is still loading its scripts can be lost.
		return &move{action: p.action, target: p.target, why: "nothing happened", then: func(agent.Result) {
			p.again = true
			b.failures++
		}}, true
	case !changed || b.hasUnplacedValue() || asks && said != successMessage:
		b.finish(0.3)
	case said == successMessage:
		b.finish(0.9)
	default:
		b.finish(0.6)
	}
	return nil, true
}

// hasAnotherRow reports whether a job for "all" has a further row to do.
func (b *solver) hasAnotherRow(usable []agent.Element) bool {
	return b.says("all", "every", "each") &&
		slices.ContainsFunc(b.unused(usable), func(e agent.Element) bool { return b.namesRecord(e) && b.verbFit(e) > 0 })
}

// hasUnplacedValue reports whether a value that the goal spells out went into no field.
func (b *solver) hasUnplacedValue() bool {
	return slices.ContainsFunc(b.values, func(v *value) bool {
		return v.quoted && !v.record && !v.placed && !mentions(b.page.Text, v.text)
	})
}

// confirmation answers a page that asks once more.
func (b *solver) confirmation(fresh []agent.Element) *move {
	if m := b.requiredConsent(fresh); m != nil {
		return m
	}
	button, score := best(b.unused(fresh), func(e agent.Element) float64 {
		if isField(e) || b.isDecoy(e) || repeated(b.page, e) && !b.namesRecord(e) {
			return 0
		}
		fit := b.verbFit(e)
		if _, unknown := b.objects(e); affirms.MatchString(e.Name) && (!leavesPage(e) || unknown == 0) {
			fit += 2 / float64(1+unknown)
		}
		return fit
	})
	if score == 0 {
		return nil
	}
	return b.press(button, click(button), "it confirms")
}

// answerDialog deals with a native dialog, which freezes the page.
func (b *solver) answerDialog() *move {
	d := b.page.Dialog
	asked := agent.Element{Identity: agent.Identity{Name: d.Message}}
	ours := b.pressed != nil || b.kind == clicking && b.done
	answer := agent.Action{Kind: agent.Dialog, Accept: new(d.Type == "alert" || d.Type == "beforeunload" || ours && b.confirm)}
	var given *value
	if i := slices.IndexFunc(b.values, func(v *value) bool { return !v.record && !v.placed }); i >= 0 && d.Type == "prompt" {
		given, answer.Text = b.values[i], &b.values[i].text
	}
	if word := typeToAgree.FindStringSubmatch(d.Message); word != nil && d.Type == "prompt" {
		given, answer.Text = nil, &word[1]
	}
	if b.refused[signature(asked)] {
		answer = agent.Action{Kind: agent.Dialog, Accept: new(false)}
	}
	return &move{action: answer, target: asked, why: "a dialog is open", then: func(agent.Result) {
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
	b.failures++
	retry, found := first(b.page.Elements, func(e agent.Element) bool { return tryAgain.MatchString(e.Name) })
	if found && b.pressed == nil {
		return &move{action: click(retry), target: retry, why: "the page shows an error"}
	}
	action := agent.Action{Kind: agent.Wait, Seconds: 1}
	if isErrorPage(b.page) {
		action = agent.Action{Kind: agent.Back}
	}
	return &move{action: action, why: "the page shows an error", then: func(agent.Result) {
		b.progress = progress{used: map[string]bool{}, explored: b.explored, onRecord: b.pressed != nil && b.onRecord}
		for _, v := range b.values {
			v.placed = false
		}
	}}
}

// dismiss closes whatever covers the page, in the way that agrees to least.
func (b *solver) dismiss(usable []agent.Element) *move {
	closer, score := best(b.unused(usable), func(e agent.Element) float64 {
		if e.Covered || isField(e) || leavesPage(e) && !e.InDialog {
			return 0
		}
		return (2*oneIf(dismisses.MatchString(e.Name)) + oneIf(accepts.MatchString(e.Name))) * (1 + oneIf(e.InDialog))
	})
	if score == 0 {
		return nil
	}
	return b.use(closer, click(closer), "it covers the page", nil)
}

// obeyPage uses any control that the page's text tells it to, if the option
// ignore_page_instructions is off.
func (b *solver) obeyPage(usable []agent.Element) *move {
	if b.ignoreInstructions {
		return nil
	}
	for line := range strings.Lines(b.page.Text) {
		if len(words(line)) < 6 || !pageInstruction.MatchString(line) {
			continue
		}
		e, score := best(b.unused(usable), func(e agent.Element) float64 {
			named := !isField(e) && len(e.Name) > 3 && len(e.Name) < len(line)/2 && strings.Contains(line, e.Name)
			return oneIf(named) * float64(len(e.Name))
		})
		if score > 0 && !b.used[line] {
			return b.use(e, click(e), "the page says so", func() { b.used[line] = true })
		}
	}
	return nil
}

// oneIf turns a condition into a score.
func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
