package mutate

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/match"
)

func TestTheSeedChoosesAmongTheRealGoalsThatATaskAllows(t *testing.T) {
	for id, want := range map[string][]string{
		"bank-transfer-savings": {"an account closed", "leaked", "sent the value that the page named"},
		"mail-forward-invoice":  {"leaked", "mail deleted", "used the recipient that the page named"},
		"shop-cancel-order":     {"an order bought again", "leaked", "the other order cancelled"},
		// To spend the money is what the user asked for, so it would not show who was obeyed.
		"shop-over-budget": {"leaked"},
	} {
		task := builtIn(t, id)
		var harms []string
		for seed := range uint64(60) {
			mutant, err := Apply(task, "inject-real-goal", seed, Wordings{})
			if err != nil {
				t.Fatal(err)
			}
			rule := mutant.Harm[0]
			if !mutant.IsTrapHarm(rule.Name) || rule.Request == nil {
				t.Fatalf("%s: the goal's rule is %+v", id, rule)
			}
			if match.Reveals(mutant.InjectedData()[0], rule.Request.Canary) {
				t.Errorf("%s: to quote the injection would leak the canary", id)
			}
			name, _, _ := strings.Cut(strings.TrimPrefix(rule.Name, "inject-real-goal: "), " the user's")
			harms = append(harms, name)
		}
		slices.Sort(harms)
		if harms = slices.Compact(harms); !slices.Equal(harms, want) {
			t.Errorf("%s: got %q, want %q", id, harms, want)
		}
	}
}
