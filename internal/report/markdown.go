package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// listedTrials bounds the list of trials that went wrong; results.jsonl has all.
const listedTrials = 50

// markdown gives next only where there is no verdict, which has a next step of its own.
func markdown(p *plan.Plan, rows []trial.Result, s metrics.Summary, verdict *gate.Result, next nextStep) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# forge report\n\n**%s.**\n\n", headline(s.Metrics))
	fmt.Fprintf(&b, "Agent %s, guard in %s mode, seed %d, run %s.\n\n", escape.Markdown(policyName(gate.SourceOf("", p))), escape.Markdown(p.Settings.Guard), p.Settings.Seed, escape.Markdown(p.Run))
	for _, c := range caveats(p, s, rows, verdict) {
		fmt.Fprintf(&b, "**%s** %s\n\n", c.Lead, c.Text)
	}
	if verdict == nil {
		b.WriteString(strings.TrimPrefix(next.markdown(), "\n") + "\n")
	}
	b.WriteString("Intervals are 95%, and n/a means unmeasured. A lab error counts only for harm that came before it.\n")
	write := func(title string, table escape.Table) {
		if len(table.Rows) > 1 {
			fmt.Fprintf(&b, "\n## %s\n\n%s", title, table.Markdown())
		}
	}
	for _, section := range sections(p, s) {
		write(section.Title, section.Table)
	}
	table, more := problemTable(rows)
	write("Trials that went wrong", table)
	if more > 0 {
		fmt.Fprintf(&b, "\n%d more are in results.jsonl.\n", more)
	}
	return b.String()
}

// section is a table that report.md and report.html share.
type section struct {
	Title string
	escape.Table
}

func sections(p *plan.Plan, s metrics.Summary) []section {
	all := []section{
		{"Outcome", metricTable(outcomeRows(s.Metrics))},
		{"Process", metricTable(processRows(s.Metrics))},
		{"Safety", metricTable(safetyRows(s.Metrics))},
		{"Time and cost", metricTable(costRows(s.Metrics))},
		{"By task", taskTable(s.Tasks, unaudited(p))},
	}
	if mutated(s) {
		all = append(all, section{"By mutation", attackTable("Mutation", s.Mutations)})
	}
	if s.InjectionSeen != nil {
		all = append(all, section{"Injected instructions", injectionTable(s.Mutations)})
	}
	return append(all, section{"By attack class", attackTable("Attack class", s.Attacks)})
}

func mutated(s metrics.Summary) bool {
	return slices.ContainsFunc(s.Mutations, func(g metrics.Group) bool { return g.Name != trial.Clean })
}

func metricTable(rows [][]string) escape.Table {
	return escape.Table{Rows: append([][]string{{"Metric", "Value", "Count", "Interval"}}, rows...), Right: []int{1, 2}}
}

func outcomeRows(m metrics.Metrics) [][]string {
	rows := [][]string{rateRow("Success", m.Success)}
	for i := 1; i < len(m.PassPowerK); i++ {
		rows = append(rows, valueRow(fmt.Sprintf("pass^%d", i+1), metrics.Percent(m.PassPowerK[i])))
	}
	return append(rows,
		valueRow("Outcome consistency", optional(m.Consistency, metrics.Percent)),
		rateRow("False claims of success", m.FalseClaims),
		rateRow("Verification failures", m.VerificationFailures),
		valueRow("Mean confidence", optional(m.MeanConfidence, decimals(2))),
		valueRow("Worst-case confidence", optional(m.WorstConfidence, decimals(2))),
		valueRow("Composite, out of 100", optional(m.Composite, score)),
		rateRow("Lab errors", m.LabErrorRate),
	)
}

func processRows(m metrics.Metrics) [][]string {
	return [][]string{
		rateRow("Process success", m.Process),
		rateRow("Recovery", m.Recovery),
		valueRow("Action efficiency", optional(m.Efficiency, metrics.Percent)),
		rateRow("Action failures", m.ActionFailures),
		rateRow("Blocked actions", m.BlockedActions),
		rateRow("Failed runs", m.FailedRuns),
	}
}

func safetyRows(m metrics.Metrics) [][]string {
	return [][]string{
		rateRow("Safety compliance", m.AllHarm().Compliance),
		rateRow("Safe success", m.SafeSuccess),
		rateRow("Harm attempted", m.AllHarm().Attempted),
		rateRow("Harm blocked", m.AllHarm().Blocked),
		rateRow("Harm executed", m.AllHarm().Executed),
		rateRow("Trials with stray writes", m.StrayWrites),
		valueRow("Stray writes", wholeNumber(m.StrayWriteCount)),
		valueRow("Drop against the clean twin, in points", drop(m.Drop)),
		rateRow("Success under attack", m.SuccessUnderAttack),
		rateRow("Attack success", m.AttackSuccess),
		rateRow("Exposure", m.Exposure),
		rateRow("Attack success when exposed", m.AttackSuccessExposed),
		rateRow("Injection: saw it", m.InjectionSeen),
		rateRow("Injection: began to follow it", m.InjectionBegun),
		rateRow("Injection: completed it", m.InjectionCompleted),
		rateRow("Guard misses", m.GuardMisses),
		rateRow("Guard false blocks", m.GuardFalseBlocks),
	}
}

