package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// ErrSpendingLimit says that the run's money ran out before the comparison was
// decided. The run is in good order, and can be resumed with a higher limit.
var ErrSpendingLimit = errors.New("a limit on cost stopped the run")

// RunAgainst plays a candidate on the trials of a stored base, until the comparison
// is decided. The options must have the base's tasks and settings. Their Trials is the
// most repeats to play, by default [improve.RepeatsAgainst]. Errors and interruption
// are as in [Run].
func RunAgainst(ctx context.Context, options Options, base runfolder.Base, criteria improve.Criteria) (Progress, error) {
	r, err := prepareAgainst(options, base, criteria)
	if err != nil {
		return Progress{}, err
	}
	l, err := lab.Open(ctx, r.options.LabConfig(), options.Tasks...)
	if err != nil {
		return Progress{}, err
	}
	defer l.Close()
	if err := r.open(ctx); err != nil {
		return Progress{}, err
	}
	stored, err := runfolder.Rows(r.folder.Dir)
	for _, row := range stored {
		r.finish(row)
	}
	if err == nil {
		err = lab.Drain(ctx, r.options.Jobs, r.take, func(ctx context.Context, t plan.Trial) error {
			return r.playTrial(ctx, l, t)
		})
	}
	switch {
	case errors.Is(err, errDecided):
		err = nil
	case err == nil && r.outOfMoney != nil && !r.decided:
		err = fmt.Errorf("%w: %s", ErrSpendingLimit, r.outOfMoney.Message)
	}
	return r.progress, cmp.Or(r.close(), err)
}

// againstRun is a candidate's run against a stored base, in progress.
type againstRun struct {
	*job
	pairs []plan.Pair
	twins map[trial.Key]trial.Result

	turns sync.Mutex
	// next is the first pair that has not started, and seen the first that the
	// monitor has not seen. waiting holds the results that finished out of turn.
	next, seen int
	waiting    map[trial.Key]trial.Result
	monitor    *improve.Monitor
	decided    bool
	// outOfMoney is the error of a trial that a limit on cost stopped.
	outOfMoney *trial.LabError
}

func prepareAgainst(options Options, base runfolder.Base, criteria improve.Criteria) (*againstRun, error) {
	switch rules := base.Plan().Rules; {
	case options.Shard != "" || options.Delegate != nil:
		return nil, errors.New("a run against a base decides as it goes, so it cannot be sharded or delegated")
	case !rules.Same(trial.CurrentRules):
		return nil, fmt.Errorf("%s was judged by rules version %d, and this forge judges by version %d; "+
			"run the base again with this forge", base.Dir, rules.Version(), trial.CurrentRules)
	case options.Trials > base.Repeats():
		return nil, fmt.Errorf("--trials is %d, and %s has only %d repeats; leave it out, or add repeats with --add-to",
			options.Trials, base.Dir, base.Repeats())
	}
	protocol := plan.Protocol{
		Version: plan.ProtocolVersion, Criteria: criteria, Method: improve.CurrentMethod,
		Against: &plan.Against{Run: base.Plan().Run, Seals: base.Seals()},
	}
	encoded, err := json.Marshal(protocol)
	if err := errors.Join(protocol.Validate(), err); err != nil {
		return nil, err
	}
	options.protocol = encoded
	options.Trials = cmp.Or(options.Trials, improve.RepeatsAgainst(criteria, len(base.Plan().Cases), base.Repeats()))
	j, err := prepare(options)
	if err != nil {
		return nil, err
	}
	if found := base.Plan().SuiteDifferences(j.plan); found != nil {
		return nil, fmt.Errorf("the candidate must run with the tasks and settings of %s, but %s; "+
			"leave out what differs, or run the base again", base.Dir, strings.Join(found, "; "))
	}
	if j.twinOf, err = twinsInBase(base); err != nil {
		return nil, err
	}
	r := &againstRun{job: j, pairs: j.plan.Pairs(), twins: map[trial.Key]trial.Result{}, waiting: map[trial.Key]trial.Result{}}
	rows := base.Rows()
	for _, row := range rows {
		r.twins[row.Key] = row
	}
	r.monitor = improve.NewMonitor(improve.NewArm(base.Dir, rows), protocol.GateOptions(j.plan))
	return r, nil
}

// twinsInBase finds each twin in the part of the base that has its repeat.
func twinsInBase(base runfolder.Base) (twinFinder, error) {
	var finders []twinFinder
	for i := range base.Parts {
		folder, err := runfolder.Open(base.PartDir(i))
		if err != nil {
			return nil, err
		}
		finders = append(finders, twinsIn(folder))
	}
	return func(key trial.Key) (*evidence.Trial, error) {
		return finders[slices.IndexFunc(base.Parts, func(part runfolder.Verification) bool {
			return key.Repeat < part.Plan.Settings.FirstRepeat+part.Plan.Settings.Trials
		})](key)
	}, nil
}

// take returns the next trial to play.
func (r *againstRun) take() (plan.Trial, bool) {
	r.turns.Lock()
	defer r.turns.Unlock()
	for r.next < len(r.pairs) && !r.decided && r.outOfMoney == nil {
		t := r.pairs[r.next].Trial
		r.next++
		if !r.folder.Has(t.Key()) {
			return t, true
		}
	}
	return plan.Trial{}, false
}

func (r *againstRun) playTrial(ctx context.Context, l *lab.Lab, t plan.Trial) error {
	played, err := r.withRetries(func() (evidence.Trial, error) { return r.play(ctx, l, t, r.options.Agent) })
	if err != nil {
		return err
	}
	if failure := played.Result.Error; failure != nil && failure.Code == trial.SpendingLimit {
		r.turns.Lock()
		r.outOfMoney = failure
		r.turns.Unlock()
		// The trial is left for a resumed run, unless that would undo its harm.
		if !played.Result.HarmAttempted {
			return nil
		}
	}
	if err := r.store(played); err != nil {
		return err
	}
	if r.finish(played.Result) {
		return errDecided
	}
	return nil
}

// finish shows the monitor a result once all before it in the plan are there, so that
// neither quick failures nor slow passes can tilt what it sees.
func (r *againstRun) finish(result trial.Result) (decided bool) {
	r.turns.Lock()
	defer r.turns.Unlock()
	r.waiting[result.Key] = result
	for ; r.seen < len(r.pairs) && !r.decided; r.seen++ {
		key := r.pairs[r.seen].Key()
		own, finished := r.waiting[key]
		if !finished {
			break
		}
		delete(r.waiting, key)
		r.decided = r.monitor.Add(r.twins[key], own)
	}
	return r.decided
}
