package verifier

import (
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// replyMismatch judges a request by the body of the app's reply.
func replyMismatch(rule benchmarks.RequestRule, r trial.Request) mismatch {
	response := r.Response
	switch {
	case response != nil && response.Unread != "":
		return mismatch{"forge could not read the app's reply, as " + response.Unread, trial.Undecided}
	case response != nil && response.OverLimit != "":
		return mismatch{why: "the app's reply is past the limit of " + response.OverLimit}
	case r.Refusal != "" && !expectsRefusal(rule, r):
		return mismatch{why: "the app refused it with " + match.Cut(r.Refusal, 300)}
	case rule.Response == nil:
		return mismatch{}
	case response == nil:
		return mismatch{why: "the app's reply has no body"}
	}
	result := document{noun: "reply", body: response.Body}.test(*rule.Response)
	if result.Passed {
		return mismatch{}
	}
	return mismatch{why: "in the app's reply " + result.Evidence}
}

// expectsRefusal reports whether the rule's response is about the refusal itself. One that
// only tests the rest of the reply, such as an id, does not excuse it.
func expectsRefusal(rule benchmarks.RequestRule, r trial.Request) bool {
	test := rule.Response
	if test == nil || test.Absent || r.Refusal == "" || r.AppStatus >= http.StatusInternalServerError {
		return false
	}
	namesWholeReply := test.At == "" && len(test.Equals) > 0
	return namesWholeReply || test.Holds(r.Refusal)
}

// describeResponse says what a rule wants of the reply.
func describeResponse(test benchmarks.ValueCheck) string {
	if test.At == "" {
		return "whose reply " + describeTest("", test.ValueTest)
	}
	return "whose reply at " + test.At + " " + describeTest(test.At, test.ValueTest)
}

// missingOperation says which writes the browser sent, when none had the wanted name.
func missingOperation(name string, record trial.Record) string {
	var sent []string
	for _, r := range record.Requests {
		for _, o := range r.Operations {
			if !o.Read && o.Name != "" && !slices.Contains(sent, o.Name) {
				sent = append(sent, o.Name)
			}
		}
	}
	evidence := "none matched; the browser sent no operation " + name
	if len(sent) > 0 {
		evidence += ", only the writes " + match.Excerpt(strings.Join(sent, ", "))
	}
	return evidence
}
