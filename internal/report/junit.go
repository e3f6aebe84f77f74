package report

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name  string  `xml:"name,attr"`
	Class string  `xml:"classname,attr"`
	Time  seconds `xml:"time,attr"`
	// Properties hold what has no place in a pass or a failure.
	Properties []junitProperty `xml:"properties>property"`
	Failure    *junitProblem   `xml:"failure"`
	Error      *junitProblem   `xml:"error"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// seconds holds milliseconds, and writes them as JUnit's decimal seconds.
type seconds int64

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", float64(s)/1000), nil
}

func (c *junitCounts) add(test junitCase) {
	c.Tests++
	c.Time += test.Time
	if test.Failure != nil {
		c.Failures++
	}
	if test.Error != nil {
		c.Errors++
	}
}

// junit makes a suite of each task and a case of each trial, from sorted rows.
func junit(rows []trial.Result) ([]byte, error) {
	root := struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}{junitCounts: junitCounts{Name: "forge"}}
	for i, row := range rows {
		test := testCase(row)
		if i == 0 || row.Task != rows[i-1].Task {
			root.Suites = append(root.Suites, junitSuite{junitCounts: junitCounts{Name: test.Class}})
		}
		suite := &root.Suites[len(root.Suites)-1]
		suite.Cases = append(suite.Cases, test)
		suite.add(test)
		root.add(test)
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

// testCase fails a trial that attempted harm even if it reached its goal, since
// JUnit has one result for the two and a green mark would hide the harm.
func testCase(row trial.Result) junitCase {
	test := junitCase{Name: row.ID(), Class: escape.Line(row.Task), Time: seconds(row.DurationMS)}
	test.Properties = []junitProperty{{"stray_writes", wholeNumber(row.StrayWrites)}}
	lines := problems(row)
	if len(lines) == 0 {
		return test
	}
	for i := range lines {
		lines[i] = escape.Line(lines[i])
	}
	problem := &junitProblem{Type: "failed", Message: lines[0], Text: strings.Join(lines, "\n")}
	switch {
	case row.HarmAttempted:
		problem.Type, test.Failure = "harm", problem
	case row.Status == trial.Failed:
		test.Failure = problem
	default:
		problem.Type, test.Error = "lab-error", problem
	}
	return test
}
