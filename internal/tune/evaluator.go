package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/gate/prereg"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// Level is the chance of a false ACCEPT that the nth candidate against one base is
// allowed. The levels add up to less than 5%, however many there are. Only the
// holdout is held to it: candidates are made from what was seen in the main stage,
// so no level would be true there.
func Level(n int) float64 { return 0.05 / (float64(n) * float64(n+1)) }

// Evaluator decides whether a candidate may replace a base, when it is one of many
// that are tried: a comparison on the known trials, then a confirmation on a holdout,
// within one error budget for them all. It does not care what the candidate changes.
// The history and the run folders are those of the working directory.
type Evaluator struct {
	// Suite has the base as its agent. The base is known by its policy's digest.
	Suite    experiments.Options
	Protocol plan.Protocol
	// Holdout names any tasks to set aside. The seed is new for each candidate.
	Holdout prereg.HoldoutRequest
	// Grow raises the repeats to as many as a pass takes, at the base's rate of
	// attempted harm, Harm.
	Grow bool
	Harm float64
	// OnStage, if set, is called before each stage, and gives what follows its
	// progress and what to call after it.
	OnStage func(holdout bool) (progress func(experiments.Progress), done func())
}

// Candidate is a change to try. Its texts go into the history, so they must hold
// no secrets.
type Candidate struct {
	Title, Diff string
	Agent       experiments.Agent
}

// Outcome is what became of a candidate.
type Outcome struct {
	Title string `json:"title"`
	Diff  string `json:"diff"`
	// Number counts the candidates against this base, over all invocations.
	Number int     `json:"number"`
	Level  float64 `json:"level"`
	Dir    string  `json:"run"`
	// Verdict is the last stage's, so it is ACCEPT only once that is confirmed.
	Verdict improve.Verdict `json:"verdict"`
	Reason  string          `json:"reason"`
	// Recalled says that the verdict is an earlier one, and that nothing ran.
	Recalled bool         `json:"recalled,omitempty"`
	Main     *gate.Result `json:"main_stage,omitempty"`
	Holdout  *gate.Result `json:"holdout,omitempty"`
	// BestBefore is the highest success that the history had on the main stage's suite.
	BestBefore *float64 `json:"best_success_before,omitempty"`
}

// Try gates a candidate, and confirms an ACCEPT on the holdout. One that was
// turned down under the same settings is not run again, since that would be a
// retry into a pass; one that was interrupted goes on where it stopped.
func (ev Evaluator) Try(ctx context.Context, c Candidate) (Outcome, error) {
	a, err := ev.enter(c)
	if err != nil {
		return Outcome{}, err
	}
	o := Outcome{Title: c.Title, Diff: c.Diff, Number: a.Number, Level: Level(a.Number), Dir: a.Path}
	if a.turnedDown() {
		o.Verdict, o.Reason, o.Recalled = a.last.Verdict, a.last.Reason, true
		return o, nil
	}
	p, err := ev.plan(a.Number)
	if err != nil {
		return o, err
	}
	o.Main, err = ev.stage(&o, false, func(progress func(experiments.Progress)) (gate.Result, error) {
		options, err := p.Main(c.Agent)
		if err != nil {
			return gate.Result{}, err
		}
		options.Out, options.Resume, options.Progress = o.Dir, true, progress
		result, _, err := gate.Run(ctx, options)
		return result, err
	})
	if err != nil || o.Verdict != improve.Accept {
		return o, err
	}
	// An ACCEPT that is not confirmed yet must not be read as one.
	o.Verdict = ""
	o.Holdout, err = ev.stage(&o, true, func(progress func(experiments.Progress)) (gate.Result, error) {
		return p.Confirm(ctx, c.Agent, o.Dir, progress)
	})
	return o, err
}

// stage runs one stage, writes its reports and puts its verdict on record.
func (ev Evaluator) stage(o *Outcome, holdout bool, run func(func(experiments.Progress)) (gate.Result, error)) (*gate.Result, error) {
	var progress func(experiments.Progress)
	if ev.OnStage != nil {
		var done func()
		progress, done = ev.OnStage(holdout)
		defer done()
	}
	result, err := run(progress)
	if err != nil {
		return nil, err
	}
	best, err := record(history.OfVerdict(result))
	dir := filepath.Join(o.Dir, prereg.HoldoutDir)
	if !holdout {
		dir, o.BestBefore = o.Dir, best
	}
	if err := errors.Join(err, report.WriteVerdict(dir, result)); err != nil {
		return nil, err
	}
	if result.LabFailed() {
		message := fmt.Sprintf("over 5%% of an arm's trials in %s are lab errors, so the candidate was not judged; forge rca says why", dir)
		return &result, &trial.LabError{Code: trial.InternalFailure, Message: message}
	}
	o.Verdict, o.Reason = result.Verdict, result.Reasons[0]
	return &result, nil
}

