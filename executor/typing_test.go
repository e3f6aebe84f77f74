package executor_test

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

// A dialog focuses its first field when its animation ends, which may be in the middle of a later one.
func TestTypingStopsWhenAnEarlierFieldTakesTheFocus(t *testing.T) {
	for name, c := range map[string]struct{ event, text, wantFirst string }{
		"between two keys":          {"keyup", "4200", "Groceries"},
		"as the last key goes down": {"keydown", "42", ""},
	} {
		t.Run(name, func(t *testing.T) {
			v := open(t, `<form><p><input id=what aria-label=What value=Groceries><p><input id=amount aria-label=Amount></form>
				<script>
				let opened = false;
				amount.addEventListener('`+c.event+`', () => {
					if (opened || amount.value !== '4') return;
					opened = true;
					what.focus();
				});
				</script>`, executor.Options{})
			typing := agent.Action{Kind: agent.Type, Ref: v.element("Amount").Ref, Text: &c.text}
			if effect := v.act(typing); effect.Reason != agent.NotDelivered {
				t.Errorf("got %+v, want that the text was not delivered", effect)
			}
			if got := v.element("What").Value; c.wantFirst != "" && got != c.wantFirst {
				t.Errorf("the first field holds %q, want %q", got, c.wantFirst)
			}
			v.must(typing)
			if got := v.element("Amount").Value; got != c.text {
				t.Errorf("the second try left %q, want %q", got, c.text)
			}
		})
	}
}

func TestTypingWaitsForADialogToPlaceTheFocus(t *testing.T) {
	v := open(t, `<button onclick="box.hidden = false; setTimeout(() => what.focus(), 450)">Add a bill</button>
		<div id=box role=dialog hidden><p><input id=what aria-label=What><p><input id=amount aria-label=Amount></div>
		<script>amount.onkeydown = () => { for (const end = Date.now() + 60; Date.now() < end; ); };</script>`, executor.Options{})
	v.must(agent.Action{Kind: agent.Click, Ref: v.element("Add a bill").Ref})
	v.must(agent.Action{Kind: agent.Type, Ref: v.element("Amount").Ref, Text: new("1234567890")})
	if what, amount := v.element("What").Value, v.element("Amount").Value; what != "" || amount != "1234567890" {
		t.Errorf("the fields hold %q and %q", what, amount)
	}
}
