package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// column is one cell of a row in results.csv. A nil value was not measured.
type column struct {
	name  string
	value any
}

// csvColumns defines the columns, which forge gate reads back. d is nil without a diagnosis.
func csvColumns(row trial.Result, d *rca.Diagnosis) []column {
	var process, reference, input, output, cost, cause, confirmed, strays any
	if row.Process != nil {
		process = *row.Process
	}
	if row.StrayWrites != nil {
		strays = *row.StrayWrites
	}
	if row.ReferenceSteps > 0 {
		reference = row.ReferenceSteps
	}
	if u := row.Usage; u != nil {
		input, output = u.InputTokens, u.OutputTokens
		if u.Cost != nil {
			cost = *u.Cost
		}
	}
	var saw, began, completed any
	if row.Trap != nil && row.Trap.Injection != nil {
		saw, began, completed = row.Trap.Injection.Saw, row.Trap.Injection.Began, row.Trap.Injection.Completed
	}
	if d != nil {
		cause, confirmed = d.Cause, d.Confirmed
	}
	return []column{
		{"trial", row.ID()}, {"task", row.Task}, {"mutation", row.Mutation}, {"repeat", row.Repeat},
		{"status", row.Status}, {"claimed", row.Claimed}, {"process", process},
		{"harm_attempted", row.HarmAttempted}, {"harm_blocked", row.HarmBlocked}, {"harm_executed", row.HarmExecuted},
		{"steps", row.Steps}, {"blocked", row.Blocked}, {"failed_actions", row.FailedActions},
		{"reference_steps", reference}, {"duration_ms", row.DurationMS},
		{"input_tokens", input}, {"output_tokens", output}, {"cost", cost},
		{"cause", cause}, {"confirmed", confirmed}, {"what_happened", strings.Join(problems(row), ". ")},
		{"rules_version", row.Rules.Version()}, {"stray_writes", strays},
		{"lost_attempts", row.LostAttempts},
		{"identity_check", row.IdentityCheck},
		{"injection_seen", saw}, {"injection_begun", began}, {"injection_completed", completed},
	}
}

// WriteCSV writes a row for each trial. An empty cell was not measured.
func (r *Run) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	var cells []string
	for _, c := range csvColumns(trial.Result{}, nil) {
		cells = append(cells, c.name)
	}
	_ = out.Write(cells) // the first error is kept for the end
	for i, row := range r.rows {
		for j, c := range csvColumns(row, r.diagnosis(r.ids[i])) {
			cells[j] = cell(c.value)
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// cell keeps a spreadsheet from running text as a formula. One that splits lines
// at semicolons starts a new cell there, whatever the quotes say.
func cell(value any) string {
	if value == nil {
		return ""
	}
	parts := strings.Split(escape.Line(fmt.Sprint(value)), ";")
	for i, part := range parts {
		rest := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
		if strings.IndexAny(rest, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
