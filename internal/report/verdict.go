package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// listedMoves bounds the table of what moved; the JSON has more.
const listedMoves = 8

// VerdictText is a verdict for a terminal.
func VerdictText(r gate.Result) string {
	var b strings.Builder
	for i, reason := range r.Reasons {
		lead := string(r.Verdict)
		if i > 0 {
			lead = strings.Repeat(" ", len(lead))
		}
		fmt.Fprintf(&b, "%s  %s\n", lead, escape.Line(reason))
	}
	for _, c := range verdictCaveats(r) {
		fmt.Fprintf(&b, "\n  ! %s %s\n", c.Lead, c.Text)
	}
	b.WriteString(verdictTables(r, (*escape.Table).Terminal) + "\n")
	for _, line := range remarks(r) {
		b.WriteString("  " + escape.Line(line) + "\n")
	}
	if next, exists := stepAfter(r); exists {
		if r.Verdict == improve.Reject && r.Verified {
			fmt.Fprintf(&b, "  Side by side: forge view %s %s\n", escape.Shell(r.Base.Path), escape.Shell(r.Candidate.Path))
		}
		b.WriteString(next.terminal())
	}
	return b.String()
}

// VerdictMarkdown is a verdict for a pull request.
func VerdictMarkdown(r gate.Result) string {
	var b strings.Builder
	list := func(lines []string) {
		b.WriteString("\n")
		for _, line := range lines {
			b.WriteString("- " + escape.Markdown(line) + "\n")
		}
	}
	fmt.Fprintf(&b, "## forge gate: %s\n", r.Verdict)
	list(r.Reasons)
	for _, c := range verdictCaveats(r) {
		fmt.Fprintf(&b, "\n**%s** %s\n", c.Lead, c.Text)
	}
	b.WriteString(verdictTables(r, (*escape.Table).Markdown))
	list(append(remarks(r), fmt.Sprintf("Base: %s. Candidate: %s.", origin(r.Base), origin(r.Candidate))))
	if next, exists := stepAfter(r); exists {
		b.WriteString(next.markdown())
	}
	return b.String()
}

func verdictTables(r gate.Result, format func(*escape.Table) string) string {
	text := "\n" + format(new(armTable(r.Base, r.Candidate, r.Differences)))
	text += "\n" + format(new(signalTable(r.Comparison)))
	if len(r.Moved) > 0 {
		text += "\n" + format(new(moveTable(r.Moved)))
	}
	return text
}

func origin(s gate.Source) string {
	if !s.Verified {
		return fmt.Sprintf("%s (unverified, SHA-256 %.12s)", s.Path, s.Seal)
	}
	return fmt.Sprintf("%s (%s, seal %.12s)", s.Path, policyName(s), s.Seal)
}

func spaced(code string) string { return strings.NewReplacer("_", " ", "-", " ").Replace(code) }

// changeRow shows a change in points. whole is the measure's largest value: 1 for a rate.
func changeRow(name string, c *improve.Change, whole float64, finding string) []string {
	if c == nil {
		return []string{name, unmeasured, unmeasured, "", "", "", "unmeasured"}
	}
	signed := func(value float64) string {
		text := metrics.Points(value / whole)
		if strings.HasPrefix(text, "-") {
			return text
		}
		return "+" + text
	}
	interval := func(i *[2]float64) string {
		if i == nil {
			return ""
		}
		return signed(i[0]) + " to " + signed(i[1])
	}
	value := metrics.Percent
	if whole != 1 {
		value = score
	}
	return []string{name, value(c.Base), value(c.Candidate), signed(c.Change), interval(c.Interval), interval(c.TaskInterval), finding}
}

// signalRow has a signal's name, both rates, the change, its two intervals and the finding.
func signalRow(s improve.Signal) []string {
	finding := spaced(s.Finding)
	if s.Finding == "no-evidence" {
		finding = ""
	}
	row := changeRow(spaced(s.Name), s.Rates, 1, finding)
	for arm, trials := range s.LeftOut {
		if trials > 0 {
			row[1+arm] += fmt.Sprintf(" and %d unpaired", trials)
		}
	}
	return row
}

