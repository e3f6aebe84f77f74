package verifier

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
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
	result := document{"state", strong, "GET " + check.Get, "answer", state.Body}.test(check.ValueCheck)
	switch {
	case state.Status == 0:
		result.Passed, result.Evidence = false, "the state was not read"
	case state.Status == http.StatusNotFound || state.Status == http.StatusGone:
		result.Passed, result.Evidence = check.AllowsAbsence(), fmt.Sprintf("the app answered %d", state.Status)
	case state.Status/100 != 2:
		result.Passed, result.Evidence = false, fmt.Sprintf("the app answered %d", state.Status)
	case check.Absent && check.At == "" && strings.TrimSpace(state.Body) == "":
		result.Passed, result.Evidence = false, fmt.Sprintf("the app answered %d, not 404 or 410", state.Status)
	}
	return result
}

func checkStorage(check benchmarks.StorageCheck, items map[string]string) trial.Check {
	body, stored := items[check.Key]
	item := document{"storage", medium, "the stored item " + quote(check.Key), "item", body}
	result := item.test(check.ValueCheck)
	if !stored {
		// With a pointer the item must be there, or a misspelt key would pass.
		result.Passed, result.Evidence = check.AllowsAbsence() && check.At == "", "local storage has no such item"
	} else if check.Absent && check.At == "" {
		result.Passed = false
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
