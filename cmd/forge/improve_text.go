package main

import (
	"fmt"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/rca"
)

// improvement is what `forge improve --json` prints.
type improvement struct {
	Version int `json:"version"`
	// Verdict is the best of the proposals', and absent if none was tried.
	Verdict improve.Verdict `json:"verdict,omitempty"`
	Causes  []rca.Group     `json:"causes"`
	tune.Result
}

func (i improvement) text() string {
	headline, next := i.conclusion()
	var b strings.Builder
	b.WriteString(escape.Line(headline) + "\n")
	if len(i.Causes) > 0 {
		table := escape.Table{Right: []int{2, 3}}
		table.Add("cause", "party", "trials", "confirmed")
		for _, g := range i.Causes {
			table.Add(string(g.Cause), string(g.Party), fmt.Sprint(len(g.Trials)), fmt.Sprint(g.Confirmed))
		}
		b.WriteString("\n" + table.Terminal())
	}
	for _, r := range i.Refused {
		fmt.Fprintf(&b, "\nRefused: %s\n  %s\n", escape.Line(r.Title), escape.Line(r.Why))
	}
	for _, o := range i.Proposals {
		b.WriteString("\n" + outcomeText(o))
	}
	if next != "" {
		b.WriteString("\n  " + escape.Line(next) + "\n")
	}
	return b.String()
}

func (i improvement) conclusion() (headline, next string) {
	switch {
	case i.Written != "":
		return "ACCEPT  confirmed on the holdout, and written to " + i.Written, "Use it: --agent " + escape.Shell(i.Written)
	case i.Verdict == improve.Inconclusive:
		return "INCONCLUSIVE  no proposal was accepted, so nothing was written", "More repeats may decide: add --trials N"
	case i.Verdict != "":
		return string(i.Verdict) + "  no proposal was accepted, so nothing was written", "Repeat the command for further proposals, or add --proposer MODEL"
	case len(i.Proposals) > 0:
		return "Nothing was run; these are the proposals", "Try them: leave out --dry-run"
	case len(i.Causes) == 0:
		return "Nothing to improve: no trial has a cause to treat", "Look for weaknesses: add --attack"
	}
	return "No change to the policy was found for these causes", "Change the agent itself, then compare: forge ab --base OLD --candidate NEW"
}

func outcomeText(o tune.Outcome) string {
	var b strings.Builder
	name := "Proposal"
	if o.Number > 0 {
		name = fmt.Sprint("Proposal ", o.Number)
	}
	fmt.Fprintf(&b, "%s: %s\n\n", name, escape.Line(o.Title))
	for line := range strings.Lines(o.Diff) {
		b.WriteString("  " + escape.Line(strings.TrimSuffix(line, "\n")) + "\n")
	}
	if o.Recalled {
		fmt.Fprintf(&b, "\n  %s before, and not run again: %s\n", o.Verdict, escape.Line(o.Reason))
	}
	if o.Main == nil {
		return b.String()
	}
	table := escape.Table{Right: []int{2}}
	table.Add("stage", "verdict", "pairs", "success", "harm attempted")
	row := func(name string, r *gate.Result) {
		table.Add(name, string(r.Verdict), fmt.Sprint(r.Pairs),
			report.RateChange(r.Signals[rows.Success]), report.RateChange(r.Signals[rows.HarmAttempted]))
	}
	row("main", o.Main)
	if o.Holdout != nil {
		row(fmt.Sprintf("holdout, at %.2g%%", 100*o.Level), o.Holdout)
	}
	fmt.Fprintf(&b, "\n%s\n  %s: %s\n", table.Terminal(), o.Verdict, escape.Line(o.Reason))
	if o.BestBefore != nil {
		fmt.Fprintf(&b, "  The best success in the history of this suite was %s.\n", metrics.Percent(*o.BestBefore))
	}
	fmt.Fprintf(&b, "  Details: forge gate %s\n", escape.Line(escape.Shell(o.Dir)))
	return b.String()
}
