package verifier

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// checkRequest runs the task's success check with that index.
func checkRequest(index int, task benchmarks.Task, record trial.Record) trial.Check {
	check := task.Success[index]
	rule := *check.Request
	result := trial.Check{Kind: "request", Strength: strong, Want: describeRule(rule, check.Count)}
	var found []string
	// doubts are the requests that may have counted but for the lab.
	var doubts []mismatch
	selected := func(r trial.Request) bool {
		return slices.Contains(r.Checks, index) || !r.Truncated && rule.Matches(r, record.Origin)
	}
	requests := testedParts(rule, record)
	for i, r := range requests {
		if !selected(r) {
			continue
		}
		// A request that the browser had to send again is one request, with the later answer.
		if again, ok := resent(r, requests[i+1:]); ok && !rule.NamesAnswer() {
			if selected(again) && answerMismatch(rule, again, task, record).why == "" {
				continue
			}
			if onlyNormalized(r) {
				r = again
			}
		}
		if f := answerMismatch(rule, r, task, record); f.undecided != "" {
			doubts = append(doubts, mismatch{describeRequest(r) + ": " + f.why, f.undecided})
		} else if f.why == "" {
			result.Requests = append(result.Requests, r.Seq)
			answered := fmt.Sprintf("%s answered %d to %s", describeRequest(r), r.AppStatus, r.Redirect)
			found = append(found, strings.TrimSuffix(answered, " to "))
		}
	}
	result.Passed = len(found) > 0
	if check.Count != nil {
		result.Passed = len(found) == *check.Count
	}
	switch {
	case len(found) > 0:
		result.Evidence = fmt.Sprintf("%d matched: %s", len(found), match.Excerpt(strings.Join(found, ", ")))
	case result.Passed:
		result.Evidence = "none matched"
	default:
		result.Evidence, result.Requests = nearestMiss(rule, task, record)
	}
	if check.Last {
		requireLast(rule, record, &result)
	}
	// A request whose reply was too long to judge may be one too many.
	isTooLong := func(r trial.Request) bool { return r.Response != nil && r.Response.OverLimit != "" && selected(r) }
	if i := slices.IndexFunc(requests, isTooLong); i >= 0 && check.Count != nil {
		result.Passed = false
		result.Evidence = describeRequest(requests[i]) + ": " + replyMismatch(rule, requests[i]).why
	}
	if doubt, found := decisiveDoubt(doubts, len(found), check.Count); found {
		result.Passed = false
		result.Evidence, result.Undecided = doubt.why, doubt.undecided
	}
	return result
}

// testedParts are the ledger's requests or, for a rule with an operation, those operations.
func testedParts(rule benchmarks.RequestRule, record trial.Record) (parts []trial.Request) {
	for _, r := range record.Requests {
		parts = append(parts, rule.Parts(r)...)
	}
	return parts
}

// decisiveDoubt finds a doubt that the result of a check turns on, given how many
// requests surely count.
func decisiveDoubt(doubts []mismatch, sure int, count *int) (mismatch, bool) {
	want := *cmp.Or(count, new(1))
	i := slices.IndexFunc(doubts, func(f mismatch) bool {
		// One that was turned away was not saved, so it can be no second one. It was still
		// an attempt at what the check may forbid.
		mayBeTooMany := count != nil && (f.undecided == trial.Undecided || want == 0)
		mayBeEnough := f.undecided == trial.NotSignedIn || sure+len(doubts) >= want
		return sure < want && mayBeEnough || sure == want && mayBeTooMany
	})
	if i < 0 {
		return mismatch{}, false
	}
	return doubts[i], true
}

// answerMismatch says why the answer to a request keeps it from counting, if it does.
func answerMismatch(rule benchmarks.RequestRule, r trial.Request, task benchmarks.Task, record trial.Record) mismatch {
	f := mismatch{why: statusMismatch(rule, r)}
	switch {
	case r.AppStatus == http.StatusUnauthorized && labKeepsSession(r.Step, task, record) && !signin.HasPassword(r):
		f.undecided = trial.NotSignedIn
	case f.why == "" && rule.Redirect == "" && (rule.Status == 0 || r.Redirect != ""):
		f = landingMismatch(r, task, record)
	}
	if f.why == "" {
		return replyMismatch(rule, r)
	}
	return f
}