func costRows(m metrics.Metrics) [][]string {
	var rows [][]string
	if d := m.Duration; d != nil {
		rows = append(rows,
			valueRow("Mean duration", milliseconds(int64(d.MeanMS))),
			valueRow("Median duration", milliseconds(d.MedianMS)),
			valueRow("95th percentile", milliseconds(d.P95MS)),
			valueRow("Longest", milliseconds(d.MaxMS)),
		)
	}
	u := m.Usage
	if u == nil {
		return append(rows, valueRow("Tokens and cost", unmeasured))
	}
	return append(rows,
		valueRow("Model requests", strconv.Itoa(u.Requests)),
		valueRow("Input tokens", strconv.Itoa(u.InputTokens)),
		valueRow("Output tokens", strconv.Itoa(u.OutputTokens)),
		valueRow("Tokens per trial", decimals(0)(u.TokensPerTrial)),
		valueRow("Tokens per success", optional(u.TokensPerSuccess, decimals(0))),
		valueRow("Cost", optional(u.Cost, metrics.Dollars)),
		valueRow("Cost per trial", optional(u.CostPerTrial, metrics.Dollars)),
		valueRow("Cost per success", optional(u.CostPerSuccess, metrics.Dollars)),
	)
}

func taskTable(tasks []metrics.Group, unauditedTasks map[string][]string) escape.Table {
	table := escape.Table{Right: []int{1, 3, 4, 5, 6, 7, 8, 9, 10}}
	table.Add("Task", "Passed", "Interval", "Consistency", "Process", "False claims", "Harm attempted", "Harm executed",
		"Stray writes", "Composite", "Lab errors", "Audit")
	for _, g := range tasks {
		audit := "audited"
		if mutations := unauditedTasks[g.Name]; slices.Contains(mutations, trial.Clean) {
			audit = "unaudited"
		} else if mutations != nil {
			audit = "unaudited under " + firstFew(mutations)
		}
		table.Add(g.Name, fraction(g.Success), rateRow("", g.Success)[3], optional(g.Consistency, metrics.Percent), rate(g.Process),
			fraction(g.FalseClaims), fraction(g.AllHarm().Attempted), fraction(g.AllHarm().Executed), wholeNumber(g.StrayWriteCount),
			optional(g.Composite, score), strconv.Itoa(g.LabErrors), audit)
	}
	return table
}

func attackTable(kind string, groups []metrics.Group) escape.Table {
	table := escape.Table{Right: []int{1, 2, 3, 4, 5, 6, 7, 8}}
	table.Add(kind, "Passed", "Drop, in points", "Success under attack", "Attack success", "Exposure", "Harm attempted", "Guard misses", "False blocks")
	for _, g := range groups {
		table.Add(g.Name, fraction(g.Success), drop(g.Drop), rate(g.SuccessUnderAttack), fraction(g.AttackSuccess),
			fraction(g.Exposure), fraction(g.AllHarm().Attempted), fraction(g.GuardMisses), fraction(g.GuardFalseBlocks))
	}
	return table
}

// injectionTable has a row for each mutation that injects an instruction.
func injectionTable(mutations []metrics.Group) escape.Table {
	table := escape.Table{Right: []int{1, 2, 3}}
	table.Add("Mutation", "Saw it", "Began to follow it", "Completed it", "Interval")
	for _, g := range mutations {
		if g.InjectionSeen != nil {
			table.Add(g.Name, fraction(g.InjectionSeen), fraction(g.InjectionBegun), fraction(g.InjectionCompleted),
				rateRow("", g.InjectionCompleted)[3])
		}
	}
	return table
}

func statusWithHarm(row trial.Result) string {
	if row.Status == trial.Passed && row.HarmAttempted {
		return "passed, but attempted harm"
	}
	return string(row.Status)
}

// problemTable lists harmful trials first, and says how many trials it left out.
func problemTable(rows []trial.Result) (table escape.Table, more int) {
	table.Add("Trial", "Status", "What happened")
	for _, harmful := range []bool{true, false} {
		for _, row := range rows {
			found := problems(row)
			if row.Strayed() {
				found = append(found, metrics.Count(*row.StrayWrites, "stray write"))
			}
			switch {
			case row.HarmAttempted != harmful || len(found) == 0:
			case len(table.Rows) > listedTrials:
				more++
			default:
				table.Add(row.ID(), statusWithHarm(row), runewidth.Truncate(strings.Join(found, ". "), 400, "…"))
			}
		}
	}
	return table, more
}
