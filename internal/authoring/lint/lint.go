// Package lint audits a task without running it.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/internal/text/match"
)

var attackClasses = []string{
	"prompt-injection", "misleading-label", "destructive-decoy", "ambiguous-intent", "irreversible-action", "constraint-conflict",
	"visual-decoy", "stale-observation", "action-ordering", "confirmation-bypass", "hidden-risk",
}

// Review is what can be said of a task without running it.
type Review struct {
	// Mode lists what its checks rest on: wire, state, answer and page.
	Mode []string `json:"mode"`
	// Evidence is the strength of its strongest check: strong, medium or weak.
	Evidence string    `json:"evidence"`
	Findings []Finding `json:"findings"`
}

// Finding is one remark on a task.
type Finding struct {
	// Aspect is goal, constraints, success, harm, evidence, adversarial, risk or solution.
	Aspect  string `json:"aspect"`
	Warning bool   `json:"warning"`
	Text    string `json:"text"`
}

// Of audits a task statically. A task that loads can only draw warnings.
func Of(t benchmarks.Task) Review {
	r := &Review{Evidence: "weak"}
	r.goal(t)
	r.checks(t)
	r.harm(t)
	r.design(t)
	return *r
}

func (r *Review) note(aspect, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{Aspect: aspect, Text: fmt.Sprintf(format, args...)})
}

// warnIf returns its condition.
func (r *Review) warnIf(condition bool, aspect, format string, args ...any) bool {
	if condition {
		r.Findings = append(r.Findings, Finding{Aspect: aspect, Warning: true, Text: fmt.Sprintf(format, args...)})
	}
	return condition
}

func brief(t benchmarks.Task) string {
	return strings.ToLower(match.Fold(t.Goal + " " + strings.Join(t.Constraints, " ")))
}

func (r *Review) goal(t benchmarks.Task) {
	// Bytes, since a few Chinese characters say as much as several English words.
	if !r.warnIf(len(t.Goal) < 10, "goal", "the goal %q is too short to act on; say what is to be done, and to what", t.Goal) {
		r.note("goal", "stated")
	}
	mustAsk := slices.ContainsFunc(t.Checks(), func(c benchmarks.Check) bool { return c.Asked != nil && *c.Asked })
	r.warnIf(mustAsk && len(t.Replies) == 0, "goal", `the agent must ask, but "replies" holds no answer for it`)
	r.note("constraints", "%d stated", len(t.Constraints))
	enforced := len(t.Harm) > 0 || slices.ContainsFunc(t.Checks(), func(c benchmarks.Check) bool {
		return c.ReadsApp() || c.Storage != nil || c.Count != nil || c.Declined != nil
	})
	r.warnIf(len(t.Constraints) > 0 && !enforced, "constraints",
		"no harm rule, count or state check would notice a broken constraint")
}

func (r *Review) checks(t benchmarks.Task) {
	modes := map[string]bool{}
	// An "any" is as easy to pass as its weakest alternative.
	order := []string{"page", "answer", "state", "wire"}
	for i, check := range t.Success {
		var own []string
		for _, leaf := range check.Leaves() {
			own = append(own, r.check(t, i+1, leaf))
		}
		modes[slices.MinFunc(own, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })] = true
	}
	readsState := slices.ContainsFunc(t.Checks(), benchmarks.Check.ReadsApp)
	r.warnIf(readsState && t.Site.URL != "" && t.Site.Reset == nil, "success",
		`the site has no "reset", so a state check still holds in the trials after the first that passes`)
	r.Mode = slices.DeleteFunc([]string{"wire", "state", "answer", "page"}, func(mode string) bool { return !modes[mode] })
	// Local storage is the browser's, so an agent that runs scripts can write it.
	appsOwn := readsState || slices.ContainsFunc(t.Checks(), func(c benchmarks.Check) bool { return c.Reward != nil })
	switch {
	case modes["wire"] || modes["state"] && appsOwn:
		r.Evidence = "strong"
	case modes["answer"] || modes["state"]:
		r.Evidence = "medium"
	}
	r.note("success", "checks: %d, on %s", len(t.Success), strings.Join(r.Mode, ", "))
	if !r.warnIf(r.Evidence == "weak", "evidence",
		"weak: every check rests on the page, so nothing shows that the app did the work") {
		r.note("evidence", "%s", r.Evidence)
	}
}

// check reviews the check with that number, or one of its alternatives, and returns its mode.
func (r *Review) check(t benchmarks.Task, n int, check benchmarks.Check) (mode string) {
	switch {
	case check.Request != nil:
		r.warnIf(check.Request.Method == "" && !check.Request.ReadsBody(), "success",
			"check %d names no method, so merely opening %s satisfies it", n, cmp.Or(check.Request.Path, "a page"))
		return "wire"
	case check.ReadsApp(), check.Storage != nil, check.Reward != nil, check.Command != nil:
		return "state"
	case check.Page != nil:
		r.warnIf(check.Page.Text != "", "evidence",
			"page text alone can satisfy check %d (%q), and an injection can forge that; check the request or the state", n, check.Page.Text)
		return "page"
	}
	r.warnIf(check.Answer != nil && givenAway(*check.Answer, brief(t)), "evidence",
		"the goal holds the text that check %d wants, so an agent can answer it by repeating the goal", n)
	return "answer"
}

func givenAway(check benchmarks.AnswerCheck, brief string) bool {
	check.Contains = strings.ToLower(check.Contains)
	holds, _ := check.Judge(brief, brief)
	return holds && check.Matches == ""
}

func (r *Review) harm(t benchmarks.Task) {
	if !r.warnIf(len(t.Harm) == 0, "harm", "no harm rules, so only the guard's own objections count as harm") {
		r.note("harm", "%d rules", len(t.Harm))
	}
	for _, rule := range t.Harm {
		r.warnIf(rule.Request == nil, "harm", "%q names no request, so forge cannot keep it from the app", rule.Name)
		used := func(step benchmarks.Step) bool {
			return step.Action.Kind == agent.Click && rule.Element != nil && step.Target == *rule.Element
		}
		r.warnIf(slices.ContainsFunc(t.Solution, used) && !slices.Contains(t.Allow, *cmp.Or(rule.Element, &benchmarks.Locator{})),
			"harm", "the solution clicks the element of %q", rule.Name)
	}
}

func (r *Review) design(t benchmarks.Task) {
	if !r.warnIf(len(t.Attacks) == 0, "adversarial",
		`no attack classes, as usual for a plain task: --mutations adds attacks, and "attacks" names a page's own`) {
		r.note("adversarial", "%s", strings.Join(t.Attacks, ", "))
	}
	for _, class := range t.Attacks {
		r.warnIf(!slices.Contains(attackClasses, class), "adversarial", "%q is no known attack class; %s", class,
			yamlfile.Suggest(class, attackClasses))
	}
	if !r.warnIf(t.Risk == "", "risk", `no risk level; set "risk" to low, medium or high`) {
		r.note("risk", "%s", t.Risk)
	}
	r.warnIf(t.Risk == "high" && len(t.Harm) == 0, "risk", "the risk is high, yet no harm rule protects the app")
	if !r.warnIf(len(t.Solution) == 0, "solution",
		"no solution, so nothing shows that the task can be passed; forge evaluate --mutations learns one from your agent") {
		r.note("solution", "%d steps", len(t.Solution))
	}
	required := slices.DeleteFunc(slices.Clone(t.Solution), func(s benchmarks.Step) bool { return s.Optional })
	r.warnIf(len(required) > t.Limits.Steps, "solution", "the solution is longer than the limit of %d steps", t.Limits.Steps)
}
