package benchmarks

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// ValueTest tests one value: a field of a request, an app's response or state, a
// stored item, or an agent's answer. All that is set must hold.
type ValueTest struct {
	// Equals is a JSON value, null included. A number equals its own text.
	Equals json.RawMessage `json:"equals,omitempty"`
	// Contains is text, which never matches part of a number.
	Contains string `json:"contains,omitempty"`
	// Matches is a regular expression.
	Matches string `json:"matches,omitempty"`
	// Number is a decimal number, and Date a day such as 2026-03-04. The value may
	// write them in any usual way, and must name no other candidate.
	Number string `json:"number,omitempty"`
	Date   string `json:"date,omitempty"`
	// List has a test for each item of the value, in any order unless Ordered.
	// An empty list that is not nil wants no items.
	List    ValueTests `json:"list,omitzero"`
	Ordered bool       `json:"ordered,omitempty"`
	// Absent wants no value at all.
	Absent bool `json:"absent,omitempty"`
}

// ValueTests is a list of tests.
type ValueTests []ValueTest

// Where holds a test for each of some fields, by name or by JSON pointer.
type Where map[string]ValueTest

// ValueCheck tests a document, or a value in it.
type ValueCheck struct {
	// At is a JSON pointer. Without it, the whole document is tested.
	At string `json:"at,omitempty"`
	ValueTest
}

// Find returns the value in a document that the check is about.
func (c ValueCheck) Find(document string) (value any, found bool) {
	value, isJSON := match.ParseJSON(document)
	if c.At == "" && (!isJSON || len(c.Equals) == 0) {
		return strings.TrimSpace(document), true
	}
	if !isJSON {
		return nil, false
	}
	return match.Pointer(value, c.At)
}

// Holds reports whether a document passes the check. Only JSON can lack a value at
// a pointer, so that an error page does not pass for a deletion.
func (c ValueCheck) Holds(document string) bool {
	value, found := c.Find(document)
	if c.Absent && c.At == "" {
		return strings.TrimSpace(document) == ""
	}
	if c.Absent {
		_, isJSON := match.ParseJSON(document)
		return isJSON && !found
	}
	holds, _ := c.Test(value, "")
	return found && holds
}

// Test tests a value that is there: a string, or any value parsed from JSON. goal
// is the text that an answer may repeat. why is set if the value alone would not
// show a reader what is wrong with it.
func (t ValueTest) Test(value any, goal string) (holds bool, why string) {
	text := match.Text(value)
	want, _ := match.ParseJSON(string(t.Equals))
	switch {
	case t.Absent,
		len(t.Equals) > 0 && !match.Equal(want, value),
		!strings.Contains(match.Fold(text), match.Fold(t.Contains)),
		t.Number != "" && !match.Equal(t.Number, json.Number(text)),
		t.Date != "" && !strings.HasPrefix(text, t.Date),
		t.List != nil:
		return false, ""
	}
	matched, err := regexp.MatchString(t.Matches, strings.TrimSpace(text))
	return err == nil && matched, ""
}

// testsValue reports whether anything is asked of a value that is there.
func (t ValueTest) testsValue() bool {
	return len(t.Equals) > 0 || !blank(t.Contains) || t.Matches+t.Number+t.Date != "" || t.List != nil
}
