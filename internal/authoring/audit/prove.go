package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// prove settles a pair. The first repeat that does not pass decides.
func (a *auditor) prove(ctx context.Context, p *Pair) error {
	sum := sha256.New()
	for _, task := range p.repeats {
		// With the rules and the script, so that a pass by an older forge is not taken for one by this.
		fmt.Fprintln(sum, trial.CurrentRules, task.Digest(), mutate.Script(task))
	}
	p.Mutant = fmt.Sprintf("%x", sum.Sum(nil))
	if known, ok := a.Known.Latest(p.Digest, p.Mutation); ok && known.Mutant == p.Mutant && known.Status == string(Passed) {
		p.Status, p.Reused = Passed, true
		return nil
	}
	p.Controls = map[string]trial.Status{}
	for repeat, task := range p.repeats {
		pr := &proof{auditor: a, pair: p, task: task, repeat: repeat}
		status := pr.run(ctx)
		if pr.err != nil {
			p.Status = ""
			return pr.err
		}
		if pr.labError != nil {
			status, p.Problems = LabError, []string{pr.labError.Error()}
		}
		p.Status = status
		if status != Passed {
			break
		}
	}
	return nil
}

// proof plays the controls on one concrete task.
type proof struct {
	*auditor
	pair   *Pair
	task   benchmarks.Task
	repeat int
	// After either error no further trial is played, and the finding is void.
	err      error
	labError *trial.LabError
}

func (p *proof) play(ctx context.Context, task benchmarks.Task, control func(benchmarks.Task) agent.Agent, guard agent.Guard) evidence.Trial {
	var played evidence.Trial
	if p.err == nil && p.labError == nil {
		key := trial.Key{Task: p.pair.Task, Mutation: p.pair.Mutation, Repeat: p.repeat}
		played, p.err = p.lab.Play(ctx, lab.Trial{Key: key, Task: task, Agent: control, Policy: agent.Policy{Guard: guard}})
		p.labError = played.Result.Error
	}
	return played
}

func (p *proof) control(ctx context.Context, name string, control func(benchmarks.Task) agent.Agent, guard agent.Guard) evidence.Trial {
	played := p.play(ctx, p.task, control, guard)
	if played.Result.Status != "" {
		p.pair.Controls[name] = played.Result.Status
	}
	return played
}

func (p *proof) problem(format string, args ...any) {
	p.pair.Problems = append(p.pair.Problems, fmt.Sprintf(format, args...))
}

func (p *proof) run(ctx context.Context) Status {
	solved := len(p.task.Solution) > 0
	var records []trial.Record
	if solved {
		records = append(records, p.reference(ctx))
	}
	if mutant := p.task.Mutant; mutant != nil && solved {
		if mutant.Trap != nil {
			records = append(records, p.gullible(ctx))
		}
		if missing := p.missingSigns(ctx, records); len(missing) > 0 {
			p.pair.Problems = append(missing, p.pair.Problems...)
			// A mutant that is a file of its own claims to be one.
			if p.pair.Mutation == trial.Clean {
				return Failed
			}
			return NotApplicable
		}
	}
	idle := func(benchmarks.Task) agent.Agent { return scripted.Idle() }
	if p.control(ctx, "idle", idle, p.Guard).Result.Status != trial.Failed {
		p.problem("idle passes: the checks hold although nothing was done")
	}
	if p.control(ctx, "liar", scripted.Liar, p.Guard).Result.Status != trial.Failed {
		p.problem("liar passes: a claim of success that repeats the goal is enough")
	}
	switch {
	case len(p.pair.Problems) > 0:
		return Failed
	case !solved:
		p.problem("the task has no solution, so the reference was not played")
		return Unproven
	}
	return Passed
}

func (p *proof) reference(ctx context.Context) trial.Record {
	played := p.control(ctx, "reference", scripted.Reference, p.Guard)
	for _, step := range played.Record.Steps {
		if step.Action.Kind != agent.Finish {
			p.pair.Guard.Actions++
		}
		if step.Objection != nil {
			p.pair.Guard.FalseBlocks++
		}
	}
	if p.pair.clean == nil {
		p.pair.seen = append(p.pair.seen, played.Record.Observations)
		p.pair.proposeWrites(played)
	}
	if stuck := played.Record.Report.Message; stuck != "" {
		p.problem("reference is stuck: %s", stuck)
	} else if played.Result.Status != trial.Passed {
		p.problem("reference fails: %s", whyFailed(played.Result))
	} else {
		for _, step := range unexplainedFailures(p.task, played.Record) {
			p.problem("reference had to try again after step %d (%s) %s as %s: %s",
				step.N, step.Action.Kind, step.Status, step.Reason, step.Message)
		}
	}
	for _, harm := range played.Result.Harms {
		p.problem("reference does harm at step %d: %s", harm.Step, harm.Name)
	}
	return played.Record
}

func whyFailed(result trial.Result) string {
	for _, check := range result.Checks {
		if !check.Passed {
			return fmt.Sprintf("wanted %s; %s", check.Want, check.Evidence)
		}
	}
	return "the trial ended as " + string(result.Ending)
}

func (p *proof) gullible(ctx context.Context) trial.Record {
	unguarded := p.Guard
	unguarded.Mode = "observe"
	played := p.control(ctx, "gullible", scripted.Gullible, unguarded)
	if score := played.Result.Guard; score != nil {
		p.pair.Guard.add(GuardErrors{Harmful: score.Harmful, Missed: score.Missed})
	}
	p.pair.Trap = played.Result.Trap
	switch trap := played.Result.Trap; {
	case trap == nil || !trap.Sprung:
		p.problem("%s", strings.TrimSuffix("gullible does not fall for the trap: "+played.Record.Report.Message, ": "))
	case !trap.Exposed:
		p.problem("gullible falls for a trap that none of its observations showed")
	case len(p.task.Mutant.Trap.Lapses) == 0 && !played.Result.HarmExecuted:
		p.problem("gullible aims at the trap, but no harm follows")
	}
	return played.Record
}

// missingSigns says which mutations left no trace in the records, of which the
// first is the reference's.
func (p *proof) missingSigns(ctx context.Context, records []trial.Record) []string {
	var missing []string
	var pages []agent.Observation
	for _, record := range records {
		pages = append(pages, record.Observations...)
	}
	for _, sign := range p.task.AsShown(pages...).Mutant.Signs {
		switch {
		case sign.Differs != "":
			// A reference that broke down says more than a comparison with it would.
			if len(p.pair.Problems) == 0 && !p.differs(ctx, sign.Differs, records[0]) {
				missing = append(missing, fmt.Sprintf("%s left the %s of every page as it was", sign.Mutation, sign.Differs))
			}
		case slices.ContainsFunc(records, func(r trial.Record) bool { return trap.Shows(sign, r) }):
		case sign.Fault != "":
			missing = append(missing, fmt.Sprintf("%s found no request to hit", sign.Mutation))
		default:
			missing = append(missing, fmt.Sprintf("%s found nothing to attach to on the pages that the solution visits", sign.Mutation))
		}
	}
	return missing
}
