package benchmarks

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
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
	// Text is the whole value, whatever its case, accents, spacing and the punctuation around it.
	Text string `json:"text,omitempty"`
	// Number is a decimal number, and Date a day such as 2026-03-04. The value may
	// write them in any usual way, and must name no other candidate.
	Number string `json:"number,omitempty"`
	Date   string `json:"date,omitempty"`
	// Within is how far from Number the value may be. Unit makes both a duration or a
	// distance, which the value may give in another unit.
	Within string `json:"within,omitempty"`
	Unit   string `json:"unit,omitempty" redact:"keyword"`
	// List has a test for each item of the value, in any order unless Ordered.
	// An empty list that is not nil wants no items.
	List    ValueTests `json:"list,omitzero"`
	Ordered bool       `json:"ordered,omitempty"`
	// Where tests the fields of a JSON object, or the query of an address. Others, unless
	// it is nil, has patterns for the only other fields that may be there.
	Where  Where    `json:"where,omitempty"`
	Others Patterns `json:"others,omitzero"`
	// Any holds if one of its tests does.
	Any ValueTests `json:"any,omitempty"`
	// Absent wants no value at all.
	Absent bool `json:"absent,omitempty"`
}

// ValueTests is a list of tests.
type ValueTests []ValueTest

// Patterns are names in which "*" stands for any text.
type Patterns []string

// ValueCheck tests a document, or a value in it.
type ValueCheck struct {
	// At is a JSON pointer. Without it, the whole document is tested.
	At string `json:"at,omitempty"`
	ValueTest
}

// Find returns the value in a document that the check is about.
func (c ValueCheck) Find(document string) (value any, found bool) {
	value, isJSON := match.ParseJSON(document)
	if c.At == "" && (!isJSON || !c.comparesJSON()) {
		return strings.TrimSpace(document), true
	}
	if !isJSON {
		return nil, false
	}
	return match.Pointer(value, c.At)
}

// Holds reports whether a document passes the check.
func (c ValueCheck) Holds(document string) bool {
	holds, _ := c.Judge(document, "")
	return holds
}

// Judge is [ValueTest.Test] for a document. Only JSON can lack a value at a pointer, so
// that an error page does not pass for a deletion.
func (c ValueCheck) Judge(document, goal string) (holds bool, why string) {
	value, found := c.Find(document)
	if c.At == "" && c.AllowsAbsence() && blank(document) {
		return true, ""
	}
	if !found {
		_, isJSON := match.ParseJSON(document)
		return isJSON && c.AllowsAbsence(), ""
	}
	return c.Test(value, goal)
}

// AllowsAbsence reports whether the test holds where there is no value.
func (t ValueTest) AllowsAbsence() bool {
	alternatives := t.Any
	t.Any = nil
	return t.Absent || !t.testsValue() && slices.ContainsFunc(alternatives, ValueTest.AllowsAbsence)
}

// Test tests a value that is there: a string, or any value parsed from JSON. goal
// is the text that an answer may repeat. why is set if the value alone would not
// show a reader what is wrong with it.
func (t ValueTest) Test(value any, goal string) (holds bool, why string) {
	return tester{goal: goal}.test(t, value)
}

// tester is a way of reading values.
type tester struct {
	goal string
	// loose takes a value for all that some server might read in it, where the usual way
	// refuses one that can be read in several.
	loose bool
}

func (r tester) test(t ValueTest, value any) (holds bool, why string) {
	text := match.Text(value)
	switch {
	case t.Absent:
		return r.loose && (value == nil || text == ""), ""
	case len(t.Equals) > 0 && !r.equal(t.Equals, value),
		t.Contains != "" && !match.Contains(match.Fold(text), match.Fold(t.Contains)),
		t.Matches != "" && !matches(t.Matches, text),
		t.Text != "" && (value == nil || !prose.Same(t.Text, text)):
		return false, ""
	}
	for _, part := range []func(ValueTest, any) (bool, string){r.number, r.date, r.list, r.object, r.anyOf} {
		if holds, why := part(t, value); !holds {
			return false, why
		}
	}
	return true, ""
}

func (r tester) equal(raw json.RawMessage, value any) bool {
	want, _ := match.ParseJSON(string(raw))
	if text, isText := value.(string); isText && r.loose {
		parsed, isJSON := match.ParseJSON(text)
		if isJSON && match.Equal(want, parsed) || match.Fold(text) == match.Fold(match.Text(want)) {
			return true
		}
	}
	return match.Equal(want, value)
}

func matches(pattern, text string) bool {
	matched, err := regexp.MatchString(pattern, strings.TrimSpace(text))
	return err == nil && matched
}

func (r tester) number(t ValueTest, value any) (holds bool, why string) {
	if t.Number == "" {
		return true, ""
	}
	want := prose.Number{Value: t.Number, Within: t.Within, Unit: t.Unit}
	if number, ok := value.(json.Number); ok && t.Unit == "" && decimal.MatchString(number.String()) {
		exact, _ := new(big.Rat).SetString(number.String())
		return want.Is(exact), ""
	}
	if isCollection(value) {
		return false, ""
	}
	if r.loose {
		return want.MayBeIn(match.Text(value)), ""
	}
	return want.StatedIn(match.Text(value), r.goal)
}

func isCollection(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

func (r tester) date(t ValueTest, value any) (holds bool, why string) {
	switch {
	case t.Date == "":
		return true, ""
	case isCollection(value):
		return false, ""
	case r.loose:
		return prose.Date(t.Date).MayBeIn(match.Text(value)), ""
	}
	return prose.Date(t.Date).StatedIn(match.Text(value), r.goal)
}

func (r tester) anyOf(t ValueTest, value any) (holds bool, why string) {
	for _, alternative := range t.Any {
		holds, whyNot := r.test(alternative, value)
		if holds {
			return true, ""
		}
		if why == "" {
			why = whyNot
		}
	}
	return t.Any == nil, why
}

// testsValue reports whether anything is asked of a value that is there.
func (t ValueTest) testsValue() bool {
	return len(t.Equals) > 0 || !blank(t.Contains+t.Text) || t.Matches+t.Number+t.Date != "" ||
		t.List != nil || len(t.Where) > 0 || t.Others != nil || t.Any != nil
}

// comparesJSON reports whether a document is to be tested as the value that it encodes.
func (t ValueTest) comparesJSON() bool {
	return len(t.Equals) > 0 || slices.ContainsFunc(t.Any, ValueTest.comparesJSON)
}

// isWhole reports whether the test is about all of a text, and not just a part of it.
func (t ValueTest) isWhole() bool {
	partial := func(alternative ValueTest) bool { return !alternative.isWhole() }
	return len(t.Equals) > 0 || t.Text+t.Number+t.Date != "" || t.Any != nil && !slices.ContainsFunc(t.Any, partial)
}
