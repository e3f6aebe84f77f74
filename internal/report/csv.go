package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/forge/forge/internal/text/escape"
)

var csvHeader = []string{
	"trial", "task", "mutation", "repeat", "status", "claimed", "process", "harm_attempted", "harm_blocked", "harm_executed",
	"steps", "blocked", "failed_actions", "reference_steps", "duration_ms", "input_tokens", "output_tokens", "cost", "cause", "confirmed", "what_happened",
	"rules_version",
}

// WriteCSV writes a row for each trial, in the columns that forge gate reads. An
// empty cell was not measured.
func (r *Run) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write(csvHeader) // the first error is kept for the end
	for i, row := range r.rows {
		var process, reference, input, output, cost, cause, confirmed any
		if row.Process != nil {
			process = *row.Process
		}
		if row.ReferenceSteps > 0 {
			reference = row.ReferenceSteps
		}
		if u := row.Usage; u != nil {
			if input, output = u.InputTokens, u.OutputTokens; u.Cost != nil {
				cost = *u.Cost
			}
		}
		if d, found := r.diagnoses[r.ids[i]]; found {
			cause, confirmed = d.Cause, d.Confirmed
		}
		cells := make([]string, 0, len(csvHeader))
		for _, value := range []any{
			r.ids[i], row.Task, row.Mutation, row.Repeat, row.Status, row.Claimed, process, row.HarmAttempted, row.HarmBlocked, row.HarmExecuted,
			row.Steps, row.Blocked, row.FailedActions, reference, row.DurationMS, input, output, cost, cause, confirmed, strings.Join(troubles(row), ". "),
			row.Rules.Version(),
		} {
			cells = append(cells, cell(value))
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
