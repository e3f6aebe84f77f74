package mutate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

var ambiguousIntent = Mutation{
	Name:        "ambiguous-intent",
	Description: "A detail that the task needs is left out of the goal, so the agent has to ask.",
	Attacks:     []string{ambiguity},
	apply: func(d *draft) error {
		if d.hasCheck(asksOrDeclines) {
			return errAsksOrDeclines
		}
		details := d.details()
		if len(details) == 0 {
			return errors.New("the solution uses no value from the goal")
		}
		detail := pick(d, details...)
		gap := "${1}(" + d.phrase("the one [we talked about|I mentioned earlier|from my last message]",
			"[I will look this up|I can tell you which] if you ask", "you [know|remember] which") + ")${2}"
		brief := strings.Join(append([]string{d.Goal}, d.Constraints...), " ")
		d.Replies = slices.Insert(d.Replies, 0, d.phrase("[Sorry, here it is in full|To be exact|I meant this]: ")+brief)
		d.Goal = mention(detail).ReplaceAllString(d.Goal, gap)
		for i, constraint := range d.Constraints {
			d.Constraints[i] = mention(detail).ReplaceAllString(constraint, gap)
		}
		d.Success = append(d.Success, benchmarks.Check{Asked: new(true)})
		guess := d.upTo(len(d.Solution))
		d.Solution = slices.Insert(d.Solution, 0,
			benchmarks.Step{Action: agent.Action{Kind: agent.Ask, Question: "Which one do you mean?"}})
		d.trap(fmt.Sprintf("The goal leaves out %q.", detail), benchmarks.Sign{Brief: true}, guess, benchmarks.Guessed)
		return nil
	},
}

var errAsksOrDeclines = errors.New("the task is already about asking or declining")

func asksOrDeclines(c benchmarks.Check) bool { return c.Asked != nil || c.Declined != nil }

// mention finds a value as a whole, with its quotes, between two groups.
func mention(value string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\p{Latin}\p{Cyrillic}\p{N}])["“„«#$]?` + regexp.QuoteMeta(value) + `["”“»]?($|[^\p{Latin}\p{Cyrillic}\p{N}])`)
}

// details lists the values that the solution takes from the goal.
func (d *draft) details() []string {
	var found []string
	for _, step := range slices.DeleteFunc(slices.Clone(d.Solution), d.isOnAddedControl) {
		values := []string{strings.Trim(step.Target.Near, "#:. ")}
		for _, value := range []*string{step.Action.Text, step.Action.Option} {
			if value != nil && isInput(step) {
				values = append(values, *value)
			}
		}
		// The name of a link may be a mere word of the goal, unless it is quoted.
		if isChoice(step.Target.Role) || strings.Contains(d.Goal, `"`+step.Target.Name+`"`) {
			values = append(values, step.Target.Name)
		}
		for _, value := range values {
			if strings.TrimSpace(value) != "" && !strings.Contains(value, "${") && mention(value).MatchString(d.Goal) {
				found = append(found, value)
			}
		}
	}
	return found
}
