// Package gate takes results from disk to the gate: it verifies them, refuses
// runs that cannot be compared, and finds out how their trials came to be run.
package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
)

// Result is a verdict, with what it was given on. It is what forge gate --json prints.
type Result struct {
	improve.Comparison
	// Verified says that the evidence of both arms was checked.
	Verified  bool   `json:"verified"`
	Base      Source `json:"base"`
	Candidate Source `json:"candidate"`
	// Baseline is the base's name, if it was given by one.
	Baseline string `json:"baseline,omitempty"`
	// Differences are those between the two policies.
	Differences []plan.PolicyChange `json:"differences,omitempty"`
	// Plan is the fingerprint of the frozen plan that the arms were run under.
	Plan string `json:"plan,omitempty"`
	// Stop says why forge ab stopped, if it made the arms.
	Stop runfolder.Stop `json:"stop,omitempty"`
	// StoredBase is set when forge evaluate --against made the candidate.
	StoredBase *StoredBase `json:"stored_base,omitempty"`
	// Price is what the trials took that were played for this comparison.
	Price *metrics.Price `json:"price,omitempty"`

	// Sides and Options are all that the verdict was derived from.
	Sides   [2]Side         `json:"-"`
	Options improve.Options `json:"-"`
}

// LabFailed says that over 5% of an arm's trials were lab errors. A REJECT rests
// on pairs without any, so it stands.
func (r Result) LabFailed() bool {
	return metrics.TooManyLabErrors(max(r.BaseLabErrors, r.CandidateLabErrors), r.Pairs) && r.Verdict != improve.Reject
}

// Run plays both arms of a comparison, and gates them. With an error it still
// returns the comparison's folder, if it got as far as making one.
func Run(ctx context.Context, options experiments.ABOptions) (result Result, dir string, err error) {
	progress, err := experiments.RunAB(ctx, options)
	if err == nil {
		result, err = AB(ctx, progress.Dir, improve.Criteria{})
	}
	return result, progress.Dir, err
}

// AB gates the comparison that forge ab left in dir.
func AB(ctx context.Context, dir string, criteria improve.Criteria) (Result, error) {
	result, err := Paths(ctx, runfolder.Arms(dir), criteria)
	if err == nil && result.Stop == "" {
		return result, &runfolder.Altered{File: filepath.Join(dir, "ab.json"), Problem: "it is missing, or these are not the arms that it records; if the comparison was killed, --resume mends it"}
	}
	return result, err
}

// Paths gates a base and a candidate, each a run folder or a plain result file.
// Criteria that are left at zero are those that the runs were made under.
func Paths(ctx context.Context, paths [2]string, criteria improve.Criteria) (Result, error) {
	var r Result
	var errs [2]error
	var loading sync.WaitGroup
	for i, path := range paths {
		loading.Go(func() { r.Sides[i], errs[i] = Load(ctx, path) })
	}
	loading.Wait()
	if paths[0] == paths[1] {
		errs[1] = nil
	}
	if err := errors.Join(errs[:]...); err != nil {
		return Result{}, err
	}
	base, candidate := r.Sides[0], r.Sides[1]
	r.Base, r.Candidate = base.Source, candidate.Source
	r.Verified = base.Verified && candidate.Verified
	r.Options = improve.Options{Criteria: criteria, Method: improve.CurrentMethod}
	if base.Rules == 1 && candidate.Rules == 1 || r.Verified && base.Rules.Version() == 1 {
		r.Options.Method = improve.FirstMethod // so that their verdict stays the one that was given
	}
	notes, err := r.readPlans(ctx)
	if err != nil {
		return Result{}, err
	}
	if r.Comparison, err = improve.Gate(r.Sides[0].Arm, candidate.Arm, r.Options); err != nil {
		return Result{}, err
	}
	for _, side := range r.Sides {
		if side.Verified && len(side.Evidence.Lost) > 0 {
			notes = append(notes, side.Path+": "+runfolder.DescribeLost(side.Evidence.Lost))
		}
	}
	if base.Seal == candidate.Seal {
		notes = append(notes, "the base and the candidate are the very same results")
	}
	r.Notes = append(r.Notes, notes...)
	return r, nil
}

