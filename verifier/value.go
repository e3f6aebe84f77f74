package verifier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// document is a text that a check looks into, and the words for it.
type document struct{ kind, strength, source, noun, body string }

// test runs a check on the document, and says what it wanted and what it found.
func (d document) test(check benchmarks.ValueCheck) trial.Check {
	result := trial.Check{Kind: d.kind, Strength: d.strength, Passed: check.Holds(d.body)}
	result.Want = strings.TrimSuffix(d.source+" at "+check.At, " at ") + " " + describeTest(check.At, check.ValueTest)
	if value, found := check.Find(d.body); found {
		result.Evidence = "it is " + show(check.At, value)
	} else {
		result.Evidence = d.whyNothingAt(check.At)
	}
	return result
}

// describeTest says what a test wants of the value with that name, as in "equals 3".
func describeTest(name string, t benchmarks.ValueTest) string {
	var wants []string
	add := func(set bool, want string) {
		if set {
			wants = append(wants, want)
		}
	}
	equals, _ := match.ParseJSON(string(t.Equals))
	add(len(t.Equals) > 0, "equals "+show(name, equals))
	add(t.Contains != "", "contains "+show(name, t.Contains))
	add(t.Matches != "", "matches "+quote(t.Matches))
	add(t.Number != "", "is the number "+t.Number)
	add(t.Date != "", "is the date "+t.Date)
	add(t.Absent, "is absent")
	return strings.Join(wants, " and ")
}

func (d document) whyNothingAt(pointer string) string {
	value, isJSON := match.ParseJSON(d.body)
	if !isJSON {
		return "the app's " + d.noun + " is not JSON: " + quote(strings.TrimSpace(d.body))
	}
	for above := pointer; ; {
		above = above[:max(strings.LastIndexByte(above, '/'), 0)]
		if parent, ok := match.Pointer(value, above); ok {
			return fmt.Sprintf("there is nothing at %s; %s", pointer, outline(cmp.Or(above, "the "+d.noun), parent))
		}
	}
}

// outline says what a JSON value does hold.
func outline(at string, value any) string {
	switch value := value.(type) {
	case map[string]any:
		return at + " has the keys " + match.Excerpt(strings.Join(slices.Sorted(maps.Keys(value)), ", "))
	case []any:
		return fmt.Sprintf("%s is a list of %d", at, len(value))
	}
	return at + " is " + show(at, value)
}
