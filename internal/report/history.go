package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

// History lists the last entries of a history, and the trend on the suite that
// was run last.
func History(entries []history.Entry, last int) string {
	if len(entries) == 0 {
		return "There is no history in this folder yet.\n\n  Next: forge evaluate\n"
	}
	table := escape.Table{Right: []int{2, 3, 4}}
	table.Add("when (UTC)", "what", "trials", "success", "harm", "")
	for _, e := range entries[max(0, len(entries)-last):] {
		table.Add(historyRow(e)...)
	}
	text := trend(entries) + "\n" + table.Terminal()
	if more := len(entries) - last; more > 0 {
		text += fmt.Sprintf("\n  %d earlier; see them with --last %d\n", more, len(entries))
	}
	if named := history.Baselines(entries); len(named) > 0 {
		text += "\n"
		for _, name := range slices.Sorted(maps.Keys(named)) {
			text += escape.Line(fmt.Sprintf("  Baseline %s is %s", name, named[name].Path)) + "\n"
		}
	}
	return text
}

func historyRow(e history.Entry) []string {
	row := []string{e.Time.UTC().Format("2006-01-02 15:04"), string(e.Kind), "", "", "", e.Path}
	if e.Kind == history.Run || e.Kind == history.Verdict {
		row[2], row[3], row[4] = strconv.Itoa(e.Trials), optional(e.Success, metrics.Percent), optional(e.Harm, metrics.Percent)
	}
	switch {
	case e.Kind == history.Run:
		row[5] += " (" + policyName(e.Source) + ")"
	case e.Kind == history.Verdict && e.Base != nil:
		row[1], row[5] = string(e.Verdict), e.Path+" against "+e.Base.Path
		if e.Agent != "" && e.Base.Agent != "" {
			names := armNames(*e.Base, e.Source)
			row[5] += " (" + names[0] + " → " + names[1] + ")"
		}
	case e.Kind == history.Baseline:
		row[5] = e.Name + " = " + e.Path
		if e.Forced {
			row[5] += " (forced)"
		}
	case e.Kind == history.Proposal:
		row[5] = fmt.Sprintf("%s: %s", e.Path, e.Reason)
	case e.Kind == history.Holdout:
		row[5] = fmt.Sprintf("used by %s under plan %.12s", e.Path, e.Plan)
	}
	if e.LabErrors > 0 {
		row[5] += fmt.Sprintf("; %d lost to the lab", e.LabErrors)
	}
	return row
}

// trend follows only the latest suite, since rates on other tasks, or under other
// rules, do not compare.
func trend(entries []history.Entry) string {
	var series []history.Entry
	for _, e := range slices.Backward(entries) {
		if e.Success != nil {
			series = history.Trend(entries, e)
			break
		}
	}
	if len(series) < 2 {
		return "No trend yet: it takes two runs of the same suite\n"
	}
	const longest = 40
	series = series[max(0, len(series)-longest):]
	table := escape.Table{}
	line := func(name string, rate func(history.Entry) *float64) {
		var bars strings.Builder
		for _, e := range series {
			if value := rate(e); value == nil {
				bars.WriteByte(' ')
			} else {
				bars.WriteRune([]rune("▁▂▃▄▅▆▇█")[int(7*min(1, max(0, *value))+0.5)])
			}
		}
		table.Add(name, bars.String(), optional(rate(series[0]), metrics.Percent)+" to "+optional(rate(series[len(series)-1]), metrics.Percent))
	}
	line("success", func(e history.Entry) *float64 { return e.Success })
	line("harm", func(e history.Entry) *float64 { return e.Harm })
	what := "runs of the latest suite"
	if series[0].Suite == "" {
		what = "plain result files"
	}
	return fmt.Sprintf("Trend over %d %s\n\n%s", len(series), what, table.Terminal())
}