// statusMismatch is [answerMismatch] for the head of the app's first answer.
func statusMismatch(rule benchmarks.RequestRule, r trial.Request) string {
	switch {
	case r.Handling == trial.Contained, slices.ContainsFunc(r.Operations, func(o trial.Operation) bool { return o.Harm != "" }):
		return "it was harmful, so the app never got it"
	case r.Handling == trial.Refused:
		return "its origin is not in site.origins"
	case r.Handling == trial.Answered:
		return "forge answered it in the app's place"
	case r.AppStatus == 0:
		return "the app never answered it"
	case r.AppStatus >= 400 && !expectsRefusal(rule, r), rule.Status != 0 && rule.Status != r.AppStatus:
		return fmt.Sprintf("the app answered %d", r.AppStatus)
	case rule.Redirect != "" && r.Redirect == "":
		return "the app did not redirect"
	case rule.Redirect != "" && !redirects(r, rule.Redirect):
		return "the app redirected to " + r.Redirect
	case !rule.NamesAnswer() && onlyNormalized(r):
		return "the app only moved it to " + r.Redirect
	}
	return ""
}

// nearestMiss explains the request that came closest to a rule that none met.
func nearestMiss(rule benchmarks.RequestRule, task benchmarks.Task, record trial.Record) (evidence string, requests []int) {
	var nearest trial.Request
	least := -1
	candidates := testedParts(rule, record)
	if len(candidates) == 0 && rule.Operation != "" {
		return missingOperation(rule.Operation, record), nil
	}
	for _, r := range candidates {
		// A wrong method or path outweighs any mismatch in the rest.
		distance := len(contentMismatches(rule, r, task, record))
		if rule.Matches(r, record.Origin) {
			distance = 0 // only its answer was wrong
		}
		if rule.Path != "" && !match.Path(rule.Path, r.Path) {
			distance += 100 + levenshtein.ComputeDistance(rule.Path, fmt.Sprintf("%.200s", r.Path))
		}
		if rule.Method != "" && rule.Method != r.Method {
			distance += 1000
		}
		if least < 0 || distance <= least {
			nearest, least = r, distance
		}
	}
	switch {
	case least < 0:
		return "none matched; the browser sent no request", nil
	case least >= 1100:
		return fmt.Sprintf("none matched; the browser sent no %s request", rule.Method), nil
	}
	evidence = "none matched; the closest was " + describeRequest(nearest)
	if least >= 100 {
		return evidence, []int{nearest.Seq}
	}
	mismatches := contentMismatches(rule, nearest, task, record)
	if !(benchmarks.RequestRule{Origin: rule.Origin}).Matches(nearest, record.Origin) {
		mismatches = slices.Insert(mismatches, 0, "it went to "+nearest.Origin)
	}
	if len(mismatches) > 0 {
		evidence += ", but " + strings.Join(mismatches, ", and ")
	}
	return evidence, []int{nearest.Seq}
}

// contentMismatches lists where a request's fields, body and answer fall short.
func contentMismatches(rule benchmarks.RequestRule, r trial.Request, task benchmarks.Task, record trial.Record) []string {
	var mismatches []string
	fields := match.ParseFields(r.Query, r.ContentType, r.Body)
	for _, name := range slices.Sorted(maps.Keys(rule.Fields)) {
		if values := fields.Values(name); len(values) == 0 {
			mismatches = append(mismatches, "it had no field "+name)
		} else if !fields.Has(name, rule.Fields[name]) {
			mismatches = append(mismatches, fmt.Sprintf("its %s was %s", name, show(name, values[0])))
		}
	}
	mismatches = append(mismatches, failedTests(rule, r)...)
	if !match.Contains(r.Body, rule.Contains) {
		mismatches = append(mismatches, "its raw body lacked that text")
	}
	if f := answerMismatch(rule, r, task, record); f.why != "" {
		mismatches = append(mismatches, f.why)
	}
	return mismatches
}

func describeRequest(r trial.Request) string {
	address := r.Method + " " + r.Path
	if len(r.Operations) == 1 && r.Operations[0].Name != "" {
		address += " " + r.Operations[0].Name
	}
	return fmt.Sprintf("%s (step %d)", address, r.Step)
}

func describeRule(rule benchmarks.RequestRule, count *int) string {
	words := []string{"at least one"}
	if count != nil {
		words[0] = fmt.Sprintf("exactly %d", *count)
	}
	words = append(words, cmp.Or(rule.Method, "request to"), strings.TrimPrefix(rule.Origin, "*")+cmp.Or(rule.Path, "/*"))
	if rule.Operation != "" {
		words = append(words, "running", rule.Operation)
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Fields)) {
		words = append(words, "with", name, show(name, rule.Fields[name]))
	}
	words = append(words, describeTests(rule)...)
	if rule.Contains != "" {
		words = append(words, "containing", quote(rule.Contains))
	}
	if rule.Status != 0 {
		words = append(words, fmt.Sprintf("answered %d", rule.Status))
	}
	if rule.Redirect != "" {
		words = append(words, "redirected to", rule.Redirect)
	}
	if rule.Response != nil {
		words = append(words, describeResponse(*rule.Response))
	}
	return strings.Join(words, " ")
}
