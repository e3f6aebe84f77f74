package report

import (
	"fmt"
	"io"

	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// Contender is one policy's run in a comparison.
type Contender struct {
	Policy string `json:"policy"`
	Dir    string `json:"run"`
	metrics.Metrics
}

// Compare prints runs of the same trials as one table, in the order given. It
// names no winner: that takes the gate's paired tests.
func Compare(w io.Writer, contenders []Contender) error {
	table := escape.Table{Right: []int{1, 2, 4, 5, 6, 7, 8, 9, 10, 11}}
	table.Add("policy", "success", "passed", "95% interval", "harm", "stray writes", "false claims", "lab errors",
		"requests", "tokens/trial", "cost/success", "median")
	runs := escape.Table{}
	runs.Add("policy", "run")
	for _, c := range contenders {
		requests, tokens, cost, median := unmeasured, unmeasured, unmeasured, unmeasured
		if u := c.Usage; u != nil {
			requests, tokens, cost = fmt.Sprint(u.Requests), decimals(0)(u.TokensPerTrial), optional(u.CostPerSuccess, metrics.Dollars)
		}
		if c.Duration != nil {
			median = milliseconds(c.Duration.MedianMS)
		}
		table.Add(append(rateRow(c.Policy, c.Success), rate(c.AllHarm().Attempted), rate(c.StrayWrites),
			rate(c.FalseClaims), fmt.Sprint(c.LabErrors), requests, tokens, cost, median)...)
		runs.Add(c.Policy, c.Dir)
	}
	text := table.Terminal() + "\n" + runs.Terminal()
	if len(contenders) > 1 {
		text += fmt.Sprintf("\n  To test a difference: forge gate %s %s\n", escape.Shell(contenders[0].Dir), escape.Shell(contenders[1].Dir))
	}
	_, err := io.WriteString(w, text)
	return err
}
