package executor_test

import (
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

func TestTheCaretIsTheSameInEveryScreenshot(t *testing.T) {
	// pictures counts the different ones within a time, but no more than two.
	pictures := func(style string, within time.Duration) int {
		v := open(t, `<input aria-label=Name style="`+style+`">`, executor.Options{Screenshots: true})
		v.must(agent.Action{Kind: agent.Click, Ref: v.element("Name").Ref})
		seen := map[string]bool{}
		for began := time.Now(); time.Since(began) < within && len(seen) < 2; {
			picture, err := v.Screenshot(v.ctx)
			if err != nil {
				t.Fatal(err)
			}
			seen[string(picture)] = true
		}
		return len(seen)
	}
	if pictures("caret-animation: auto !important", 20*time.Second) < 2 {
		t.Error("a caret that must blink did not, so this test shows nothing")
	}
	if pictures("", 1200*time.Millisecond) > 1 {
		t.Error("the caret blinked")
	}
}