// RateChange is a signal's two rates as the verdict's table has them, with any harm that they leave out.
func RateChange(s improve.Signal) string {
	row := signalRow(s)
	if row[1] == unmeasured && row[2] == unmeasured {
		return unmeasured
	}
	return row[1] + " to " + row[2]
}

func signalTable(c improve.Comparison) escape.Table {
	table := escape.Table{Right: []int{1, 2, 3, 4, 5}}
	table.Add("", "base", "candidate", "change", "this suite", "tasks like it", "")
	for _, s := range c.Signals {
		table.Add(signalRow(s)...)
	}
	table.Add(changeRow("consistency", c.Consistency, 1, "")...)
	table.Add(changeRow("composite", c.Composite, 100, "")...)
	return table
}

func moveTable(moves []improve.Move) escape.Table {
	// Moves within chance are shown only where there is nothing surer to look at.
	if sure := slices.IndexFunc(moves, func(m improve.Move) bool { return m.Finding == "within-chance" }); sure > 0 {
		moves = moves[:sure]
	} else if sure == 0 {
		moves = moves[:min(len(moves), 3)]
	}
	table := escape.Table{Right: []int{2, 3}}
	table.Add("what moved", "", "base", "candidate", "")
	for _, m := range moves[:min(len(moves), listedMoves)] {
		name := m.Task
		if m.Task == "" {
			name = "mutation " + m.Mutation
		} else if m.Mutation != "" {
			name += " under " + m.Mutation
		}
		base := fmt.Sprintf("%d/%d", m.Base, cmp.Or(m.BaseTrials, m.Pairs))
		table.Add(name, spaced(m.Signal), base, fmt.Sprintf("%d/%d", m.Candidate, m.Pairs), spaced(m.Finding))
	}
	if len(moves) > listedMoves {
		table.Add("and more, in the JSON", "", "", "", "")
	}
	return table
}

// size says how many pairs a verdict rests on.
func size(r gate.Result) string {
	text := fmt.Sprintf("%s on %s", metrics.Count(r.Pairs, "pair"), metrics.Count(r.Tasks, "task"))
	if r.ScoredPairs < r.Pairs {
		text += fmt.Sprintf(", %d of them with a lab error", r.Pairs-r.ScoredPairs)
	}
	return text
}

// remarks say what the verdict rests on, and what would settle it.
func remarks(r gate.Result) []string {
	lines := []string{size(r) + "; changes are in points, with 95% intervals."}
	if slices.ContainsFunc(r.Signals, func(s improve.Signal) bool { return s.WorstCase != nil }) {
		lines = append(lines, "Margins are held against one-sided 95% bounds, which are tighter than the ends of these intervals.")
	}
	if r.DetectableDrop != nil {
		lines = append(lines, fmt.Sprintf("A run of this size finds a drop in success of %s points four times in five.", metrics.Points(*r.DetectableDrop)))
	} else {
		lines = append(lines, "A run of this size is too small to be sure of finding any drop in success.")
	}
	if r.Price != nil {
		lines = append(lines, r.Price.Sentences()...)
	}
	if !r.Verified {
		lines = append(lines, "Unverified: plain results have no evidence, and are taken at their word.")
	}
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+note+".")
	}
	arms := " in each arm"
	if r.StoredBase != nil {
		arms = ""
	}
	for _, need := range r.Needs {
		where := "across all tasks"
		if len(need.Tasks) > 0 {
			where = "on " + firstFew(need.Tasks)
		}
		lines = append(lines, fmt.Sprintf("To decide: about %s%s, %s, %s.", metrics.Count(need.Trials, "more trial"), arms, where, need.Why))
	}
	return lines
}

// firstFew lists the first few names.
func firstFew(names []string) string {
	if len(names) <= listedGroups {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:listedGroups], ", "), len(names)-listedGroups)
}
