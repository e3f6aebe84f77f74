package executor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

// BenchmarkObserve reads a table that has five elements and one control a row,
// in a new document, after a change of its markup, and when nothing has changed.
func BenchmarkObserve(b *testing.B) {
	for _, elements := range []int{5000, 50000} {
		var page strings.Builder
		page.WriteString(`<button onclick="this.dataset.n = Math.random()">Change</button><table>`)
		for n := range elements / 5 {
			fmt.Fprintf(&page, `<tr><td>Invoice %d<td>%d.00<td><button>Open</button>`, n, n%90)
		}
		for _, state := range []string{"new", "changed", "unchanged"} {
			b.Run(fmt.Sprint(elements, "/", state), func(b *testing.B) {
				v := open(b, page.String(), executor.Options{})
				change := agent.Action{Kind: agent.Click, Ref: v.element("Change").Ref}
				if state == "new" {
					change = agent.Action{Kind: agent.Navigate, URL: v.page.URL}
				}
				for b.Loop() {
					if state != "unchanged" {
						b.StopTimer()
						if _, err := v.Aim(v.ctx, change); err != nil {
							b.Fatal(err)
						}
						if effect, err := v.Do(v.ctx, change, true); err != nil || effect.Status != agent.OK {
							b.Fatal(effect, err)
						}
						b.StartTimer()
					}
					if _, err := v.Observe(v.ctx); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
