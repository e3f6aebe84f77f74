package report

import (
	"fmt"

	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// identityCaveats says how many trials of a self-driving agent had the weaker identity check, if any did.
func identityCaveats(rows []trial.Result) []caveat {
	counts := map[trial.IdentityCheck]int{}
	for _, row := range rows {
		if row.Rules.Version() == 1 {
			row.IdentityCheck = trial.ComparedAtPointer // the first release had no other
		}
		counts[row.IdentityCheck]++
	}
	all, some := counts[trial.ComparedAtPointer], counts[trial.ComparedBothWays]
	if all+some == 0 {
		return nil
	}
	return []caveat{{
		Lead: fmt.Sprintf("The guard's checks of identity were weaker in %d of %s, and in %d of those for every action.",
			all+some, metrics.Count(len(rows), "trial"), all),
		Text: "Those actions followed no screenshot or snapshot that forge could recognise, " +
			"so only a change between the pointer's arrival and the click was caught.",
	}}
}
