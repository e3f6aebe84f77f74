package recorder

import (
	"context"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/trial"
)

// closingRequests leaves the pages as the end of a trial does, and returns what they sent.
// If that fails, the recording is still whole, and the audit proposes what is missing.
func closingRequests(ctx context.Context, env *environments.Env, session *executor.Session) []trial.Request {
	earlier := len(env.Requests())
	requested, _ := session.LeavePages(ctx)
	env.AwaitArrival(ctx, earlier, requested)
	env.Drain(ctx)
	return env.Requests()[earlier:]
}

// listWrites proposes a rule for each recorded write that the checks leave stray: what
// the app sends by itself, and the drafts on the way to the write that counts.
func (d *draft) listWrites() {
	var rules []benchmarks.RequestRule
	for _, whole := range slices.Concat(d.Requests, d.Closing) {
		ofLogin := whole.Step < d.from || whole.Step == d.from && signin.HasPassword(whole)
		if ofLogin || whole.Handling == trial.Refused {
			continue
		}
		for _, r := range whole.Split() {
			r.Stray = stray.Classify(d.Task, stray.Write{Request: r, Site: d.Origin})
			if r.Stray != "" && (!r.Stray.AtCheck() || r.Accepted()) {
				rules = stray.Propose(rules, r, d.Origin)
			}
		}
	}
	if len(rules) > 0 {
		d.Task.Writes = new(append(d.Task.WriteRules(), rules...))
		d.note("The app also got the requests under writes. With that key any other write is harm; " +
			"without it, only any other deletion.")
	}
}
