package executor

import (
	"regexp"
	"testing"
)

// The scripts share one scope, in which a second function of a name silently replaces the first.
func TestNoTwoScriptsDeclareOneFunction(t *testing.T) {
	declared := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)^\s?(?:async )?function (\w+)`).FindAllStringSubmatch(outsideScript(), -1) {
		if declared[found[1]] {
			t.Errorf("%s is declared twice", found[1])
		}
		declared[found[1]] = true
	}
	if !declared["isUnchanged"] {
		t.Error("the guard's functions were not found")
	}
}
