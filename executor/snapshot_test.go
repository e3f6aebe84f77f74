package executor_test

import (
	"reflect"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

const orderForm = `<style></style><form><p id=total>Total 5</p><input id=note aria-label=Note><input type=checkbox id=gift aria-label=Gift>
<button id=next type=button>Next</button></form><div id=layer style="position:fixed;inset:0;translate:100% 0"></div>
<script>const rule = (text) => document.styleSheets[0].insertRule(text)</script>`

func (v *visit) look() {
	v.t.Helper()
	var err error
	if v.page, err = v.Observe(v.ctx); err != nil {
		v.t.Fatal(err)
	}
}

// The page sends only what differs from its last reading, so each kind of change
// must lead to the observation that a first look would give.
func TestLaterObservationEqualsAFirstOne(t *testing.T) {
	for name, change := range map[string]string{
		"value":          "$('note').value = 'Ring twice'",
		"tick":           "$('gift').checked = true",
		"focus":          "$('note').focus()",
		"subject":        "$('total').textContent = 'Total 9'",
		"name":           "$('next').textContent = 'Skip'",
		"removal":        "$('gift').remove()",
		"order":          "$('note').before($('next'))",
		"place by sheet": "rule('#next { margin-left: 90px }')",
		"cover by sheet": "rule('#layer { translate: none !important }')",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			described := func(v *visit) any {
				for i := range v.page.Elements {
					v.page.Elements[i].Ref = ""
				}
				return []any{v.page.Text, v.page.Elements}
			}
			later := open(t, orderForm+"<script>onSignal(() => {"+change+"})</script>", executor.Options{})
			later.look()
			before := described(later)
			later.signal()
			later.look()
			later.look()
			want := described(open(t, orderForm+"<script>"+change+"</script>", executor.Options{}))
			if got := described(later); !reflect.DeepEqual(got, want) || reflect.DeepEqual(got, before) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestCoverThatAnAimMetIsObserved(t *testing.T) {
	t.Parallel()
	v := open(t, orderForm+`<div id=spare></div><script>onSignal(() => rule('#spare { position: fixed; inset: 0 }'))</script>`, executor.Options{})
	v.signal()
	if effect := v.click("Next"); effect.Reason != agent.TargetCovered || !v.element("Next").Covered {
		t.Errorf("got %+v, and then saw %+v", effect, v.element("Next"))
	}
}
