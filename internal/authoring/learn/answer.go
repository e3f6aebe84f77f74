package learn

import (
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

func wantsAnswer(task benchmarks.Task) bool {
	return slices.ContainsFunc(task.Checks(), func(c benchmarks.Check) bool { return c.Answer != nil })
}

// answerTest returns a test of whether a play saw what the answer rests on. The checks cannot
// tell, since a solution knows its answer. That is the lines in which the whole play read
// it, or, for an answer that was worked out, the last page that the play went to.
func (d *draft) answerTest(whole play) func([]agent.Observation) bool {
	if !wantsAnswer(d.task) || len(d.finish) == 0 || len(whole.steps) == 0 {
		return func([]agent.Observation) bool { return true }
	}
	type sight struct{ word, line string }
	var sights []sight
	for _, word := range decidingWords(whole) {
		if line := sourceLine(word, whole.pages, whole.trial.Task.Goal); line != "" {
			sights = append(sights, sight{word, line})
		}
	}
	last := whole.pages[0]
	for _, page := range whole.pages {
		if !looksSame(page, whole.pages[0]) {
			last = page
		}
	}
	return func(pages []agent.Observation) bool {
		if len(sights) == 0 {
			return slices.ContainsFunc(pages, func(page agent.Observation) bool {
				return match.WithoutOrigin(page.URL) == match.WithoutOrigin(last.URL) && isAlike(page.Text, last.Text)
			})
		}
		return !slices.ContainsFunc(sights, func(s sight) bool {
			shows := func(line string) bool { return hasPhrase(line, s.word) && isAlike(line, s.line) }
			return !slices.ContainsFunc(pages, func(page agent.Observation) bool { return slices.ContainsFunc(linesOf(page), shows) })
		})
	}
}

// decidingWords returns the words of the answer without which the checks fail. Short ones
// are left out, since a count or a "yes" is on many pages by chance.
func decidingWords(whole play) (words []string) {
	record := whole.trial.Record
	record.Steps = slices.Clone(record.Steps)
	finish := &record.Steps[len(record.Steps)-1].Action
	all := strings.Fields(finish.Answer)
	for i, word := range all {
		finish.Answer = strings.Join(slices.Delete(slices.Clone(all), i, i+1), " ")
		fails := slices.ContainsFunc(verifier.Checks(whole.trial.Task, record), func(c trial.Check) bool { return !c.Passed })
		if fails && len(strings.Join(match.Words(word), "")) > 2 && !hasPhrase("yes true false none", word) {
			words = append(words, word)
		}
	}
	return words
}

// sourceLine returns the line that an agent most likely read a word in: the last that came up
// during the play, or else the one on the first page that is most about the goal.
func sourceLine(word string, pages []agent.Observation, goal string) (found string) {
	atStart := linesOf(pages[0])
	for _, page := range slices.Backward(pages) {
		for _, line := range linesOf(page) {
			if hasPhrase(line, word) && !slices.Contains(atStart, line) {
				return line
			}
		}
	}
	for _, line := range atStart {
		if hasPhrase(line, word) && (found == "" || shared(goal, line) > shared(goal, found)) {
			found = line
		}
	}
	return found
}

// linesOf lists what a page shows: its text, its dialog and the values of its fields.
func linesOf(page agent.Observation) []string {
	lines := strings.Split(page.Text, "\n")
	if page.Dialog != nil {
		lines = append(lines, page.Dialog.Message)
	}
	for _, e := range page.Elements {
		lines = append(lines, e.Name+" "+e.Value)
	}
	return lines
}

// isAlike allows for a clock, or an id that each copy of the site makes up.
func isAlike(a, b string) bool {
	a, b = dateOrTime.ReplaceAllString(a, ""), dateOrTime.ReplaceAllString(b, "")
	return shared(a, b) == 1 && shared(b, a) == 1
}

// shared is the share of a's words that b has too, tokens aside.
func shared(a, b string) float64 {
	words, others := slices.DeleteFunc(match.Words(a), token.MatchString), match.Words(b)
	if len(words) == 0 {
		return 1
	}
	missing := len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) }))
	return 1 - float64(missing)/float64(len(words))
}
