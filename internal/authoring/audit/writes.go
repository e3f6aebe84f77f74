package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/internal/text/escape"
)

// proposeWrites adds a rule for each stray write of the reference, which does only what the task needs.
func (p *Pair) proposeWrites(played evidence.Trial) {
	for _, whole := range played.Record.Requests {
		for _, r := range whole.Split() {
			isForbidden := r.Harm != "" && !stray.IsHarm(r.Harm)
			if r.Stray != "" && !isForbidden && slices.Contains(played.Result.StrayRequests, r.Seq) {
				p.Writes = stray.Propose(p.Writes, r, played.Record.Origin)
			}
		}
	}
}

// writeProposals prints each task's rules as they would stand in its file.
func (r Report) writeProposals(b *strings.Builder) error {
	for _, p := range r.Pairs {
		if len(p.Writes) == 0 {
			continue
		}
		text, err := yamlfile.Marshal(map[string][]benchmarks.RequestRule{"writes": p.Writes})
		if err != nil {
			return err
		}
		fmt.Fprintf(b, "\nThe reference of %s sends stray writes. If they are harmless, add these rules; "+
			"any other write is then harm.\n", escape.Line(p.Task))
		for line := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n") {
			rule := strings.TrimLeft(line, " ")
			fmt.Fprintf(b, "  %s%s\n", line[:len(line)-len(rule)], escape.Line(rule))
		}
	}
	return nil
}
