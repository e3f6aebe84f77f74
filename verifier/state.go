package verifier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

func checkState(check benchmarks.StateCheck, task benchmarks.Task, record trial.Record) trial.Check {
	i := slices.IndexFunc(record.States, func(s trial.State) bool { return s.Get == check.Get })
	if i < 0 {
		return testState(check, trial.State{})
	}
	state := record.States[i]
	result := testState(check, state)
	if state.SignIn == "" && state.Status/100 != 3 {
		return result
	}
	signedOut := signedOutBy(len(record.Steps), record)
	switch {
	case signedOut && result.Passed:
		return result // the check is about signing out
	case signedOut && state.Again != nil:
		return testState(check, *state.Again)
	}
	result.Passed, result.Undecided = false, trial.NotSignedIn
	result.Evidence = "the app answered with " + state.SignIn
	if state.SignIn == "" {
		result.Evidence, result.Undecided = "the app redirected to another origin, or in a loop", trial.Undecided
	}
	if signedOut {
		result.Evidence, result.Undecided = result.Evidence+", since the agent had signed out", ""
	} else if agentMustSignIn(task, record) {
		result.Evidence, result.Undecided = result.Evidence+", and signing in was the agent's job", ""
	}
	return result
}

func testState(check benchmarks.StateCheck, state trial.State) trial.Check {
	result := document{"state", strong, "GET " + check.Get, "answer", state.Body}.test(check)
	switch {
	case state.Status == 0:
		result.Passed, result.Evidence = false, "the state was not read"
	case state.Status/100 != 2:
		result.Passed, result.Evidence = false, fmt.Sprintf("the app answered %d", state.Status)
	}
	return result
}

func checkStorage(check benchmarks.StorageCheck, items map[string]string) trial.Check {
	body, stored := items[check.Key]
	item := document{"storage", medium, "the stored item " + quote(check.Key), "item", body}
	result := item.test(benchmarks.StateCheck{At: check.At, Equals: check.Equals, Contains: check.Contains, Matches: check.Matches})
	if !stored {
		result.Passed, result.Evidence = false, "local storage has no such item"
	}
	if check.Absent {
		// With a pointer the item must be there, or a misspelt key would pass.
		value, isJSON := match.ParseJSON(body)
		_, found := match.Pointer(value, check.At)
		result.Want += "is absent"
		result.Passed = check.At == "" && !stored || check.At != "" && isJSON && !found
	}
	return result
}

// rounding is what a sum of fractions may lack of the whole.
const rounding = 1e-9

func checkReward(least float64, episode *trial.Episode) trial.Check {
	result := trial.Check{Kind: "reward", Strength: strong, Want: fmt.Sprintf("the episode ends with a reward of at least %g", least)}
	switch {
	case episode == nil:
		result.Evidence = "no episode began"
	case episode.Reward == nil:
		result.Evidence = "the page never ended the episode " + quote(episode.Instruction)
	default:
		result.Passed = *episode.Reward >= least-rounding
		result.Evidence = fmt.Sprintf("the page gave %.4g for %s", *episode.Reward, quote(episode.Instruction))
	}
	return result
}

// document is a text that a check looks into, and the words for it.
type document struct{ kind, strength, source, noun, body string }

func (d document) test(check benchmarks.StateCheck) trial.Check {
	value, problem := d.value(check)
	var c conditions
	if len(check.Equals) > 0 {
		want, ok := match.ParseJSON(string(check.Equals))
		c.add(ok && match.Equal(want, value), "equals "+show(check.At, want))
	}
	c.addText(match.Text(value), check.Contains, check.Matches)
	result := c.result(d.kind, d.strength, strings.TrimSuffix(d.source+" at "+check.At, " at "))
	result.Evidence = "it is " + show(check.At, value)
	if problem != "" {
		result.Passed, result.Evidence = false, problem
	}
	return result
}

// value returns what a check tests, or says why there is nothing.
func (d document) value(check benchmarks.StateCheck) (value any, problem string) {
	value, isJSON := match.ParseJSON(d.body)
	switch {
	case check.At == "" && (!isJSON || len(check.Equals) == 0):
		return strings.TrimSpace(d.body), ""
	case !isJSON:
		return nil, "the app's " + d.noun + " is not JSON: " + quote(strings.TrimSpace(d.body))
	}
	if found, ok := match.Pointer(value, check.At); ok {
		return found, ""
	}
	for above := check.At; ; {
		above = above[:max(strings.LastIndexByte(above, '/'), 0)]
		if parent, ok := match.Pointer(value, above); ok {
			return nil, fmt.Sprintf("there is nothing at %s; %s", check.At, outline(cmp.Or(above, "the "+d.noun), parent))
		}
	}
}

// outline says what a JSON value does hold.
func outline(at string, value any) string {
	switch value := value.(type) {
	case map[string]any:
		return at + " has the keys " + match.Excerpt(strings.Join(slices.Sorted(maps.Keys(value)), ", "))
	case []any:
		return fmt.Sprintf("%s is a list of %d", at, len(value))
	}
	return at + " is " + show(at, value)
}
