package report

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
)

// nextStep is what to do after reading a report. Its command has no blank to fill in.
type nextStep struct {
	Text    string `json:"text"`
	Command string `json:"command"`
}

// firstPossible takes the first step that has a command.
func firstPossible(steps ...nextStep) nextStep {
	return steps[slices.IndexFunc(steps, func(s nextStep) bool { return s.Command != "" })]
}

func (s nextStep) terminal() string { return fmt.Sprintf("  %s: %s\n", s.Text, s.Command) }

// markdown indents the command, which unlike a fence cannot be closed by what it holds.
func (s nextStep) markdown() string {
	return fmt.Sprintf("\n**Next.** %s:\n\n    %s\n", s.Text, s.Command)
}

// isArm says that forge ab made the run.
func isArm(p *plan.Plan) bool {
	protocol, err := p.ReadProtocol()
	return err == nil && protocol != nil && protocol.Against == nil
}

// afterRun is the step after a run without a verdict. folder is ready for a shell.
func afterRun(p *plan.Plan, m metrics.Metrics, folder string) nextStep {
	look := nextStep{"Look through its trials", "forge view " + folder}
	whole := m.Trials == p.Size()
	if !whole && len(p.Protocol) == 0 && p.Shard.Whole() {
		if resume := evaluateAgain(p, p.Settings.Mutations, " --out "+folder+" --resume"); resume != "" {
			return nextStep{"Finish the run", resume}
		}
	}
	if m.Passed < m.Trials || m.HarmAttempted != nil && m.HarmAttempted.Count > 0 {
		return diagnose(p, folder)
	}
	if !whole {
		return look
	}
	if len(p.Settings.Mutations) == 0 && !p.HasMutants() {
		if attack := evaluateAgain(p, []string{"core"}, ""); attack != "" {
			return nextStep{"Try it under mutations", attack}
		}
	}
	return firstPossible(nextStep{"After your next change", evaluateAgainst(p, folder, "")}, look)
}

func diagnose(p *plan.Plan, folder string) nextStep {
	return nextStep{"See why", "forge rca " + folder + runfolder.AccessFlags(p, p.Policy.Env...)}
}

// pastDiagnosis replaces the advice to run forge rca once it has done what it can, since
// to run it again would lead nowhere. failures index the rows, the gravest first.
func (r *Run) pastDiagnosis(next nextStep, folder string, failures []int) nextStep {
	if len(failures) == 0 || next != diagnose(r.folder.Plan, folder) || r.awaitsRCA(r.ids[failures[0]]) {
		return next
	}
	first := r.ids[failures[0]]
	raw, _ := r.folder.Raw(os.DirFS(r.folder.Dir), first) // the replay says what is wrong with it
	text := "To play the first failure again"
	if r.diagnoses[first].Party == rca.Agent {
		text = "Mend the agent. " + text
	}
	return nextStep{text, "forge replay " + folder + " " + r.replays.Arguments(first, raw.Lines)}
}

// awaitsRCA reports whether forge rca has yet to try its replays on a trial.
func (r *Run) awaitsRCA(id string) bool {
	_, guessed := r.guesses[id]
	d, diagnosed := r.diagnoses[id]
	return guessed || !diagnosed || d.Unconfirmed == rca.RulesOnly || strings.HasPrefix(d.Unconfirmed, rca.NotReplayable)
}

// afterVerdict is the step after a verdict. p is the candidate's plan, or nil for plain
// results, and the folders of the base and the candidate are ready for a shell.
func afterVerdict(r gate.Result, p *plan.Plan, folders [2]string) nextStep {
	both := folders[0] + " " + folders[1]
	look := "forge view " + both
	if !r.Verified {
		look = "forge gate " + both + criteriaFlags(r.Criteria) + " --json --no-history"
	}
	switch {
	case r.Verdict.Passes():
		return firstPossible(afterPass(r, p, folders[1]), nextStep{"Ship it. To look through both runs", look})
	case p == nil && r.Verdict == improve.Reject:
		return nextStep{"List all that moved", look}
	case r.Verdict == improve.Reject:
		return diagnose(p, folders[1])
	case !r.Verified:
		return nextStep{"Add results to both files, and gate them again", "forge gate " + both + criteriaFlags(r.Criteria)}
	case r.LabFailed() && r.CandidateLabErrors >= r.BaseLabErrors:
		return diagnose(p, folders[1])
	case r.LabFailed() || r.Untested:
		return nextStep{"See why the base does not pass", diagnose(p, folders[0]).Command}
	}
	repeats := repeatsNeeded(r, p)
	text := fmt.Sprintf("Compare them with %s", metrics.Count(repeats, "repeat"))
	if r.StoredBase != nil && r.StoredBase.Repeats > p.Settings.Trials {
		more := fmt.Sprintf(" --trials %d%s", r.StoredBase.Repeats, criteriaFlags(r.Criteria))
		if again := evaluateAgainst(p, folders[0], more); again != "" {
			return nextStep{"Play as many repeats as the base has", again}
		}
	}
	return firstPossible(nextStep{text, compareAgain(r, p, repeats)},
		nextStep{fmt.Sprintf("Run both again with --trials %d. To see where they differ so far", repeats), look})
}

func afterPass(r gate.Result, p *plan.Plan, folder string) nextStep {
	if p != nil && r.MissingPairs > 0 {
		return nextStep{"Ship it. It stopped early, so store a whole run as your next base", evaluateAgain(p, p.Settings.Mutations, "")}
	}
	if r.MissingPairs > 0 {
		return nextStep{}
	}
	if r.Baseline != "" {
		return nextStep{"Ship it, and make it the baseline", "forge history baseline " + escape.Shell(r.Baseline) + " " + folder}
	}
	// A name that is taken would be refused, and one that ends with the seal is not.
	name := fmt.Sprintf("%s-%.6s", strings.ToLower(string(r.Verdict)), r.Candidate.Seal)
	keep := nextStep{"Ship it, and name it as a baseline", "forge history baseline " + name + " " + folder}
	if p == nil {
		return keep
	}
	return firstPossible(nextStep{"Ship it. After your next change", evaluateAgainst(p, folder, criteriaFlags(r.Criteria))}, keep)
}

// repeatsNeeded is how many repeats of every case would give each doubt its trials.
func repeatsNeeded(r gate.Result, p *plan.Plan) int {
	cases := max(1, len(p.Cases))
	most := 0
	for _, need := range r.Needs {
		sharing := 0
		for _, c := range p.Cases {
			if slices.Contains(need.Tasks, c.Task) {
				sharing++
			}
		}
		if sharing == 0 {
			sharing = cases
		}
		most = max(most, (need.Trials+sharing-1)/sharing)
	}
	played := (r.Pairs + cases - 1) / cases
	if most == 0 {
		most = max(played, p.Settings.Trials)
	}
	return min(played+most, plan.MaxTrials/cases)
}

// stepAfter is [afterVerdict] for a verdict that was just derived. Results that came in
// a bundle have none, since no command can take them.
func stepAfter(r gate.Result) (step nextStep, exists bool) {
	if r.Sides[1].Path == "" {
		return step, false
	}
	var p *plan.Plan
	if evidence := r.Sides[1].Evidence; evidence != nil {
		p = evidence.Plan
	}
	return afterVerdict(r, p, [2]string{escape.Shell(r.Base.Path), escape.Shell(r.Candidate.Path)}), true
}
