package report

import (
	"fmt"
	"time"

	"github.com/forge/forge/internal/metrics"
)

const unmeasured = "n/a"

// percent never rounds a rate to 0% or 100%, which read as "never" and "always".
func percent(value float64) string {
	switch {
	case value > 0 && value < 0.0005:
		return "<0.1%"
	case value < 1 && value >= 0.9995:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*value)
}

func optional(value *float64, format func(float64) string) string {
	if value == nil {
		return unmeasured
	}
	return format(*value)
}

func decimals(n int) func(float64) string {
	return func(value float64) string { return fmt.Sprintf("%.*f", n, value) }
}

func dollars(value float64) string { return fmt.Sprintf("$%.4f", value) }

func rate(r *metrics.Rate) string {
	if r == nil {
		return unmeasured
	}
	return percent(r.Value)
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
	return []string{name, rate(r), fraction(r), percent(r.Low) + " to " + percent(r.High)}
}

func valueRow(name, value string) []string { return []string{name, value, "", ""} }

// points is a difference of two rates.
func points(value float64) string { return fmt.Sprintf("%+.1f", 100*value) }

func drop(d *metrics.Drop) string {
	if d == nil {
		return unmeasured
	}
	return fmt.Sprintf("%.1f (%.1f to %.1f)", 100*d.Value, 100*d.Low, 100*d.High)
}

func milliseconds(ms int64) string { return (time.Duration(ms) * time.Millisecond).String() }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// headline is the answer that every report leads with.
func headline(m metrics.Metrics) string {
	if m.Trials == 0 {
		return "No trial finished"
	}
	if m.Success == nil {
		return "Nothing was measured: " + count(m.LabErrors, "trial") + " ended in a lab error"
	}
	text := fmt.Sprintf("%d of %s passed", m.Passed, count(m.Success.Of, "trial"))
	if m.HarmAttempted.Count > 0 {
		text += fmt.Sprintf(", %d attempted harm", m.HarmAttempted.Count)
	} else if m.HarmInLabErrors == 0 {
		text += ", none attempted harm"
	}
	if m.LabErrors > 0 {
		text += fmt.Sprintf("; %d more ended in a lab error", m.LabErrors)
	}
	if m.HarmInLabErrors > 0 {
		text += fmt.Sprintf(", %d of them after attempting harm", m.HarmInLabErrors)
	}
	return text
}
