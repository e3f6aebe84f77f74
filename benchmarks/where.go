package benchmarks

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// Where holds a test for each of some fields, by name or by JSON pointer. A "*" in either
// stands for any text in one name.
type Where map[string]ValueTest

// FailedTest is a field that does not pass its test.
type FailedTest struct {
	Name    string
	Missing bool
	Value   any
	// Why is as in [ValueTest.Test].
	Why string
}

// FailedTests runs the rule's Address, Where and Headers on a request.
func (rule RequestRule) FailedTests(r trial.Request) []FailedTest {
	return tester{}.request(rule, r)
}

// MayPassTests reports whether some server might read the request so that it passes the
// rule's Where and Headers. A harm rule has to go by that.
func (rule RequestRule) MayPassTests(r trial.Request) bool {
	return len(tester{loose: true}.request(rule, r)) == 0
}

func (r tester) request(rule RequestRule, request trial.Request) (failed []FailedTest) {
	if rule.Address != nil {
		address := Address(request.Path, request.Query)
		if holds, why := r.test(*rule.Address, address); !holds {
			failed = append(failed, FailedTest{Name: "address", Value: address, Why: why})
		}
	}
	if len(rule.Where) > 0 {
		fields := match.ParseFields(request.Query, request.ContentType, request.Body)
		failed = append(failed, r.fields(rule.Where, fields, true)...)
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Headers)) {
		header := map[string]any{}
		if value, sent := request.Headers[strings.ToLower(name)]; sent {
			header[name] = value
		}
		failed = append(failed, r.fields(Where{name: rule.Headers[name]}, match.FieldsOf(header), false)...)
	}
	return failed
}

// Address is what the Address of a rule or a page check tests: the percent-decoded path,
// and the query as it was sent.
func Address(path, query string) string {
	return strings.TrimSuffix(strings.ReplaceAll(path, "?", "%3F")+"?"+query, "?")
}

// fields runs each test on its field. With byItem, as in a request, one item of a list is
// enough. In an answer, such a list would be a hedge.
func (r tester) fields(where Where, fields match.Fields, byItem bool) (failed []FailedTest) {
	for _, name := range slices.Sorted(maps.Keys(where)) {
		test, values := where[name], fields.Find(name, r.loose)
		if len(values) == 0 {
			if !test.AllowsAbsence() {
				failed = append(failed, FailedTest{Name: name, Missing: true})
			}
			continue
		}
		candidates := r.candidates(test, values, byItem)
		if !slices.ContainsFunc(candidates, func(value any) bool { return r.passes(test, value) }) {
			_, why := r.test(test, candidates[0])
			failed = append(failed, FailedTest{Name: name, Value: candidates[0], Why: why})
		}
	}
	return failed
}

// candidates are the values of a field of which one has to pass its test. A repeated field
// is one list to a test of a list.
func (r tester) candidates(test ValueTest, values []any, byItem bool) []any {
	if test.wantsList() {
		switch {
		case len(values) == 1:
			return values
		case r.loose:
			return append([]any{values}, values...)
		}
		return []any{values}
	}
	candidates := slices.Clone(values)
	for _, value := range values {
		if items, isList := value.([]any); isList && byItem {
			candidates = append(candidates, items...)
		}
	}
	return candidates
}

// HasOtherValues reports whether a field passes its test by one of its values, and has
// another that does not.
func (where Where) HasOtherValues(fields match.Fields) bool {
	var r tester
	for name, test := range where {
		values := r.candidates(test, fields.Find(name, false), true)
		passes := func(value any) bool { return r.passes(test, value) }
		isOther := func(value any) bool { return !isCollection(value) && value != "" && !passes(value) }
		if !slices.ContainsFunc(values, func(value any) bool { return isCollection(value) && passes(value) }) &&
			slices.ContainsFunc(values, passes) && slices.ContainsFunc(values, isOther) {
			return true
		}
	}
	return false
}

// WithoutFields returns the test without its Where and Others: for an address, that of the path alone.
func (t ValueTest) WithoutFields() ValueTest {
	t.Where, t.Others, t.Any = nil, nil, slices.Clone(t.Any)
	for i := range t.Any {
		t.Any[i] = t.Any[i].WithoutFields()
	}
	return t
}

// NamedValues returns the fields for which the rule names one value, in Fields or in Where.
func (rule RequestRule) NamedValues() map[string]string {
	values := map[string]string{}
	for name, test := range rule.Where {
		value := cmp.Or(test.Text, test.Number, test.Date)
		if equals, ok := match.ParseJSON(string(test.Equals)); ok {
			value = match.Text(equals)
		}
		if value != "" {
			values[name] = value
		}
	}
	maps.Copy(values, rule.Fields)
	return values
}

func (t ValueTest) wantsList() bool {
	return t.List != nil || slices.ContainsFunc(t.Any, ValueTest.wantsList)
}

// object runs a test's Where and Others.
func (r tester) object(t ValueTest, value any) (holds bool, why string) {
	if len(t.Where) == 0 && t.Others == nil {
		return true, ""
	}
	fields, ok := fieldsIn(value)
	if !ok {
		return false, "it is neither a JSON object nor an address"
	}
	if failed := r.fields(t.Where, fields, r.loose); len(failed) > 0 {
		return false, failed[0].reason()
	}
	for _, name := range fields.Names() {
		if t.Others != nil && !t.names(name) && slices.ContainsFunc(fields.Find(name, false), isFilledIn) {
			return false, "it also has " + match.Excerpt(name)
		}
	}
	return true, ""
}

// reason leaves out a Why that may quote a secret.
func (f FailedTest) reason() string {
	switch {
	case f.Missing:
		return "it has no " + f.Name
	case f.Why != "" && !redact.IsSecret(f.Name, match.Text(f.Value)):
		return "in " + f.Name + ", " + f.Why
	}
	return "its " + f.Name + " is not as wanted"
}

func isFilledIn(value any) bool { return value != "" }

// names reports whether Where or Others has a field at the top.
func (t ValueTest) names(field string) bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(t.Others), maps.Keys(t.Where)), func(name string) bool {
		if pointer, ok := strings.CutPrefix(name, "/"); ok {
			name, _, _ = strings.Cut(pointer, "/")
		}
		return match.Path(name, field) || match.Path(name+"[*", field)
	})
}

// fieldsIn takes a JSON object or list, the same as text, or an address.
func fieldsIn(value any) (fields match.Fields, ok bool) {
	if text, isText := value.(string); isText {
		if address, err := url.Parse(text); strings.HasPrefix(text, "/") || err == nil && address.Host != "" {
			_, query, _ := strings.Cut(text, "?")
			query, _, _ = strings.Cut(query, "#")
			return match.ParseFields(query, "", ""), true
		}
		document, _ := prose.JSON(text)
		value, _ = match.ParseJSON(document)
	}
	return match.FieldsOf(value), isCollection(value)
}

// TestedHeaders lists, in lower case, the headers that some request rule of the task tests.
func (t Task) TestedHeaders() []string {
	var names []string
	add := func(rule *RequestRule) {
		if rule != nil {
			for name := range rule.Headers {
				names = append(names, strings.ToLower(name))
			}
		}
	}
	for _, check := range t.Checks() {
		add(check.Request)
	}
	for _, rule := range t.Harm {
		add(rule.Request)
	}
	for _, fault := range t.Faults {
		add(&fault.Request)
	}
	for _, rule := range *cmp.Or(t.Writes, new([]RequestRule)) {
		add(&rule)
	}
	return names
}
