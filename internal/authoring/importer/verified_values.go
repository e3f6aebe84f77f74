package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
)

type test = benchmarks.ValueTest

func either(tests ...test) test {
	if len(tests) == 1 {
		return tests[0]
	}
	return test{Any: tests}
}

// schema is the JSON Schema with which WebArena-Verified gives a value's type.
type schema struct {
	Type       string            `json:"type"`
	Format     string            `json:"format"`
	Title      string            `json:"title"`
	Items      *schema           `json:"items"`
	Properties map[string]schema `json:"properties"`
}

// valueConverter turns expected values into tests, with the benchmark's own tolerances.
type valueConverter struct {
	sites   verifiedSites
	ordered bool
}

func (c valueConverter) test(value any, s schema) (test, error) {
	switch value := value.(type) {
	case nil:
		return test{Equals: []byte("null")}, nil
	case []any:
		return c.list(value, s)
	case map[string]any:
		return c.object(value, s)
	}
	kind, text := cmp.Or(s.Format, s.Type, "string"), c.sites.render(match.Text(value))
	convert, known := typedTests[kind]
	if !known {
		return test{}, fmt.Errorf("it has a value of the type %.40q, which forge cannot test", kind)
	}
	result, ok := convert(text)
	if !ok && isPattern(text) {
		return test{}, fmt.Errorf("its pattern %.80q needs more than RE2 has, such as lookahead", text)
	}
	if !ok {
		return test{}, fmt.Errorf("its expected value %.60q is no %s, as its schema says", text, kind)
	}
	return result, nil
}

// list takes a list where the schema has none for alternatives.
func (c valueConverter) list(values []any, s schema) (test, error) {
	isList := s.Type == "array"
	if isList {
		s = *cmp.Or(s.Items, &schema{})
	}
	tests := benchmarks.ValueTests{}
	for _, value := range values {
		item, err := c.test(value, s)
		if err != nil {
			return test{}, err
		}
		tests = append(tests, item)
	}
	if isList {
		return test{List: tests, Ordered: c.ordered}, nil
	}
	return either(tests...), nil
}

func (c valueConverter) object(fields map[string]any, s schema) (test, error) {
	result := test{Where: benchmarks.Where{}, Others: benchmarks.Patterns{}}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := s.Properties[name]
		if s.Format == "coordinates" {
			field.Format = "degrees"
		}
		var err error
		if result.Where[name], err = c.test(fields[name], field); err != nil {
			return test{}, err
		}
	}
	return result, nil
}

// typedTests make the test for a value of each type, unless the value is of another.
var typedTests = map[string]func(text string) (test, bool){
	"string": textTest, "location-name": textTest, "url": urlTest, "markdown": markdownTest, "json": jsonTest,
	"number": numberTest, "integer": numberTest, "boolean": booleanTest, "date": dateTest, "month": monthTest,
	"currency": func(text string) (test, bool) { return test{Number: text, Within: "0.1"}, isDecimal(text) },
	"degrees":  func(text string) (test, bool) { return test{Number: text, Within: "0.00001"}, isDecimal(text) },
	"duration": func(text string) (test, bool) { return quantityTest(text, "s", 180, 10) },
	"distance": func(text string) (test, bool) { return quantityTest(text, "m", 10, 2) },
	"string_list": func(text string) (test, bool) {
		var items benchmarks.ValueTests
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, test{Text: strings.TrimSpace(item)})
		}
		return test{List: items}, true
	},
}

var isDecimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`).MatchString

func isPattern(text string) bool { return strings.HasPrefix(text, "^") && strings.HasSuffix(text, "$") }

func patternTest(pattern string) (test, bool) {
	_, err := regexp.Compile(pattern)
	return test{Matches: pattern}, err == nil
}

func textTest(text string) (test, bool) {
	switch {
	case isPattern(text):
		return patternTest(`(?is)^(?:` + text[1:len(text)-1] + `)$`)
	case strings.TrimSpace(text) == "":
		return test{Matches: `^$`}, true
	}
	return test{Text: text}, true
}

// numberTest takes digits or words, but not both as in "6 orders".
func numberTest(text string) (test, bool) {
	return test{Number: text, Matches: `^([-\d., ]+|[a-zA-Z -]+)$`}, isDecimal(text)
}

func booleanTest(text string) (test, bool) {
	for _, pattern := range []string{`(?i)^(true|yes|y|t|on|1)$`, `(?i)^(false|no|n|f|off|0)$`} {
		if regexp.MustCompile(pattern).MatchString(text) {
			return test{Matches: pattern}, true
		}
	}
	return test{}, false
}

// dateTest also takes 3/4/2026, since the benchmark always reads the month first.
func dateTest(text string) (test, bool) {
	date, ok := prose.ParseDate(text)
	day, _ := time.Parse(time.DateOnly, string(date)) // a date that was read is valid
	monthFirst := fmt.Sprintf(`^0?%d/0?%d/(%d)?%02d$`, day.Month(), day.Day(), day.Year()/100, day.Year()%100)
	return either(test{Date: string(date)}, test{Matches: monthFirst}), ok
}

func monthTest(text string) (test, bool) {
	for month := time.January; month <= time.December; month++ {
		pattern := fmt.Sprintf(`(?i)^(%s|%.3[1]s\.?|0?%[1]d)$`, month)
		if regexp.MustCompile(pattern).MatchString(text) {
			return test{Matches: pattern}, true
		}
	}
	return test{}, false
}

// quantityTest allows a fixed difference or a percentage, whichever is more.
func quantityTest(text, unit string, fixed, percent int64) (test, bool) {
	value, ok := prose.ParseQuantity(text, unit)
	if !ok {
		return test{}, false
	}
	within := new(big.Rat).Mul(value, big.NewRat(percent, 100))
	if within.Cmp(big.NewRat(fixed, 1)) < 0 {
		within.SetInt64(fixed)
	}
	decimal := func(n *big.Rat) string { return strings.TrimSuffix(strings.TrimRight(n.FloatString(4), "0"), ".") }
	return test{Number: decimal(value), Unit: unit, Within: decimal(within)}, true
}

// urlTest takes a repository's SSH address on any host, in either of its forms.
func urlTest(text string) (test, bool) {
	if repository, ok := strings.CutPrefix(text, "git@__SSH_HOST__:"); ok {
		return patternTest(`(?i)^(git@[^:/\s]+:|ssh://(git@)?[^/\s]+/)` + regexp.QuoteMeta(repository) + `$`)
	}
	return patternTest(`(?i)^` + regexp.QuoteMeta(strings.TrimRight(text, "/")) + `/?$`)
}

// markdownTest wants the same lines, whatever the bullets and the spaces at their ends.
func markdownTest(text string) (test, bool) {
	if isPattern(text) {
		return textTest(text)
	}
	pattern := `^`
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		line = regexp.QuoteMeta(strings.TrimSpace(line))
		if item, isItem := strings.CutPrefix(line, "- "); isItem {
			line = `[-*+] +` + item
		}
		if line == "" {
			pattern += `\s*\n`
		} else {
			pattern += line + `[ \t\r]*\n`
		}
	}
	return patternTest(strings.TrimSuffix(pattern, `[ \t\r]*\n`) + `$`)
}

// jsonTest tests a text that holds a JSON object.
func jsonTest(text string) (test, bool) {
	value, _ := match.ParseJSON(text)
	fields, ok := value.(map[string]any)
	result := test{Where: benchmarks.Where{}, Others: benchmarks.Patterns{}}
	for name, field := range fields {
		result.Where[name] = test{Equals: encode(field)}
	}
	return result, ok
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it was parsed from JSON
	return data
}
