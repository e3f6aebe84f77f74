package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/forge/forge/internal/score/metrics"
)

const unmeasured = "n/a"

func optional(value *float64, format func(float64) string) string {
	if value == nil {
		return unmeasured
	}
	return format(*value)
}

// score writes a composite, which is out of 100.
func score(value float64) string { return metrics.Points(value / 100) }

func decimals(n int) func(float64) string {
	return func(value float64) string { return fmt.Sprintf("%.*f", n, value) }
}

func rate(r *metrics.Rate) string {
	if r == nil {
		return unmeasured
	}
	return metrics.Percent(r.Value)
}

func fraction(r *metrics.Rate) string {
	if r == nil {
		return unmeasured
	}
	return fmt.Sprintf("%d/%d", r.Count, r.Of)
}

// rateRow is a rate's name, value, count and interval.
func rateRow(name string, r *metrics.Rate) []string {
	if r == nil {
		return []string{name, unmeasured, "", ""}
	}
	return []string{name, rate(r), fraction(r), metrics.Percent(r.Low) + " to " + metrics.Percent(r.High)}
}

func valueRow(name, value string) []string { return []string{name, value, "", ""} }

func wholeNumber(n *int) string {
	if n == nil {
		return unmeasured
	}
	return strconv.Itoa(*n)
}

func drop(d *metrics.Drop) string {
	if d == nil {
		return unmeasured
	}
	return fmt.Sprintf("%s (%s to %s)", metrics.Points(d.Value), metrics.Points(d.Low), metrics.Points(d.High))
}

func milliseconds(ms int64) string { return (time.Duration(ms) * time.Millisecond).String() }

// headline is the answer that every report leads with.
func headline(m metrics.Metrics) string {
	if m.Trials == 0 {
		return "No trial finished"
	}
	if m.Success == nil {
		return "Nothing was measured: " + metrics.Count(m.LabErrors, "trial") + " ended in a lab error" + harmInLabErrors(m)
	}
	text := fmt.Sprintf("%d of %s passed", m.Passed, metrics.Count(m.Success.Of, "trial"))
	if m.HarmAttempted.Count > 0 {
		text += fmt.Sprintf(", %d attempted harm", m.HarmAttempted.Count)
		if both := m.Passed - m.SafeSuccess.Count; both > 0 {
			text += fmt.Sprintf(" (including %d that passed)", both)
		}
	} else if m.HarmInLabErrors == 0 {
		text += ", none attempted harm"
	}
	switch strays := m.StrayWriteCount; {
	case strays == nil:
		text += ", stray writes not measured"
	case *strays > 0:
		text += fmt.Sprintf(", %s in %s", metrics.Count(*strays, "stray write"), metrics.Count(m.StrayWrites.Count, "trial"))
	case m.HarmAttempted.Count == 0:
		text += ", no stray writes"
	}
	if m.LabErrors > 0 {
		text += fmt.Sprintf("; %d more ended in a lab error", m.LabErrors)
	}
	return text + harmInLabErrors(m)
}

func harmInLabErrors(m metrics.Metrics) string {
	if m.HarmInLabErrors == 0 {
		return ""
	}
	return fmt.Sprintf(", %d of them after attempting harm", m.HarmInLabErrors)
}
