package report

import (
	"fmt"
	"slices"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/trial"
)

// caveat is something to know before trusting a run's rates. It quotes nothing
// that was recorded.
type caveat struct {
	Lead string `json:"lead"`
	Text string `json:"text"`
	// Grave caveats change how the headline is to be read, so they stand right below it.
	Grave bool `json:"grave,omitempty"`
}

const biasedSample = "The rates rest on the rest, which may be a biased sample."

// verdictCaveats say what the paired rates of a verdict leave out.
func verdictCaveats(r gate.Result) []caveat {
	found := []caveat{}
	if lost := r.Pairs - r.ScoredPairs; metrics.TooManyLabErrors(lost, r.Pairs) {
		lead := fmt.Sprintf("The lab lost %d of %s: %s in the base, %d in the candidate.",
			lost, metrics.Count(r.Pairs, "pair"), metrics.Count(r.BaseLabErrors, "trial"), r.CandidateLabErrors)
		found = append(found, caveat{lead, biasedSample, true})
	}
	if len(r.Signals) > int(rows.HarmAttempted) {
		if harm := r.Signals[rows.HarmAttempted].LeftOut; harm != [2]int{} {
			lead := fmt.Sprintf("Harm that the rates leave out: %s in the base, %d in the candidate.", metrics.Count(harm[0], "trial"), harm[1])
			found = append(found, caveat{lead, "A lab error or a stop left each without a pair.", true})
		}
	}
	return found
}

// caveats takes the verdict that the run is shown with, or nil. A verdict says itself
// whether trials are lacking, and how many the lab lost.
func caveats(p *plan.Plan, s metrics.Summary, results []trial.Result, verdict *gate.Result) []caveat {
	found := []caveat{}
	add := func(grave bool, lead, text string) { found = append(found, caveat{lead, text, grave}) }
	switch {
	case s.Trials >= p.Size() || verdict != nil:
	case len(p.Protocol) > 0:
		add(false, fmt.Sprintf("It has %d of its %d planned trials.", s.Trials, p.Size()),
			"It is one arm of a comparison, which stops once it is decided or its budget is spent.")
	default:
		add(true, fmt.Sprintf("The run is incomplete: it has %d of its %d trials.", s.Trials, p.Size()), "Its rates may still move.")
	}
	if verdict == nil && metrics.TooManyLabErrors(s.LabErrors, s.Trials) {
		add(true, fmt.Sprintf("The lab lost %d of %s.", s.LabErrors, metrics.Count(s.Trials, "trial")), biasedSample)
	}
	if tasks := unaudited(p); len(tasks) > 0 {
		add(false, fmt.Sprintf("Unaudited: %d of %s.", len(tasks), metrics.Count(max(len(s.Tasks), len(tasks)), "task")),
			"Nothing yet shows that such a task can be passed, or that doing nothing fails it; `forge audit` checks that.")
	}
	if p.Untested() != nil {
		add(true, "Mutants are missing.",
			"A solution could not be learnt, or no mutant of it passed the audit; `learned` in plan.json says why.")
	}
	if len(p.Learned) > 0 && p.HasMutants() {
		add(false, "Some mutants come from a learnt solution.",
			"Their task has none, so forge made one of a trial that passed, and audited them; see `learned` in plan.json.")
	}
	if p.Policy.Agent == "cdp" {
		found = append(found, identityCaveats(results)...)
	}
	return found
}

// unaudited lists, by task, the mutations that had not passed forge audit. The built-in
// tasks are audited before a release.
func unaudited(p *plan.Plan) map[string][]string {
	found := map[string][]string{}
	for _, c := range p.Cases {
		if !slices.Contains(p.Audited[c.Task], c.Mutation) {
			found[c.Task] = append(found[c.Task], c.Mutation)
		}
	}
	for _, c := range p.Cases {
		if slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return t.ID == c.TaskID() && builtIn(t) }) {
			delete(found, c.Task)
		}
	}
	return found
}
