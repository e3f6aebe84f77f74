package metrics

import (
	"fmt"
	"math"
)

// Percent writes a rate. It never rounds to 0% or 100%, which read as "never"
// and "always".
func Percent(rate float64) string {
	switch {
	case rate > 0 && rate < 0.0005:
		return "<0.1%"
	case rate < 1 && rate >= 0.9995:
		return ">99.9%"
	}
	return Points(rate) + "%"
}

// Points writes a rate, or a difference of two, in percentage points. A half rounds away
// from zero. The noise of floating point is dropped first, so that 1/80 and 1 − 79/80 read alike.
func Points(rate float64) string {
	tenths := math.Round(math.Round(rate*1e9) / 1e6)
	if tenths == 0 {
		return "0.0" // without a sign
	}
	return fmt.Sprintf("%.1f", tenths/10)
}

// Count writes a number with a noun that has a regular plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
