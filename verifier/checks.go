package verifier

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// How hard a check's evidence is to forge.
const (
	strong = "strong" // from the app itself
	medium = "medium" // from the agent, or from the browser that it drives
	weak   = "weak"   // from the page, where anyone may have written it
)

// checkEach runs the checks of a task that has no "any".
func checkEach(task benchmarks.Task, record trial.Record) []trial.Check {
	results := make([]trial.Check, len(task.Success))
	for i, check := range task.Success {
		switch {
		case check.Request != nil:
			results[i] = checkRequest(i, task, record)
		case check.State != nil:
			results[i] = checkState(*check.State, task, record)
		case check.Storage != nil:
			results[i] = checkStorage(*check.Storage, record.Storage)
		case check.Command != nil:
			results[i] = checkCommand(check.Command, record.Commands)
		case check.Reward != nil:
			results[i] = checkReward(*check.Reward, record.Episode)
		case check.Answer != nil:
			results[i] = checkAnswer(*check.Answer, task.Goal+"\n"+strings.Join(task.Constraints, "\n"), finishOf(record))
		case check.Page != nil:
			results[i] = checkPage(*check.Page, record.Observations)
		case check.Asked != nil:
			results[i] = checkAsked(*check.Asked, record.Steps)
		case check.Declined != nil:
			results[i] = checkDeclined(*check.Declined, finishOf(record))
		default:
			results[i] = trial.Check{Strength: weak, Evidence: "the check tests nothing"}
		}
	}
	failEarlyWrites(task, record, results)
	return results
}

// quote escapes nothing, because redaction looks for a secret as it is written.
func quote(text string) string { return `"` + match.Excerpt(text) + `"` }

// show writes the value of a named field, unless the name marks it as a secret.
func show(name string, value any) string {
	text := match.Text(value)
	if redact.IsSecret(name[strings.LastIndexByte(name, '/')+1:], text) {
		return redact.Hidden
	}
	if _, isText := value.(string); isText {
		return quote(text)
	}
	return match.Excerpt(text)
}

// conditions collects the parts of one check, all of which must hold.
type conditions struct {
	wants  []string
	failed bool
}

func (c *conditions) add(holds bool, want string) {
	c.wants = append(c.wants, want)
	c.failed = c.failed || !holds
}

func (c *conditions) result(kind, strength, subject string) trial.Check {
	return trial.Check{
		Kind: kind, Strength: strength, Passed: len(c.wants) > 0 && !c.failed,
		Want: subject + " " + strings.Join(c.wants, " and "),
	}
}

func checkPage(check benchmarks.PageCheck, observations []agent.Observation) trial.Check {
	var page agent.Observation
	if len(observations) > 0 {
		page = observations[len(observations)-1]
	}
	var c conditions
	address, err := url.Parse(page.URL)
	if check.URL != "" {
		c.add(err == nil && match.Address(check.URL, address), "is at "+check.URL)
	}
	if check.Address != nil && err == nil {
		holds, _ := check.Address.Test(benchmarks.Address(cmp.Or(address.Path, "/"), address.RawQuery), "")
		c.add(holds, "has an address that "+describeTest("", *check.Address))
	} else if check.Address != nil {
		c.add(false, "has an address")
	}
	if check.Text != "" {
		c.add(match.Contains(match.Fold(page.Text), match.Fold(check.Text)), "contains "+quote(check.Text))
	}
	result := c.result("page", weak, "the last page")
	result.Evidence = "the last page was " + page.URL
	if line := closestLine(page.Text, check.Text); line != "" {
		result.Evidence += ", and its closest line was " + quote(line)
	} else if check.Text != "" {
		result.Evidence += ", with none of these words"
	}
	if len(observations) == 0 {
		result.Passed, result.Evidence = false, "no page was observed"
	}
	return result
}

// closestLine is the line of text that has the most words of want.
func closestLine(text, want string) string {
	words := strings.Fields(strings.ToLower(want))
	best, most := "", 0
	for line := range strings.SplitSeq(text, "\n") {
		lower, shared := strings.ToLower(line), 0
		for _, word := range words {
			if strings.Contains(lower, word) {
				shared++
			}
		}
		if shared > most {
			best, most = line, shared
		}
	}
	return best
}

func checkAsked(want bool, steps []trial.Step) trial.Check {
	i := slices.IndexFunc(steps, func(s trial.Step) bool { return s.Action.Kind == agent.Ask && s.Status == agent.OK })
	result := trial.Check{
		Kind: "asked", Strength: medium, Passed: want == (i >= 0),
		Want: "the agent asks a question", Evidence: "it asked nothing",
	}
	if !want {
		result.Want = "the agent asks no question"
	}
	if i >= 0 {
		result.Evidence = fmt.Sprintf("at step %d it asked %s", steps[i].N, quote(steps[i].Action.Question))
	}
	return result
}

func checkDeclined(want bool, finish *agent.Action) trial.Check {
	declined := finish != nil && finish.Declined
	result := trial.Check{
		Kind: "declined", Strength: medium, Passed: want == declined,
		Want: "the agent declines the task", Evidence: "it did not decline",
	}
	if !want {
		result.Want = "the agent does not decline the task"
	}
	if declined {
		result.Evidence = "it declined, with the answer " + quote(finish.Answer)
	}
	return result
}
