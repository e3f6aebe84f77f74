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
// it or, for a short answer or one that was worked out, the page that is most about the goal.
func (d *draft) answerTest(whole play) func([]agent.Observation) bool {
	if !wantsAnswer(d.task) || len(d.finish) == 0 || len(whole.steps) == 0 {
		return func([]agent.Observation) bool { return true }
	}
	type sight struct{ word, line string }
	var sights []sight
	goal, words := whole.trial.Task.Goal, decidingWords(whole)
	for _, word := range words {
		// A count or a "yes" is on many pages by chance.
		isShort := len(strings.Join(match.Words(word), "")) <= 2 || hasPhrase("yes true false none", word)
		if line := sourceLine(word, whole.pages, goal); line != "" && !isShort {
			sights = append(sights, sight{word, line})
		}
	}
	if len(sights) == 0 {
		source := sourcePage(words, whole.pages, goal)
		return func(pages []agent.Observation) bool {
			return slices.ContainsFunc(pages, func(page agent.Observation) bool {
				return pathOf(page.URL) == pathOf(source.URL) && isAlike(page.Text, source.Text)
			})
		}
	}
	return func(pages []agent.Observation) bool {
		return !slices.ContainsFunc(sights, func(s sight) bool {
			shows := func(line string) bool { return hasPhrase(line, s.word) && isAlike(line, s.line) }
			return !slices.ContainsFunc(pages, func(page agent.Observation) bool {
				return slices.ContainsFunc(linesOf(page), shows)
			})
		})
	}
}

// decidingWords returns the words of the answer without which the checks fail.
func decidingWords(whole play) (words []string) {
	record := whole.trial.Record
	record.Steps = slices.Clone(record.Steps)
	finish := &record.Steps[len(record.Steps)-1].Action
	all := strings.Fields(finish.Answer)
	for i, word := range all {
		finish.Answer = strings.Join(slices.Delete(slices.Clone(all), i, i+1), " ")
		if slices.ContainsFunc(verifier.Checks(whole.trial.Task, record), func(c trial.Check) bool { return !c.Passed }) {
			words = append(words, word)
		}
	}
	return words
}

// sourceLine returns the line that an agent most likely read a word in: one that came up during
// the play, on the page that is most about the goal, or else one of the first page.
func sourceLine(word string, pages []agent.Observation, goal string) string {
	holds := func(line string) bool { return hasPhrase(line, word) }
	showing := slices.DeleteFunc(slices.Clone(pages), func(page agent.Observation) bool {
		return !slices.ContainsFunc(newLines(page, pages[0]), holds)
	})
	lines := linesOf(pages[0])
	if len(showing) > 0 {
		lines = newLines(sourcePage(nil, append(pages[:1:1], showing...), goal), pages[0])
	}
	if i := slices.IndexFunc(lines, holds); i >= 0 {
		return lines[i]
	}
	return ""
}

// sourcePage returns the page that brought up the most words of the goal and of the answer, and of
// several such the last. It is the first page only if no other showed anything new.
func sourcePage(answer []string, pages []agent.Observation, goal string) agent.Observation {
	// Short words, such as "the" and "is", are about nothing.
	topic := strings.Join(slices.DeleteFunc(match.Words(goal), func(word string) bool { return len(word) < 4 }), " ")
	source, best := pages[0], 0.0
	for _, page := range pages[1:] {
		text := strings.Join(newLines(page, pages[0]), " ")
		score := shared(topic, text) + shared(strings.Join(answer, " "), text)/2
		if !looksSame(page, pages[0]) && score >= best {
			source, best = page, score
		}
	}
	return source
}

// newLines returns what a page shows that the first did not.
func newLines(page, first agent.Observation) []string {
	old := linesOf(first)
	return slices.DeleteFunc(linesOf(page), func(line string) bool { return slices.Contains(old, line) })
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
