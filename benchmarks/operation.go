package benchmarks

import (
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// Parts returns what the rest of the rule is tested on: the request itself or, for a rule
// with an operation, each operation of that name as a request of its own.
func (rule RequestRule) Parts(r trial.Request) []trial.Request {
	if rule.Operation == "" {
		return []trial.Request{r}
	}
	var parts []trial.Request
	for _, part := range r.Split() {
		if len(part.Operations) == 1 && part.Operations[0].HasName(rule.Operation) {
			parts = append(parts, part.AsOperation())
		}
	}
	return parts
}

func (rule RequestRule) matchesOperation(r trial.Request, siteOrigin string) bool {
	parts := rule.Parts(r)
	rule.Operation = ""
	return slices.ContainsFunc(parts, func(part trial.Request) bool { return rule.Matches(part, siteOrigin) })
}

func (c *checker) operation(path string, rule RequestRule) {
	c.require(strings.HasPrefix(rule.Operation, "${") || !strings.ContainsAny(rule.Operation, " \t\n{}()*"), path+"/operation",
		"operation is one name: a GraphQL root field such as cancelOrder, a JSON-RPC method, or a persisted query's name or hash")
	if rule.Response != nil {
		c.valueCheck(path+"/response", *rule.Response)
	}
}