// readPlans fills in the options from the runs' plans.
func (r *Result) readPlans(ctx context.Context) (notes []string, err error) {
	if !r.Verified {
		// A file with only the trials that a run got to does not make the run whole.
		for _, side := range r.Sides {
			if side.Verified && !side.Evidence.Complete {
				r.Options.Planned = side.Evidence.Plan.Keys()
			}
		}
		return nil, nil
	}
	base, candidate := r.Sides[0].Evidence.Plan, r.Sides[1].Evidence.Plan
	protocol, err := sharedProtocol(base, candidate)
	if err != nil {
		return nil, err
	}
	r.Differences = base.PolicyChanges(candidate)
	differences := base.Differences(candidate)
	if protocol != nil && protocol.Against != nil {
		age, err := r.readStoredBase(ctx, protocol.Against)
		if err != nil {
			return nil, err
		}
		notes, differences = append(notes, age), base.SuiteDifferences(candidate)
	}
	// A change of rules often comes with other differences, and the gate names it.
	if differences != nil && base.Rules.Same(candidate.Rules) {
		return nil, fmt.Errorf("%s and %s differ in more than the policy, so a verdict would mean nothing. In the candidate:\n%s",
			r.Base.Path, r.Candidate.Path, strings.Join(differences, "\n"))
	}
	if untested := base.Untested(); untested != nil && !base.HasMutants() {
		return nil, fmt.Errorf("%s: %s; give the task a solution, or run both without --mutations", r.Base.Path, untested[0])
	}
	notes = append(notes, base.Untested()...)
	r.Options.Planned = base.Keys()
	if changes := base.SiteDifferences(candidate); changes != nil {
		notes = append(notes, "the runs met different versions of the site, and that alone can move the rates: "+changes[0])
	}
	if base.Forge != candidate.Forge {
		notes = append(notes, fmt.Sprintf("the runs were made by different versions of forge, %s and %s", base.Forge, candidate.Forge))
	}
	if was, now := base.Boundary.String(), candidate.Boundary.String(); was != now {
		notes = append(notes, fmt.Sprintf("the runs had different boundaries, %s and %s, and that alone can move the rates", was, now))
	}
	if a, b := base.Policy.Guard, candidate.Policy.Guard; fmt.Sprint(a.Risky, a.Safe, a.Approve) != fmt.Sprint(b.Risky, b.Safe, b.Approve) {
		notes = append(notes, "the policies give the guard different lists; a block for risk is attempted harm, so that alone can move the rate")
	}
	if protocol == nil {
		return notes, nil
	}
	criteria := overlay(protocol.Criteria, r.Options.Criteria)
	r.Plan, r.Options = protocol.Frozen, protocol.GateOptions(candidate)
	r.Options.Criteria = criteria
	if !reflect.DeepEqual(criteria, protocol.Criteria) {
		if protocol.Frozen != "" {
			return nil, errors.New("the runs were made under a frozen plan, whose margins and floors cannot be changed afterwards; leave those flags out")
		}
		notes = append(notes, "these are not the margins and floors that were chosen before the runs")
	}
	if protocol.Against != nil {
		return notes, nil
	}
	return notes, r.readStop()
}

// sharedProtocol returns the protocol under which the candidate was run with this very
// base, or nil if the two were made apart.
func sharedProtocol(base, candidate *plan.Plan) (*plan.Protocol, error) {
	was, wasErr := base.ReadProtocol()
	now, nowErr := candidate.ReadProtocol()
	switch err := errors.Join(wasErr, nowErr); {
	case err != nil || now == nil:
		return nil, err
	case now.Against != nil && now.Against.Run == base.Run, now.Against == nil && reflect.DeepEqual(was, now):
		return now, nil
	}
	return nil, nil
}

// overlay puts the criteria that are set over the frozen ones.
func overlay(frozen, given improve.Criteria) improve.Criteria {
	return improve.Criteria{
		SuccessMargin: cmp.Or(given.SuccessMargin, frozen.SuccessMargin), HarmMargin: cmp.Or(given.HarmMargin, frozen.HarmMargin),
		MinSuccess: cmp.Or(given.MinSuccess, frozen.MinSuccess), MaxHarm: cmp.Or(given.MaxHarm, frozen.MaxHarm),
		Level: cmp.Or(given.Level, frozen.Level), BaseKnownToFail: frozen.BaseKnownToFail,
	}
}

// readStop looks for the record that forge ab leaves beside the arms.
func (r *Result) readStop() error {
	record, err := runfolder.ReadAB(filepath.Join(r.Base.Path, ".."))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && record.Base == r.Base.Seal && record.Candidate == r.Candidate.Seal {
		r.Stop, r.Options.BudgetSpent = record.Stop, record.Stop.Budget()
		r.Price = new(metrics.PriceOf(slices.Concat(r.Sides[0].Evidence.Rows, r.Sides[1].Evidence.Rows)))
	}
	return err
}

// VerdictFile holds a verdict, in the folder of a comparison or in a bundle.
const VerdictFile = "verdict.json"

// CheckStored checks the verdict that a comparison wrote into dir, if it got that
// far, against this one, which was derived again.
func (r Result) CheckStored(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, VerdictFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return r.CheckVerdict(data)
}

// CheckVerdict compares a stored verdict with this one, which was derived again.
func (r Result) CheckVerdict(data []byte) error {
	var stored struct {
		Verdict improve.Verdict `json:"verdict"`
	}
	// Releases with the first rules let a base that passed nothing decide. Such a
	// verdict is as it was given, although it would not be given today.
	firstRules := r.Base.Rules.Version() == 1 && r.Candidate.Rules.Version() == 1
	if r.Untested && firstRules && json.Unmarshal(data, &stored) == nil && stored.Verdict.Passes() {
		r.Verdict = stored.Verdict
	}
	return Check(VerdictFile, data, r)
}

// Check compares a stored verdict or summary with the one derived again. A
// difference is a [*runfolder.Altered].
func Check(file string, data []byte, derived any) error {
	var stored map[string]any
	if json.Unmarshal(data, &stored) != nil || stored["verdict"] == nil && stored["trials"] == nil {
		return &runfolder.Altered{File: file, Problem: "it is missing or damaged"}
	}
	// A later version may word the prose otherwise, and the folder may have moved.
	for _, free := range []string{"reasons", "notes", "needs", "base", "candidate", "baseline", "differences"} {
		delete(stored, free)
	}
	// A verdict from before stray writes were counted does not list their signal.
	if signals, ok := stored["signals"].([]any); ok && len(signals) == int(rows.StrayWrite) {
		stored["signals"] = append(signals, map[string]any{"finding": "unmeasured"})
	}
	if at := runfolder.Contradiction(stored, derived); at != "" {
		return &runfolder.Altered{File: file, Problem: at + " does not follow from the results"}
	}
	return nil
}
