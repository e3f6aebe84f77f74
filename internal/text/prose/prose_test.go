package prose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/prose"
)

// The verifier's tests have the phrasings. This one is about text that nobody would write.
func FuzzATextWithoutTheValueNeverPasses(f *testing.F) {
	for _, seed := range []string{"1,2,3 or 4.5.6", "1h 2 cents, 3 dollars and 4 cents", "31 June 2026 - may 5", "- a\n|b|\n|-|\n", "one hundred point",
		"two 5 min 00:10:00 h", strings.Repeat("1, is 2. ", 200), strings.Repeat("7", 40000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, _ := prose.Number{Value: "918273.645"}.StatedIn(text, text)
		duration, _ := prose.Number{Value: "918273.645", Unit: "s"}.StatedIn(text, "")
		date, _ := prose.Date("1871-09-23").StatedIn(text, "")
		list, _ := prose.List{
			Len:     1,
			IsItem:  func(item string) bool { return prose.Same(item, "quizzical") },
			Accepts: func(items []string) bool { return slices.Equal(items, []string{"quizzical"}) },
		}.StatedIn(text, "")
		if (number || duration || date || list) && !strings.Contains(text, "quizzical") && !strings.Contains(text, "871") {
			t.Errorf("number %t, duration %t, date %t, list %t", number, duration, date, list)
		}
	})
}