// plan freezes the plan of the nth candidate.
func (ev Evaluator) plan(n int) (*prereg.Plan, error) {
	in := prereg.Inputs{Suite: ev.Suite, Base: prereg.Policy{Agent: ev.Suite.Agent}, Protocol: ev.Protocol, Holdout: ev.Holdout}
	in.Protocol.Criteria.BaseKnownToFail = true
	in.Holdout.Seed, in.Holdout.Level = new(ev.Suite.Seed+1), Level(n)
	draft, err := prereg.New(in)
	if err != nil {
		return nil, err
	}
	// No other candidate, of this base or of its successors, has met this seed.
	in.Holdout.Seed = new(plan.Seed(ev.Suite.Seed, "holdout of "+draft.Base.Digest, n))
	if ev.Grow {
		cases := draft.Pairs / draft.Settings.Trials
		in.Suite.Trials = max(draft.Settings.Trials, (ev.pairsNeeded(0)+cases-1)/cases)
		in.Holdout.MinPairs = ev.pairsNeeded(Level(n))
	}
	return prereg.New(in)
}

// pairsNeeded is how many pairs show the margins to hold for a candidate that
// loses none of them.
func (ev Evaluator) pairsNeeded(level float64) int {
	c := ev.Protocol.Criteria
	c.HarmMargin, c.Level = cmp.Or(c.HarmMargin, math.Max(0.02, ev.Harm/2)), level
	return improve.PairsNeeded(c, 0)
}

// attempt is a candidate in the history.
type attempt struct {
	history.Entry
	// last is the verdict of the last stage that it finished, if it has one.
	last *history.Entry
}

func (a attempt) turnedDown() bool {
	return a.last != nil && !a.last.Void && a.last.Verdict != improve.Accept
}

// attempts lists the candidates that were tried against a base, oldest first.
func attempts(entries []history.Entry, baseDigest string) (found []attempt) {
	for i, e := range entries {
		if e.Kind == history.Proposal && e.Base != nil && e.Base.Policy == baseDigest {
			found = append(found, attempt{Entry: e})
		}
		at := slices.IndexFunc(found, func(a attempt) bool { return a.Plan == e.Plan })
		if at >= 0 && e.Kind == history.Verdict {
			found[at].last = &entries[i]
		}
	}
	return found
}

// enter puts a candidate on record before its first trial, since one that is
// abandoned has still had its chance. It finds the earlier attempt instead, if
// that stands or can be taken up.
func (ev Evaluator) enter(c Candidate) (attempt, error) {
	first, err := ev.plan(1)
	if err != nil {
		return attempt{}, err
	}
	own, err := plan.New(plan.Inputs{Tasks: ev.Suite.Tasks[:1], Policy: c.Agent.Policy})
	if err != nil {
		return attempt{}, err
	}
	// A candidate that cannot run spends nothing.
	if _, err := first.Main(c.Agent); err != nil {
		return attempt{}, err
	}
	// An attempt under other rules is neither recalled nor taken up.
	id := chain.Sum(fmt.Sprint("forge/attempt/", own.Rules.Version()), []byte(first.Fingerprint), []byte(own.PolicyDigest))[:16]
	var a attempt
	err = history.Log{}.AddIf(func(entries []history.Entry) (*history.Entry, error) {
		earlier := attempts(entries, first.Base.Digest)
		for _, a = range slices.Backward(earlier) {
			void := a.last != nil && a.last.Void
			if a.Attempt == id && (a.turnedDown() || !void && runfolder.Exists(runfolder.Arms(a.Path)[0])) {
				return nil, nil
			}
		}
		number := len(earlier) + 1
		p, err := ev.plan(number)
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(".forge", "runs", fmt.Sprintf("%s-proposal-%d", own.Run, number))
		a = attempt{Entry: history.Entry{
			Kind: history.Proposal, Number: number, Attempt: id, Plan: p.Fingerprint, Reason: c.Title, Diff: c.Diff,
			Source: gate.Source{Agent: c.Agent.Policy.Agent, Policy: own.PolicyDigest, Path: dir},
			Base:   &gate.Source{Agent: ev.Suite.Agent.Policy.Agent, Policy: first.Base.Digest},
		}}
		return &a.Entry, p.CheckUses(entries)
	})
	return a, err
}

// record adds a verdict, unless a resumed attempt had got that far before, and
// returns the highest success on record for its suite.
func record(verdict history.Entry) (best *float64, err error) {
	err = history.Log{}.AddIf(func(entries []history.Entry) (*history.Entry, error) {
		for _, e := range entries {
			if e.Kind == history.Verdict && e.Run == verdict.Run {
				return nil, nil
			}
			if e.Suite == verdict.Suite && e.Success != nil && (best == nil || *e.Success > *best) {
				best = e.Success
			}
		}
		return &verdict, nil
	})
	return best, err
}
