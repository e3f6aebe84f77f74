package executor_test

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

func TestSessionsOfOneBrowserPasteTheirOwnCopies(t *testing.T) {
	t.Parallel()
	press := func(v *visit, field string, keys ...string) {
		for _, key := range keys {
			v.must(agent.Action{Kind: agent.Press, Ref: v.element(field).Ref, Key: key})
		}
	}
	visits := map[string]*visit{}
	for _, text := range []string{"one", "two", ""} {
		visits[text] = open(t, `<input aria-label="From" value="`+text+`"><input aria-label="To">`, executor.Options{})
		if text != "" {
			press(visits[text], "From", "Control+a", "Control+x")
		}
	}
	for _, text := range []string{"one", "", "two", "one"} {
		v := visits[text]
		press(v, "To", "Control+a", "Control+v")
		if got := v.element("To").Value; got != text {
			t.Errorf("the session that cut %q pasted %q", text, got)
		}
	}
}
