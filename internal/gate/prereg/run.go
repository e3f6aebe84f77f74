package prereg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// HoldoutDir is where, inside the folder of the main stage, the holdout's goes.
const HoldoutDir = "holdout"

// Options are those that run a suite against a candidate under a protocol.
func Options(suite experiments.Options, candidate experiments.Agent, p plan.Protocol) experiments.ABOptions {
	return experiments.ABOptions{
		Options: suite, Candidate: candidate, Criteria: p.Criteria, NoEarlyStop: !p.EarlyStop,
		MaxTrials: p.MaxTrials, MaxTime: time.Duration(p.MaxTime), MaxTokens: p.MaxTokens, Frozen: p.Frozen,
		EarlyPass: p.EarlyPass,
	}
}

// Main returns the options of [experiments.RunAB] for the main stage: all that is
// not set aside. It refuses a candidate that the plan rules out.
func (p *Plan) Main(candidate experiments.Agent) (experiments.ABOptions, error) {
	now, err := p.planOf(candidate)
	if err != nil {
		return experiments.ABOptions{}, fmt.Errorf("the candidate: %w", err)
	}
	if len(p.Candidates) > 0 && !slices.ContainsFunc(p.Candidates, func(c Item) bool { return c.matches(now) }) {
		return experiments.ABOptions{}, errors.New("the candidate is not one that the plan froze, or has changed since; a plan without --candidate takes any")
	}
	options := Options(p.mainStage(), candidate, p.Protocol)
	options.Frozen = p.Fingerprint
	return options, nil
}

// Confirm runs the candidate against the base on the holdout, into the folder
// [HoldoutDir] of mainDir, and gates the two. mainDir must hold this plan's main
// stage, in which this very candidate passed.
//
// The use is recorded before the first trial, since a run that is abandoned has
// still been seen; one past the allowance is refused. To take up a confirmation
// that was interrupted is no new use.
func (p *Plan) Confirm(ctx context.Context, candidate experiments.Agent, mainDir string, progress func(experiments.Progress)) (gate.Result, error) {
	if p.Holdout == nil {
		return gate.Result{}, errNoHoldout
	}
	main, err := gate.AB(ctx, mainDir, improve.Criteria{})
	if err != nil {
		return gate.Result{}, err
	}
	base, tested := main.Sides[0].Evidence.Plan, main.Sides[1].Evidence.Plan
	now, err := p.planOf(candidate)
	switch {
	case err != nil:
		return gate.Result{}, err
	case main.Plan != p.Fingerprint || order(base) != p.Order || base.Settings.Seed != p.Settings.Seed,
		!policyItem("", tested).matches(now):
		return gate.Result{}, fmt.Errorf("%s is not the main stage of this plan with this candidate", mainDir)
	case !main.Verdict.Passes():
		return gate.Result{}, fmt.Errorf("the holdout is for a candidate that passed on the rest, and the verdict in %s is %s", mainDir, main.Verdict)
	}
	options := Options(p.holdoutStage(), candidate, p.Protocol)
	options.Frozen = p.Fingerprint
	options.Criteria.Level = cmp.Or(p.Holdout.Level, options.Criteria.Level)
	options.Out, options.Resume, options.Progress = filepath.Join(mainDir, HoldoutDir), true, progress
	if err := p.spend(main.Candidate, runfolder.IsAB(options.Out)); err != nil {
		return gate.Result{}, err
	}
	result, _, err := gate.Run(ctx, options)
	return result, err
}

// spend records a use of the holdout, unless it is a begun one that is on record.
func (p *Plan) spend(candidate gate.Source, begun bool) error {
	return history.Log{Project: p.Project}.AddIf(func(entries []history.Entry) (*history.Entry, error) {
		isThisUse := func(e history.Entry) bool { return e.Kind == history.Holdout && e.Run == candidate.Run }
		if begun && slices.ContainsFunc(entries, isThisUse) {
			return nil, nil
		}
		use := history.Entry{Kind: history.Holdout, Source: candidate, Plan: p.Fingerprint, Held: p.heldIDs()}
		return &use, p.CheckUses(entries)
	})
}

// CanConfirm says beforehand whether [Plan.Confirm] would be refused, which spares
// a main stage that could not be confirmed. The suite is the main stage's.
func (p *Plan) CanConfirm(suite experiments.Options) error {
	if p.Holdout == nil {
		return errNoHoldout
	}
	entries, err := history.Log{Project: p.Project}.Entries()
	begun := suite.Resume && runfolder.IsAB(filepath.Join(suite.Out, HoldoutDir))
	if err != nil || begun {
		return err
	}
	return p.CheckUses(entries)
}
