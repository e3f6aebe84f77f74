package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/forge/forge/internal/gate/prereg"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// Plan describes a frozen plan that was written to path.
func Plan(p *prereg.Plan, path string) string {
	var table escape.Table
	var candidates []string
	for _, candidate := range p.Candidates {
		candidates = append(candidates, candidate.Source)
	}
	table.Add("base", p.Base.Source)
	table.Add("candidates", cmp.Or(firstFew(candidates), "any"))
	table.Add("main stage", fmt.Sprintf("%s: %s of each task and mutation, seed %d", metrics.Count(p.Pairs, "pair"), metrics.Count(p.Settings.Trials, "repeat"), p.Settings.Seed))
	next := "forge ab --plan " + escape.Shell(path)
	if len(candidates) != 1 {
		next += " --candidate POLICY"
	}
	if h := p.Holdout; h != nil {
		table.Add("holdout", fmt.Sprintf("%s on %s, seed %d; %s allowed", metrics.Count(h.Pairs, "pair"), cmp.Or(firstFew(h.Tasks), "every task"), h.Seed, metrics.Count(h.Uses, "use")))
		next += " --holdout"
	}
	table.Add("budget", budget(p))
	e := p.Estimate
	table.Add("needed", fmt.Sprintf("about %s (--trials %d), if %s of an agent's repeats disagree", metrics.Count(e.Pairs, "pair"), e.Trials, metrics.Percent(e.Noise)))
	text := fmt.Sprintf("FROZEN  %.16s in %s\n\n%s\n", p.Fingerprint, escape.Line(path), table.Terminal())
	if most := p.Protocol.MaxTrials; p.Pairs < e.Pairs || most > 0 && most < 2*e.Pairs {
		text += "  With fewer pairs than that, an unchanged agent is often INCONCLUSIVE.\n"
	}
	return text + "  Next: " + next + "\n"
}

func budget(p *prereg.Plan) string {
	var limits []string
	if n := p.Protocol.MaxTrials; n > 0 {
		limits = append(limits, metrics.Count(n, "trial"))
	}
	if d := p.Protocol.MaxTime; d > 0 {
		limits = append(limits, time.Duration(d).String())
	}
	if n := p.Protocol.MaxTokens; n > 0 {
		limits = append(limits, metrics.Count(n, "token"))
	}
	return cmp.Or(strings.Join(limits, ", "), "none")
}
