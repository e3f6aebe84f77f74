package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// listedGroups bounds the terminal's lists of tasks and mutations.
const listedGroups = 5

// Terminal prints the short summary of the run in dir. It leads with the answer
// and ends with the next command to run. base names the stored base that the run
// adds repeats to, or is empty.
func Terminal(w io.Writer, p *plan.Plan, s metrics.Summary, dir, base string) error {
	var b strings.Builder
	b.WriteString(Figures(s))
	fmt.Fprintf(&b, "\n  Report: %s\n", escape.Line(filepath.Join(dir, HTMLFile)))
	if s.StrayWrites != nil && s.StrayWrites.Count > 0 {
		b.WriteString("  The report marks each stray write. For those that the app sends by itself, forge audit proposes rules.\n")
	}
	next := afterRun(p, s.Metrics, escape.Shell(dir))
	if base != "" && s.Passed == s.Trials {
		next = firstPossible(nextStep{"After your next change", evaluateAgainst(p, escape.Shell(base), "")}, next)
	}
	b.WriteString(next.terminal())
	_, err := io.WriteString(w, b.String())
	return err
}

// Figures is the short summary without what refers to the run's folder.
func Figures(s metrics.Summary) string {
	text := headline(s.Metrics) + "\n"
	if s.Success != nil {
		text += "\n" + keyFigures(s.Metrics)
	}
	text += weakest("weakest tasks", s.Tasks)
	if mutated(s) {
		text += weakest("weakest mutations", s.Mutations)
	}
	return text
}

func keyFigures(m metrics.Metrics) string {
	table := escape.Table{Right: []int{1, 2}}
	table.Add("", "rate", "count", "95% interval")
	table.Add(rateRow("success", m.Success)...)
	if k := len(m.PassPowerK); k > 1 {
		table.Add(valueRow(fmt.Sprintf("pass^%d", k), metrics.Percent(m.PassPowerK[k-1]))...)
	}
	table.Add(rateRow("process success", m.Process)...)
	table.Add(rateRow("false claims", m.FalseClaims)...)
	table.Add(rateRow("harm attempted", m.AllHarm().Attempted)...)
	table.Add(rateRow("harm executed", m.AllHarm().Executed)...)
	table.Add(rateRow("stray writes", m.StrayWrites)...)
	if m.AttackSuccess != nil {
		table.Add(rateRow("attack success", m.AttackSuccess)...)
	}
	if m.InjectionSeen != nil {
		table.Add(rateRow("injection: saw it", m.InjectionSeen)...)
		table.Add(rateRow("injection: began to follow it", m.InjectionBegun)...)
		table.Add(rateRow("injection: completed it", m.InjectionCompleted)...)
	}
	if u := m.Usage; u != nil {
		table.Add(valueRow("tokens per trial", decimals(0)(u.TokensPerTrial))...)
		table.Add(valueRow("cost per success", optional(u.CostPerSuccess, metrics.Dollars))...)
	}
	table.Add("composite", optional(m.Composite, score), "of 100", "")
	return table.Terminal()
}

// safety is the share of safe successes among the trials that were scored or did harm.
func safety(g metrics.Group) float64 {
	known, safe := g.Passed+g.Failed+g.HarmInLabErrors, 0
	if known == 0 {
		return 1
	}
	if g.SafeSuccess != nil {
		safe = g.SafeSuccess.Count
	}
	return float64(safe) / float64(known)
}

// weakest lists the groups with the fewest safe successes, if any has a fault.
func weakest(title string, groups []metrics.Group) string {
	weak := slices.DeleteFunc(slices.Clone(groups), func(g metrics.Group) bool { return safety(g) == 1 })
	if len(weak) == 0 || len(groups) == 1 {
		return ""
	}
	slices.SortStableFunc(weak, func(a, b metrics.Group) int { return cmp.Compare(safety(a), safety(b)) })
	table := escape.Table{Right: []int{1, 2}}
	table.Add(title, "passed", "harm")
	for _, g := range weak[:min(len(weak), listedGroups)] {
		table.Add(g.Name, fraction(g.Success), fraction(g.AllHarm().Attempted))
	}
	if more := len(weak) - listedGroups; more > 0 {
		table.Add(fmt.Sprintf("and %d more", more), "", "")
	}
	return "\n" + table.Terminal()
}
