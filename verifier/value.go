package verifier

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// document is a text that a check looks into, and the words for it.
type document struct{ kind, strength, source, noun, body string }

// test runs a check on the document, and says what it wanted and what it found.
func (d document) test(check benchmarks.ValueCheck) trial.Check { return d.testFor(check, "") }

// testFor is test for a document that may repeat a goal.
func (d document) testFor(check benchmarks.ValueCheck, goal string) trial.Check {
	holds, why := check.Judge(d.body, goal)
	result := trial.Check{Kind: d.kind, Strength: d.strength, Passed: holds}
	result.Want = strings.TrimSuffix(d.source+" at "+check.At, " at ") + " " + describeTest(check.At, check.ValueTest)
	value, found := check.Find(d.body)
	switch {
	case !found:
		result.Evidence = d.whyNothingAt(check.At)
	case d.kind == "answer" && check.At == "":
		result.Evidence = "the answer was " + explain("", value, why)
	default:
		result.Evidence = "it is " + explain(check.At, value, why)
	}
	return result
}

// explain shows a value with why it failed a test, which may quote it.
func explain(name string, value any, why string) string {
	shown := show(name, value)
	if why == "" || shown == redact.Hidden {
		return shown
	}
	return shown + ": " + why
}

func checkAnswer(check benchmarks.AnswerCheck, goal string, finish *agent.Action) trial.Check {
	var answer string
	if finish != nil {
		answer = finish.Answer
	}
	equals, _ := match.ParseJSON(string(check.Equals))
	text, equalsText := equals.(string)
	if inside, isJSON := prose.JSON(answer); isJSON && (check.At != "" || len(check.Equals) > 0 && !equalsText) {
		answer = inside
	} else if equalsText && check.At == "" {
		// An answer is text even if it reads as JSON, and its white space does not count.
		if match.Fold(answer) == match.Fold(text) {
			answer = text
		}
		encoded, _ := json.Marshal(answer) // a string always encodes
		answer = string(encoded)
	}
	result := document{"answer", medium, "the answer", "answer", answer}.testFor(check.ValueCheck, goal)
	if finish == nil {
		result.Passed, result.Evidence = false, "the agent never finished, so it gave no answer"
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
	each := func(tests benchmarks.ValueTests, separator string) string {
		var parts []string
		for _, test := range tests {
			parts = append(parts, describeTest(name, test))
		}
		return strings.Join(parts, separator)
	}
	equals, _ := match.ParseJSON(string(t.Equals))
	add(len(t.Equals) > 0, "equals "+show(name, equals))
	add(t.Contains != "", "contains "+show(name, t.Contains))
	add(t.Matches != "", "matches "+quote(t.Matches))
	add(t.Text != "", "is "+show(name, t.Text))
	add(t.Number != "", strings.TrimSpace("is the number "+show(name, json.Number(t.Number))+" "+t.Unit))
	add(t.Within != "", "may be off by "+t.Within)
	add(t.Date != "", "is the date "+t.Date)
	add(t.List != nil, "lists ["+strings.TrimPrefix(strings.ReplaceAll(each(t.List, ", "), ", is ", ", "), "is ")+"]")
	add(t.Ordered, "keeps that order")
	add(len(t.Where) > 0, "has {"+strings.Join(describeWhere(t.Where), ", ")+"}")
	add(t.Others != nil, strings.TrimSuffix("has no other field but "+strings.Join(t.Others, ", "), " but "))
	add(t.Any != nil, "either "+each(t.Any, " or "))
	add(t.Absent, "is absent")
	return strings.Join(wants, " and ")
}

func describeWhere(where benchmarks.Where) []string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(where)) {
		parts = append(parts, name+" "+describeTest(name, where[name]))
	}
	return parts
}

// describeTests has the words for the value tests of a request rule.
func describeTests(rule benchmarks.RequestRule) []string {
	parts := slices.Concat(describeWhere(rule.Where), describeWhere(rule.Headers))
	if rule.Address != nil {
		parts = slices.Insert(parts, 0, "the address "+describeTest("", *rule.Address))
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"where", strings.Join(parts, " and ")}
}

// failedTests says which of a rule's value tests a request fails.
func failedTests(rule benchmarks.RequestRule, r trial.Request) []string {
	var failed []string
	for _, f := range rule.FailedTests(r) {
		if f.Missing {
			failed = append(failed, "it had no "+f.Name)
		} else {
			failed = append(failed, "its "+f.Name+" was "+explain(f.Name, f.Value, f.Why))
		}
	}
	return failed
}

func (d document) whyNothingAt(pointer string) string {
	value, isJSON := match.ParseJSON(d.body)
	if !isJSON {
		return "the " + d.noun + " is not JSON: " + quote(strings.TrimSpace(d.body))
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
