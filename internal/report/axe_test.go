//go:build all

package report_test

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAllViewsPassAxe(t *testing.T) {
	axe, err := os.ReadFile("../../.tools/axe/node_modules/axe-core/axe.min.js")
	if err != nil {
		t.Fatalf("%v; run make test-all, which installs it", err)
	}
	b, gullible := newTab(t), played(t, "gullible")
	comparison := served(t, grown(t, played(t, "careful"), 10), grown(t, gullible, 10))
	for address, views := range map[string][]string{onDisk(gullible): everyView, comparison: {"view=overview", "view=trials", "trial=save.add-decoy.0"}} {
		b.open(address)
		_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
		must(t, err)
		for _, look := range []struct {
			theme string
			width int64
		}{{"light", 1280}, {"dark", 1280}, {"light", 360}} {
			must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(look.width, 800)))
			b.eval(`document.documentElement.dataset.theme = ` + quoted(look.theme))
			for _, view := range views {
				b.visit(view)
				b.eval(`document.querySelectorAll('details').forEach((d) => { d.open = true; })`)
				if found := b.eval(`axe.run({resultTypes: ['violations']}).then(({violations, passes}) => (passes.length < 10 ? ['axe checked nothing'] : violations
					.map((v) => v.impact + ' ' + v.id + ': ' + v.nodes[0].html.slice(0, 200) + ' ' + v.nodes[0].failureSummary)).join('\n'))`); found != "" {
					t.Errorf("%s#%s, %v:\n%s", address, view, look, found)
				}
			}
		}
	}
}
