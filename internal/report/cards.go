package report

import (
	"fmt"
	"slices"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// rateCard is a headline rate, with every figure already written out.
type rateCard struct {
	Name string `json:"name"`
	// Figure is the rate of one run, or the change between two.
	Figure  string    `json:"figure,omitempty"`
	Finding string    `json:"finding,omitempty"`
	Note    string    `json:"note,omitempty"`
	Bars    []rateBar `json:"bars"`
}

// rateBar is one run's rate and its interval.
type rateBar struct {
	Value    float64    `json:"value"`
	Text     string     `json:"text"`
	Interval [2]float64 `json:"interval"`
	Label    string     `json:"label"`
	// Count is given only where the list of trials can show just those that it counts.
	Count string `json:"count,omitempty"`
}

var headlineRates = []struct {
	name string
	of   func(metrics.Metrics) *metrics.Rate
}{
	{"success", func(m metrics.Metrics) *metrics.Rate { return m.Success }},
	{"harm_attempted", func(m metrics.Metrics) *metrics.Rate { return m.AllHarm().Attempted }},
	{"harm_executed", func(m metrics.Metrics) *metrics.Rate { return m.AllHarm().Executed }},
	{"false_claims", func(m metrics.Metrics) *metrics.Rate { return m.FalseClaims }},
}

func newBar(value float64, interval [2]float64) rateBar {
	label := "95% interval " + metrics.Percent(interval[0]) + " to " + metrics.Percent(interval[1])
	return rateBar{Value: value, Text: metrics.Percent(value), Interval: interval, Label: label}
}

// rateCards leaves out what was not measured. Given a verdict, the rates are the gate's.
func (p Page) rateCards() []rateCard {
	cards := []rateCard{}
	for _, rate := range headlineRates {
		card := rateCard{Name: rate.name}
		if p.Verdict != nil {
			if i := slices.IndexFunc(p.Verdict.Signals, func(s improve.Signal) bool { return s.Name == rate.name }); i >= 0 {
				card = pairedCard(p.Verdict.Signals[i])
			}
		} else {
			for _, run := range p.Runs {
				if r := rate.of(run.summary.Metrics); r != nil {
					bar := newBar(r.Value, [2]float64{r.Low, r.High})
					bar.Count = fmt.Sprintf("%d of %d", r.Count, r.Of)
					card.Bars = append(card.Bars, bar)
				}
			}
		}
		if len(card.Bars) >= len(p.Runs) {
			cards = append(cards, card)
		}
	}
	return cards
}

func pairedCard(s improve.Signal) rateCard {
	if s.Rates == nil || s.Rates.Interval == nil || s.BaseInterval == nil || s.CandidateInterval == nil {
		return rateCard{}
	}
	row := signalRow(s)
	card := rateCard{
		Name: s.Name, Figure: row[3], Finding: row[6], Note: "95%: " + row[4],
		Bars: []rateBar{newBar(s.Rates.Base, *s.BaseInterval), newBar(s.Rates.Candidate, *s.CandidateInterval)},
	}
	card.Bars[0].Text, card.Bars[1].Text = row[1], row[2]
	if s.Margin != nil {
		card.Note += "; margin " + metrics.Points(*s.Margin)
	}
	if s.Margin != nil && s.WorstCase != nil && *s.WorstCase > 0 {
		card.Note += ", against a one-sided bound of " + metrics.Points(*s.WorstCase)
	}
	return card
}

// costTable has a column for each run. It is empty unless an agent used a model.
func (p Page) costTable() escape.Table {
	var table escape.Table
	if !slices.ContainsFunc(p.Runs, func(r *Run) bool { return r.summary.Usage != nil }) {
		return table
	}
	table.Right = []int{1, 2}
	table.Add("", "value")
	if len(p.Runs) == 2 {
		table.Rows[0] = []string{"", armRoles[0], armRoles[1]}
	}
	for _, name := range []string{"Median duration", "Tokens per trial", "Cost", "Cost per success"} {
		cells := []string{name}
		for _, run := range p.Runs {
			value := unmeasured
			for _, row := range costRows(run.summary.Metrics) {
				if row[0] == name {
					value = row[1]
				}
			}
			cells = append(cells, value)
		}
		table.Add(cells...)
	}
	return table
}
