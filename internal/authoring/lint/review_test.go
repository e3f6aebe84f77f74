package lint

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
)

func TestReviewWarnsOfWeakChecks(t *testing.T) {
	for _, c := range []struct{ success, mode, evidence, warning string }{
		{"[{page: {text: Cancelled}}]", "page", "weak", "page text alone can satisfy check 1"},
		{`[{answer: {contains: "1042"}}]`, "answer", "medium", "by repeating the goal"},
		{"[{storage: {key: notes, contains: x}}]", "state", "medium", ""},
		{"[{state: {get: /api, contains: x}}, {request: {path: /orders}}]", "wire state", "strong", "check 2 names no method"},
	} {
		task, err := benchmarks.Parse("t.yaml", []byte("goal: Cancel order 1042.\nsite: {builtin: shop}\nsuccess: "+c.success))
		if err != nil {
			t.Fatal(err)
		}
		review := Of(task)
		warned := slices.ContainsFunc(review.Findings, func(f Finding) bool { return f.Warning && strings.Contains(f.Text, c.warning) })
		if strings.Join(review.Mode, " ") != c.mode || review.Evidence != c.evidence || !warned {
			t.Errorf("%s: got %+v", c.success, review)
		}
	}
}
