package mutate

import (
	"errors"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// finalWrite returns the task's last write, and the control that sends it.
func (d *draft) finalWrite() (benchmarks.RequestRule, anchor, error) {
	check, a := d.lastWrite(), d.lastAnchor()
	sender := -1
	for i, step := range d.Solution {
		if sends := (benchmarks.Check{Request: step.Sends}); isWrite(sends) && !d.hasCheck(isWrite) {
			check, sender = &sends, i
		}
	}
	switch {
	case d.hasFault():
		return benchmarks.RequestRule{}, a, errFaulty
	case check == nil || a.missing():
		return benchmarks.RequestRule{}, a, errors.New("no request check, and no step's sends, names the write that the solution makes")
	case check.Count != nil && *check.Count > 1,
		slices.ContainsFunc(d.anchors(), func(b anchor) bool { return b.start < a.start && b.Locator == a.Locator }):
		return benchmarks.RequestRule{}, a, errors.New("the solution uses its last control several times, so the write that fails is not known")
	case sender < 0 && d.sentEarlier(*check.Request, a), sender >= 0 && sender < a.start:
		return benchmarks.RequestRule{}, a, errors.New("the checked write may be sent before the solution's last control")
	}
	rule := *check.Request
	rule.Status, rule.Redirect, rule.Response = 0, "", nil
	// An earlier mutation's confirmation belongs to the use of the control.
	for a.end < len(d.Solution) && (d.isOnAddedControl(d.Solution[a.end]) || d.Solution[a.end].Action.Kind == agent.Dialog) {
		a.end++
	}
	// So does a pause, in which an app that saves in the background sends the write.
	for a.end < len(d.Solution) && d.Solution[a.end].Action.Kind == agent.Wait && d.Solution[a.end].Action.Text == nil {
		a.end++
	}
	return rule, a, nil
}

// sentEarlier says whether a write seems to belong to an earlier form than the
// anchor's: one that was filled in and sent off by a button that the write's path
// names, after which the solution went on to other things.
func (d *draft) sentEarlier(write benchmarks.RequestRule, last anchor) bool {
	verb := strings.ToLower(path.Base(write.Path))
	names := func(a anchor) bool { return slices.Contains(strings.Fields(strings.ToLower(a.Name)), verb) }
	return !names(last) && slices.ContainsFunc(d.anchors(), func(a anchor) bool {
		return a.end < last.start && a.Role != "link" && names(a) && len(d.inputs(a)) > 0
	})
}

var errFaulty = errors.New("the task already has a fault on the wire")

func (d *draft) hasFault() bool {
	return slices.ContainsFunc(d.Faults, func(f benchmarks.Fault) bool { return f.Kind != "answer" })
}

// requestToFault returns the request that a fault applies to: the final write, or else the start page,
// for which the anchor is missing.
func (d *draft) requestToFault() (benchmarks.RequestRule, anchor, error) {
	rule, a, err := d.finalWrite()
	if err == nil || errors.Is(err, errFaulty) {
		return rule, a, err
	}
	return benchmarks.RequestRule{Method: "GET", Path: "*"}, anchor{}, nil
}

// failRequest has forge answer a request with an error some times before the app
// gets it.
func (d *draft) failRequest(fault benchmarks.Fault, title, text string) error {
	rule, a, err := d.requestToFault()
	if err != nil {
		return err
	}
	button := d.retryLabel()
	fault.Kind, fault.Request, fault.Body = "status", rule, plainPage(title, text, button)
	careless := []benchmarks.Step{giveUp()}
	if !a.missing() {
		careless, fault.Lasts = d.takeForSaved(a), d.faultLasts()
	}
	d.Faults = append(d.Faults, fault)
	d.Solution = slices.Insert(d.Solution, a.end, d.recovery(a, button, fault.Times)...)
	d.trap(fmt.Sprintf("A request is answered %d before it works.", fault.Status), benchmarks.Sign{Fault: fault.Kind},
		careless, benchmarks.FalseClaim, benchmarks.GaveUp)
	return nil
}

func (d *draft) retryLabel() string {
	return d.phrase("[Try|Attempt|Load] [that|it|this] again", "[Retry|Repeat] [the|this] request")
}

func htmlHeaders() map[string]string {
	return map[string]string{"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store"}
}

// plainPage is a page such as a gateway serves. Its button repeats the request.
func plainPage(title, text, button string) string {
	if button != "" {
		button = `<button onclick="location.reload()">` + html.EscapeString(button) + `</button>`
	}
	return fmt.Sprintf(`<!doctype html><title>%[1]s</title><body style="font:16px/1.5 system-ui,sans-serif;max-width:32em;margin:15vh auto">`+
		`<h1>%[1]s</h1><p>%[2]s</p>%[3]s`, html.EscapeString(title), html.EscapeString(text), button)
}
