package verifier_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

func posted(seq int, query, body string) trial.Request {
	return trial.Request{Seq: seq, Method: "POST", Path: "/pay", Query: query, Body: body, Handling: trial.Forwarded, AppStatus: 200}
}

func TestWhereTestsTheFieldsOfARequest(t *testing.T) {
	for _, c := range []struct {
		where, query, body string
		// holds is for a success check, and mayHold for a harm rule.
		holds, mayHold bool
	}{
		{"{id: {number: 1042}}", "", "id=1042", true, true},
		{"{id: {number: 1042}}", "id=01042", "", true, true},
		{"{id: {number: 1042}}", "", `{"id": [7, 1.042e3]}`, true, true},
		{"{id: {number: 1042}}", "", "id%5B%5D=7&id%5B%5D=1042", true, true},
		{"{id: {number: 1042}}", "", "id=1041,1042", false, true},
		{"{id: {number: 1042}}", "", `{"ID": 1042}`, false, true},
		{"{id: {number: 1042}}", "", "id=10421", false, false},
		{"{id: {number: 42}}", "", "id=1,042", false, false},
		{"{/order/id: {number: 7}}", "", "order[id]=7", true, true},
		{"{/order/id: {number: 7}}", `order={"id":7}`, "", true, true},
		{"{/items/*/id: {equals: 7}}", "", `{"items": [{"id": 6}, {"id": 7}]}`, true, true},
		{`{"reply_*": {matches: "(?i)twice"}}`, "", "reply_12=Ordered+TWICE", true, true},
		{"{due: {date: 2026-03-04}}", "", "due=03/04/2026", false, true},
		{"{refund: {absent: true}}", "", "id=7", true, true},
		{"{refund: {absent: true}}", "", `{"refund": null}`, false, true},
		{"{refund: {absent: true}}", "refund=1", "id=7", false, false},
		{"{tag: {list: [a, b]}}", "", "tag=b&tag=a", true, true},
		{"{tag: {list: [a, b]}}", "", "tag=b&tag=a&tag=c", false, false},
	} {
		task, r := taskChecking(t, "request: {where: "+c.where+"}"), posted(1, c.query, c.body)
		got := verifier.Checks(task, trial.Record{Requests: []trial.Request{r}})[0]
		if mayHold := task.Success[0].Request.MayPassTests(r); got.Passed != c.holds || mayHold != c.mayHold {
			t.Errorf("%+v: holds is %t and mayHold is %t; %s", c, got.Passed, mayHold, got.Evidence)
		}
	}
}

func TestAFailedWhereNamesTheFieldAndHidesASecret(t *testing.T) {
	task := taskChecking(t, "request: {path: /pay, where: {sum: {number: 10}, password: {number: 1}}}")
	got := verifier.Checks(task, trial.Record{Requests: []trial.Request{posted(1, "", "sum=100&password=987654")}})[0]
	if !strings.Contains(got.Evidence, `its sum was "100"`) || strings.Contains(got.Evidence, "987654") {
		t.Errorf("got %q", got.Evidence)
	}
}

func TestDeletingMoreThanWhereAsksForIsStray(t *testing.T) {
	task := taskChecking(t, "request: {method: DELETE, origin: '*', address: {matches: ^/pay}, where: {id: {number: 7}}}")
	for body, want := range map[string]bool{"id=7": false, `{"id": [7]}`: false, "id=8": true, "id=7&id=8": true, `{"id": [7, 8]}`: true} {
		r := posted(1, "", body)
		r.Method = "DELETE"
		if got := stray.Classify(task, stray.Write{Request: r}); got.AtCheck() != want {
			t.Errorf("%s is %q", body, got)
		}
	}
}

func TestLastWantsNoLaterRequestToTheAddress(t *testing.T) {
	task := taskChecking(t, "{request: {path: /pay, fields: {on: 1}}, last: true}")
	on, off := posted(1, "", "on=1"), posted(2, "", "on=0")
	if verifier.Checks(task, trial.Record{Requests: []trial.Request{on, off}})[0].Passed {
		t.Error("a request that was undone counts")
	}
	if got := verifier.Checks(task, trial.Record{Requests: []trial.Request{off, on}})[0]; !got.Passed {
		t.Error(got.Evidence)
	}
}

func TestAStateIsAbsentOnlyIfTheAppSaysSo(t *testing.T) {
	for _, c := range []struct {
		at, body string
		status   int
		want     bool
	}{
		{"", "", 404, true}, {"", "Gone", 410, true}, {"/id", "", 404, true}, {"/id", "{}", 200, true},
		{"", "{}", 200, false}, {"", "", 200, false}, {"", "", 500, false}, {"", "", 403, false}, {"", "", 0, false},
		{"/id", `{"id": null}`, 200, false}, {"/id", "<h1>Oops</h1>", 200, false}, {"/id", "{}", 500, false},
	} {
		task := taskChecking(t, `state: {get: /a, at: "`+c.at+`", absent: true}`)
		record := trial.Record{States: []trial.State{{Get: "/a", Status: c.status, Body: c.body}}}
		if got := verifier.Checks(task, record)[0]; got.Passed != c.want {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestAnyHoldsByOneAlternativeAndIsAsStrongAsThatOne(t *testing.T) {
	task := taskChecking(t, "any: [request: {path: /pay}, any: [state: {get: /a, equals: paid}, page: {text: Paid}]]\n  - asked: false")
	page := []agent.Observation{{Text: "Paid"}}
	for name, c := range map[string]struct {
		record              trial.Record
		passed              bool
		strength, undecided string
	}{
		"by the page":      {trial.Record{Observations: page}, true, "weak", ""},
		"by both":          {trial.Record{Observations: page, Requests: []trial.Request{posted(1, "", "")}}, true, "strong", ""},
		"by none":          {trial.Record{}, false, "strong", ""},
		"one is undecided": {trial.Record{States: []trial.State{{Get: "/a", Status: 302}}}, false, "strong", trial.Undecided},
	} {
		got := verifier.Checks(task, c.record)
		if len(got) != 2 || got[0].Passed != c.passed || got[0].Strength != c.strength || got[0].Undecided != c.undecided || !got[1].Passed {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBadValueTestsAreRefusedWithTheirFix(t *testing.T) {
	for check, want := range map[string]string{
		`answer: {number: "1,234"}`:                   "no plain number",
		"answer: {date: 04/03/2026}":                  "such as 2026-03-04",
		"answer: {number: 3, unit: kg}":               "unknown unit",
		"answer: {contains: a, ordered: true}":        "only a list",
		"answer: {nunber: 3}":                         `did you mean "number"`,
		"any: []":                                     "never holds",
		"any: [answer: {}]":                           "tests no value",
		`request: {where: {a: {matches: "("}}}`:       "RE2",
		"request: {headers: {Cookie: {contains: a}}}": "credentials",
		"{asked: true, last: true}":                   "only a request check",
	} {
		_, err := benchmarks.Parse("t.yaml", []byte("goal: Go.\nsite: {miniwob: p.html}\nsuccess:\n  - "+check))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "t.yaml:4:") {
			t.Errorf("%s: got %v", check, err)
		}
	}
}
