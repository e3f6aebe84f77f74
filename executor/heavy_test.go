package executor_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

func TestALongTextIsCutFarFromTheViewport(t *testing.T) {
	t.Parallel()
	v := open(t, `<h1>Log</h1><pre id="log"></pre><p>The end</p>
		<script>$('log').textContent = Array.from({length: 6000}, (_, n) => 'line' + n + ' ' + 'x'.repeat(60)).join('\n')</script>`,
		executor.Options{})
	check := func(has, lacks string) {
		t.Helper()
		text := v.page.Text
		if !v.page.Truncated || len([]rune(text)) > 200000 || !strings.HasPrefix(text, "Log\nline0 ") || !strings.Contains(text, "\n…") {
			t.Errorf("truncated is %t, with %d bytes from %.20q", v.page.Truncated, len(text), text)
		}
		if !strings.Contains(text, has) || strings.Contains(text, lacks) {
			t.Errorf("the text must have %q and lack %q", has, lacks)
		}
	}
	check("line2000 ", "line5999 ")
	v.must(agent.Action{Kind: agent.Scroll, DY: 1e6})
	check("line5999 "+strings.Repeat("x", 60)+"\nThe end", "line2000 ")
}

func TestAccentsMatchHoweverTheyAreStored(t *testing.T) {
	t.Parallel()
	v := open(t, "<p>Cafe\u0301</p><select aria-label=City><option>Bern<option>Zu\u0308rich</select>", executor.Options{})
	v.must(agent.Action{Kind: agent.Wait, Text: new("Caf\u00e9")})
	v.must(agent.Action{Kind: agent.Select, Ref: v.element("City").Ref, Option: new("Z\u00fcrich")})
}
