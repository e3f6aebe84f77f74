package executor_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

func TestTextIsGivenOnlyIfItChangedSinceTheObservation(t *testing.T) {
	v := open(t, `<button onclick="this.after('Late words')">Show</button>`, executor.Options{})
	texts := func() string {
		collect, ok := v.TextIfChanged()
		if !ok {
			t.Fatal("the document counts as replaced")
		}
		return strings.Join(collect(v.ctx), "")
	}
	if got := texts(); got != "" {
		t.Errorf("an unchanged page gave %q", got)
	}
	click := agent.Action{Kind: agent.Click, Ref: v.element("Show").Ref}
	if _, err := v.Aim(v.ctx, click); err != nil {
		t.Fatal(err)
	}
	if _, err := v.Do(v.ctx, click, true); err != nil {
		t.Fatal(err)
	}
	if got := texts(); !strings.Contains(got, "Late words") {
		t.Errorf("a changed page gave %q", got)
	}
}
