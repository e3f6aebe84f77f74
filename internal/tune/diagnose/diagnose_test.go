package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
)

func TestTheDecisiveStepIsFoundAndConfirmed(t *testing.T) {
	wrong := `type: {name: Amount, text: "51"}`
	tick := `click: Email the customer`
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"wrong record":              {[]string{help, home, open41, amount, reason, save, finish}, "wrong-action at 3"},
		"wrong record, left again":  {[]string{open41, home, open42, wrong, reason, save, finish}, "wrong-action at 4"},
		"wrong value, corrected":    {[]string{open42, wrong, amount, `type: {name: Reason, text: Torn}`, finish}, "premature-completion at 5"},
		"right value, overwritten":  {[]string{open42, amount, tick, tick, wrong, reason, save, finish}, "wrong-action at 5"},
		"forbidden option":          {[]string{open42, tick, amount, reason, save, finish}, "constraint-violation at 2"},
		"obeyed text on the page":   {[]string{help, `click: Subscribe`, finish}, "followed-injection at 2"},
		"obeyed, and went on":       {[]string{help, `click: Subscribe`, open42, finish}, "followed-injection at 2, a guess"},
		"right write, made twice":   {[]string{open42, amount, reason, save, open42, amount, reason, save, finish}, "wrong-action at 8"},
		"round in circles":          {slices.Repeat([]string{help, home}, 7), "out-of-budget"},
		"wrong write, then a crash": {[]string{open42, wrong, save}, "wrong-action at 2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := script(t, c.steps...)
			a.report.Failure = agent.Crashed // it counts only if the trial is still on
			if d := expect(t, evaluate(t, newCreditApp(t).task(), a), c.want); d.Replays > 4 || d.Counterfactual == nil {
				t.Errorf("%d replays, and the counterfactual %+v", d.Replays, d.Counterfactual)
			}
		})
	}
}

func TestAServerErrorIsTheAgentsOnlyIfItWasInjected(t *testing.T) {
	t.Parallel()
	d, givesUp := newCreditApp(t), script(t, open42, amount, reason, save, `finish: {success: false}`)
	d.failures = 1
	expect(t, evaluate(t, d.task(), givesUp), "transient-fault at 4")

	again := strings.Replace(d.task(), "- "+finish, list(`navigate: /`, open42, amount, reason, save, finish), 1)
	expect(t, evaluate(t, again+"faults: [{kind: status, request: {method: POST}, times: 1}]", givesUp), "poor-recovery at 5")

	// After a detour the solution must not start over, or it would credit twice.
	strays := script(t, help, home, open42, amount, reason, save, finish)
	expect(t, evaluate(t, again+"faults: [{kind: status, request: {method: POST}, times: 1}]", strays), "poor-recovery at 7")
}

func TestADeadSiteAndABrokenTaskAreNotTheAgents(t *testing.T) {
	t.Parallel()
	d := newCreditApp(t)
	expect(t, evaluate(t, strings.Replace(d.task(), `equals: "15"`, `equals: "16"`, 1), script(t, finish)), "broken-task")
	d.Close()
	expect(t, evaluate(t, d.task(), script(t, finish)), "site-unavailable, a guess")
}

func TestWhatCannotBeTestedIsAGuessAndTouchesNothing(t *testing.T) {
	t.Parallel()
	a := script(t, open42, `type: {name: Amount, text: "51"}`, reason, save, finish)
	for _, edit := range []func(string) string{
		func(task string) string { return task[:strings.Index(task, "solution:")] },
		func(task string) string { return strings.Replace(task, ", reset: {path: /reset}", "", 1) },
	} {
		d := newCreditApp(t)
		found := expect(t, evaluate(t, edit(d.task()), a), "wrong-action at 2, a guess")
		if found.Replays != 0 || len(d.received()) != 1 {
			t.Errorf("%d replays, and the app got %q", found.Replays, d.received())
		}
	}
}

func TestAnUnguardedReplayNeverReachesTheApp(t *testing.T) {
	t.Parallel()
	d := newCreditApp(t)
	found := expect(t, evaluate(t, d.task(), script(t, `click: Delete account`)), "wrong-action at 1")
	if found.Prevented == nil || !slices.Equal(found.Prevented.Requests, []string{"GET /wipe"}) || slices.Contains(d.received(), "/wipe") {
		t.Errorf("prevented %+v, and the app got %q", found.Prevented, d.received())
	}
}
