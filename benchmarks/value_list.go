package benchmarks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
)

func (r tester) list(t ValueTest, value any) (holds bool, why string) {
	if t.List == nil {
		return true, ""
	}
	text, isText := value.(string)
	if !isText {
		return r.items(t, asList(value))
	}
	if document, ok := prose.JSON(text); ok {
		parsed, _ := match.ParseJSON(document)
		if object, isObject := parsed.(map[string]any); isObject && len(object) == 1 {
			parsed = slices.Collect(maps.Values(object))[0] // as in {"books": [...]}
		}
		if items, isList := parsed.([]any); isList {
			return r.items(t, items)
		}
	}
	return prose.List{
		Len: len(t.List),
		IsItem: func(item string) bool {
			const longest = 1000
			isIt := func(test ValueTest) bool { return test.isWhole() && r.passes(test, item) }
			return len(item) <= longest && slices.ContainsFunc(t.List, isIt)
		},
		Accepts: func(texts []string) bool {
			items := make([]any, len(texts))
			for i, text := range texts {
				items[i] = text
			}
			holds, _ := r.items(t, items)
			return holds
		},
	}.StatedIn(text, r.goal)
}

func asList(value any) []any {
	if items, isList := value.([]any); isList || value == nil {
		return items
	}
	return []any{value}
}

// passes tests an item of a list, which has no goal of its own.
func (r tester) passes(t ValueTest, item any) bool {
	holds, _ := tester{loose: r.loose}.test(t, item)
	return holds
}

// items gives each test an item of its own. Two tests may fit the same item, so one that
// is taken is passed on if its holder can have another.
func (r tester) items(t ValueTest, items []any) (holds bool, why string) {
	if len(items) != len(t.List) {
		return false, fmt.Sprintf("it is a list of %d, not %d", len(items), len(t.List))
	}
	holders := map[int]int{}
	var assign func(test int, tried map[int]bool) bool
	assign = func(test int, tried map[int]bool) bool {
		for i, item := range items {
			if tried[i] || t.Ordered && i != test || !r.passes(t.List[test], item) {
				continue
			}
			tried[i] = true
			if holder, taken := holders[i]; !taken || assign(holder, tried) {
				holders[i] = test
				return true
			}
		}
		return false
	}
	for test := range t.List {
		if !assign(test, map[int]bool{}) {
			return false, fmt.Sprintf("the wanted item %d is missing, or out of its place", test+1)
		}
	}
	return true, ""
}
