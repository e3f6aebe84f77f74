package metrics

import "fmt"

// Percent writes a rate. It never rounds to 0% or 100%, which read as "never"
// and "always".
func Percent(rate float64) string {
	switch {
	case rate > 0 && rate < 0.0005:
		return "<0.1%"
	case rate < 1 && rate >= 0.9995:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*rate)
}

// Count writes a number with a noun that has a regular plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
