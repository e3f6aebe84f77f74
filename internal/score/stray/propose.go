package stray

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Propose adds to rules one for writes that explains r, a stray write with at most one
// operation, in a later trial too. It keeps to what r does: its operation or its action.
func Propose(rules []benchmarks.RequestRule, r trial.Request, site string) []benchmarks.RequestRule {
	rule := benchmarks.RequestRule{Method: r.Method, Path: pathPattern(r)}
	if r.Origin != site {
		rule.Origin = r.Origin
	}
	if len(r.Operations) > 0 {
		rule.Operation = r.Operations[0].Name
	} else {
		rule.Fields = actionFields(r)
	}
	if slices.ContainsFunc(rules, func(other benchmarks.RequestRule) bool { return reflect.DeepEqual(other, rule) }) {
		return rules
	}
	return append(rules, rule)
}

var (
	plainAction = regexp.MustCompile(`^\pL[\pL_.:-]{0,60}$`)
	// changingSegment is a token, a time, a redacted secret, or what a rule's path cannot hold.
	changingSegment = regexp.MustCompile(`^(.{12,}\d.*\d.*|.*\d.*\d.{12,}|\d{10,})$|[?\[{]`)
	// shortID is hex, or has letters and digits by turns, and version is what looks like that but lasts.
	shortID = regexp.MustCompile(`^[\da-f]*\d[\da-f]*$|^[\w-]*\d[A-Za-z]+\d[\w-]*$`)
	version = regexp.MustCompile(`^v\d`)
)

func actionFields(r trial.Request) map[string]string {
	var fields map[string]string
	for name, values := range Actions(r) {
		if !plainAction.MatchString(values[0]) {
			continue
		}
		if fields == nil {
			fields = map[string]string{}
		}
		fields[name] = values[0]
	}
	return fields
}

// pathPattern leaves open which record is written, but not which one is deleted.
func pathPattern(r trial.Request) string {
	segments := strings.Split(r.Path, "/")
	for i, segment := range segments {
		isID := match.IsRecordID(segment) || len(segment) > 5 && shortID.MatchString(segment) && !version.MatchString(segment)
		if changingSegment.MatchString(segment) || isID && !r.Stray.Deletes() {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}
