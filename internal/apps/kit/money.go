package kit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Money is an amount in cents. The state API writes it as text, such as "12.50".
type Money int

var amount = regexp.MustCompile(`^\$?(\d{1,7}|\d{1,3}(?:,\d{3}){1,2})(?:\.(\d{1,2}))?$`)

// ParseMoney reads a positive amount as a person would type it: "$1,200.5".
func ParseMoney(text string) (Money, bool) {
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	cents, err := strconv.Atoi(strings.ReplaceAll(parts[1], ",", "") + (parts[2] + "00")[:2])
	return Money(cents), err == nil && cents > 0
}

// Plain has no currency sign and no separators: "-1200.50".
func (m Money) Plain() string {
	if m < 0 {
		return "-" + (-m).Plain()
	}
	return fmt.Sprintf("%d.%02d", m/100, m%100)
}

// String is the amount as pages show it: "-$1,200.50".
func (m Money) String() string {
	if m < 0 {
		return "-" + (-m).String()
	}
	text := m.Plain()
	for i := len(text) - len("000.00"); i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return "$" + text
}

// MarshalText writes [Money.Plain].
func (m Money) MarshalText() ([]byte, error) { return []byte(m.Plain()), nil }
