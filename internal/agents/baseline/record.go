package baseline

import (
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// similarity says how much of the job a row's text repeats: its values count most.
func (b *solver) similarity(text string) float64 {
	score := 0.25 * float64(shared(terms(text), b.terms))
	for _, v := range b.values {
		if v.record && mentions(text, v.text) {
			score++
		}
	}
	return score
}

// namesRecord reports whether a control, or its row, names the job's record.
func (b *solver) namesRecord(e agent.Element) bool {
	record := b.record()
	switch {
	case record == nil || isSearch(e):
		return false
	case mentions(e.Name, record.text):
		return true
	}
	// A toolbar's subject is the whole list, which names every record.
	return mentions(e.Subject, record.text) && !slices.ContainsFunc(b.page.Elements, func(row agent.Element) bool {
		return len(row.Subject) < len(e.Subject) && !e.InDialog && strings.Contains(e.Subject, row.Subject) &&
			mentions(row.Subject, record.text)
	})
}

// pageIsAboutRecord reports whether the page as a whole is about the job's record.
func (b *solver) pageIsAboutRecord() bool {
	record := b.record()
	if record == nil || record.placed || b.onRecord {
		return true
	}
	if u, err := url.Parse(b.page.URL); err == nil && u.RawQuery == "" && mentions(b.page.Title+" "+u.Path, record.text) {
		return true
	}
	// A list would have a control for the record; a page of its own just names it.
	return mentions(b.page.Text, record.text) && !slices.ContainsFunc(b.page.Elements, func(e agent.Element) bool {
		return b.namesRecord(e) || isSearch(e) && mentions(e.Value, record.text)
	})
}

// relevance says how surely a control acts on the job's record; 0 rules it out.
func (b *solver) relevance(e agent.Element) float64 {
	switch {
	case !b.matchSubject:
		return 1
	case b.namesRecord(e):
		return 1 + b.similarity(e.Name+" "+e.Subject)
	case !repeated(b.page, e) && b.pageIsAboutRecord():
		return 1
	case b.record() == nil || b.record().placed || b.pageIsAboutRecord() && b.opened:
		return 1 + b.similarity(e.Subject)
	default:
		return 0
	}
}

// tiedWith returns another row's control that suits the goal as well as the winner.
func (b *solver) tiedWith(winner agent.Element, elements []agent.Element) (agent.Element, bool) {
	for _, e := range elements {
		if e.Name == winner.Name && e.Subject != winner.Subject && b.relevance(e) == b.relevance(winner) &&
			b.rank(e) == b.rank(winner) {
			return e, b.matchSubject && !b.says("first", "latest", "newest", "recent", "any", "all", "every", "each")
		}
	}
	return agent.Element{}, false
}

// rank breaks ties between rows by the goal's superlative, with a score below
// any that words give. Lists put the newest first, which needs no rank.
func (b *solver) rank(e agent.Element) float64 {
	price, priced := amountIn(e.Subject)
	switch {
	case priced && b.says("cheapest", "lowest", "smallest"):
		return 0.1 / (1 + price)
	case priced && b.says("expensive", "highest", "largest"):
		return 0.1 - 0.1/(1+price)
	case e.Subject != "" && b.says("oldest", "earliest"):
		return 0.1 - 0.1/float64(2+slices.IndexFunc(b.page.Elements, func(x agent.Element) bool { return x.Ref == e.Ref }))
	default:
		return 0
	}
}

// says reports whether the job has any of the words outside its quotations.
func (b *solver) says(these ...string) bool {
	return shared(these, words(maskQuotations(strings.Join(b.clauses, " ")))) > 0
}

// askWhich asks the user to choose between rows, and adds the reply to the job.
func (b *solver) askWhich(one, other agent.Element) *move {
	if b.asked {
		return nil
	}
	question := "More than one fits. Which do you mean: " + one.Subject + ", or " + other.Subject + "?"
	return &move{action: agent.Action{Kind: agent.Ask, Question: question}, why: "two rows fit equally",
		then: func(r agent.Result) {
			b.asked = true
			if r.Status == agent.OK {
				b.add(readClause("It is " + r.Message))
			}
		}}
}
