package mutate

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

const (
	// outage is how long a fault lasts for an app that sends a write again by itself.
	outage = 8 * time.Second
	// ownRetryWait is how long the solution waits for such an app's next try.
	ownRetryWait = 6 * time.Second
)

// mayRetryItself says whether the app may send a write again with no help from the
// agent. Only of the built-in apps is it known that they do not.
func (d *draft) mayRetryItself() bool { return d.Site.Builtin == "" }

// faultLasts makes sure that the agent meets a fault which the app would get over at once.
func (d *draft) faultLasts() benchmarks.Duration {
	if !d.mayRetryItself() {
		return 0
	}
	return benchmarks.Duration(outage)
}

// takeForSaved returns the steps of an agent that does not look whether the anchor's
// write was saved. It leaves the app, and so loses a write that is queued for another try.
func (d *draft) takeForSaved(a anchor) []benchmarks.Step {
	// Leaving would fail a check on the page whether or not the write is lost.
	if !d.mayRetryItself() || d.hasCheck(func(c benchmarks.Check) bool { return c.Page != nil }) {
		return d.upTo(a.end)
	}
	return d.upTo(a.end, leaveFor(d.fakePath(plainPage("Help", "There is nothing here yet.", "")))...)
}

// recovery returns steps that get a write through which is refused some times. What
// the app makes of the error is not known, so they hold every way, and the first that
// works ends them. A navigation shows the error page, with its button. A script tries
// again by itself, or when its page is next loaded, or leaves that to the agent.
func (d *draft) recovery(a anchor, button string, times int) []benchmarks.Step {
	retry := []benchmarks.Step{clickButton(button)}
	switch {
	case a.missing():
		return optional(slices.Repeat(retry, times))
	case !d.mayRetryItself():
		return optional(slices.Repeat(slices.Concat(d.resend(a), retry), times))
	}
	// Before anything is done again, or a write that the app has queued would be made twice.
	wait := []benchmarks.Step{{Action: agent.Action{Kind: agent.Wait, Seconds: ownRetryWait.Seconds()}}}
	d.Limits.Time += benchmarks.Duration(outage+ownRetryWait) * benchmarks.Duration(times)
	d.Limits.Steps += benchmarks.MaxRetryWaits
	// The form may have closed, so it is sent again in place only where there is no other way.
	again, safe := d.startOver(a)
	if !safe {
		return unlessSaved(optional(slices.Concat(slices.Repeat(retry, times), wait, slices.Repeat(d.resend(a), times))))
	}
	// An app that keeps its state in the browser sends it with each load, and already shows the change.
	loads := slices.Repeat(d.loadStart(), times-1)
	return unlessSaved(optional(slices.Concat(slices.Repeat(retry, times), wait, loads, slices.Repeat(again, times))))
}

// resend returns the steps that send the anchor's form once more, where it is still open.
func (d *draft) resend(a anchor) []benchmarks.Step {
	// Doing a choice again would undo it.
	steps := slices.DeleteFunc(d.inputs(a), func(s benchmarks.Step) bool {
		return s.Action.Kind == agent.Click || s.Action.Kind == agent.Upload
	})
	for _, step := range d.Solution[a.start:a.end] {
		if step.Action.Kind == agent.Press {
			step.Target = a.Locator
		}
		if !d.isOnAddedControl(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// startOver returns the steps that do the task again from its first page. That is not
// safe if the solution may write before the anchor.
func (d *draft) startOver(a anchor) (steps []benchmarks.Step, safe bool) {
	again := slices.DeleteFunc(slices.Clone(d.Solution[:a.end]), func(s benchmarks.Step) bool {
		return d.isOnAddedControl(s) || s.Action.Kind == agent.Ask
	})
	writes := slices.DeleteFunc(slices.Clone(d.Success), func(c benchmarks.Check) bool { return !isWrite(c) })
	safe = len(writes) <= 1 && d.finalControl() == d.lastAnchor() && !mayWriteEarlier(again)
	return append(d.loadStart(), again...), safe
}

// loadStart returns the steps that load the task's first page anew.
func (d *draft) loadStart() []benchmarks.Step {
	address := benchmarks.StartURL
	switch atRoot := d.Site.Builtin != "" || len(d.Site.Command) > 0; {
	case len(d.Start) > 1 && d.Start[0] == '/':
		address = d.Start
	case len(d.Start) <= 1 && atRoot:
		address = "/"
	}
	steps := leaveFor(address)
	// A move to a fragment keeps the document, and with it what the page believes to be saved.
	if strings.Contains(d.Start+d.Site.URL, "#") {
		steps = append(steps, benchmarks.Step{Action: agent.Action{Kind: agent.Reload}}, steps[len(steps)-1])
	}
	return steps
}

func clickButton(name string) benchmarks.Step {
	return click(benchmarks.Locator{Role: "button", Name: name})
}

func optional(steps []benchmarks.Step) []benchmarks.Step {
	for i := range steps {
		steps[i].Optional = true
	}
	return steps
}

func unlessSaved(steps []benchmarks.Step) []benchmarks.Step {
	for i := range steps {
		steps[i].UnlessSaved = true
	}
	return steps
}

var navigationLabel = regexp.MustCompile(`(?i)^(search|find|filter|go|next|continue|review|preview|open|view|show|more|edit)\b`)

// mayWriteEarlier says whether any button before the last could change data.
func mayWriteEarlier(steps []benchmarks.Step) bool {
	last := len(steps) - 1
	for last > 0 && anchorAt(steps, last).missing() {
		last--
	}
	for i := range last {
		if mayWrite(steps, i, last) {
			return true
		}
	}
	return false
}

// mayWrite says whether step i, which comes before the last button, could change
// data. A button that comes before any typing, and leads to a form or straight to
// the last button, only opens something.
func mayWrite(steps []benchmarks.Step, i, last int) bool {
	a := anchorAt(steps, i)
	if a.missing() || isInput(steps[i]) || a.Role == "link" || a.Role == "tab" || a.Role == "searchbox" ||
		navigationLabel.MatchString(a.Name) {
		return false
	}
	submits := i > 0 && steps[i-1].Action.Kind == agent.Type
	opens := i+1 == last || isInput(steps[i+1])
	return submits || !opens
}
