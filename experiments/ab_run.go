package experiments

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// abRun is a comparison in progress. Arrays of two hold the base, then the
// candidate.
type abRun struct {
	options  Options
	protocol plan.Protocol
	arms     [2]*job
	// copies keep the arms from reading what the other wrote.
	copies [2]*armCopy
	pairs  []plan.Pair

	started     time.Time
	spentBefore time.Duration
	lastStop    runfolder.Stop

	mu       sync.Mutex
	progress Progress
	stop     runfolder.Stop
	// next is the first pair that has not started, and running counts those that
	// have and are not finished.
	next, running int
	tokens        int
	// waiting holds the results that the monitor has yet to see, and watched
	// counts the pairs that it has.
	waiting [2]map[trial.Key]trial.Result
	monitor *improve.Monitor
	watched int
}

// errDecided ends the trials in flight, whose results can change nothing.
var errDecided = errors.New("the comparison is decided")

func (ab *abRun) elapsed() time.Duration { return ab.spentBefore + time.Since(ab.started) }

// recall counts the trials of an earlier attempt.
func (ab *abRun) recall() error {
	for side, arm := range ab.arms {
		rows, err := runfolder.Rows(arm.folder.Dir)
		if err != nil {
			return err
		}
		ab.waiting[side] = map[trial.Key]trial.Result{}
		for _, row := range rows {
			ab.count(side, row)
		}
	}
	// A budget that was spent stays spent, or resuming would be a second look.
	if ab.lastStop.Budget() {
		ab.stop = ab.lastStop
	}
	ab.options.report(ab.progress)
	return nil
}

func (ab *abRun) count(side int, result trial.Result) {
	ab.progress.Done++
	for _, usage := range result.AllUsage() {
		_, tokens, _ := usage.Spent()
		ab.tokens += tokens
	}
	if !ab.protocol.EarlyStop {
		return
	}
	ab.waiting[side][result.Key] = result
	for ; ab.watched < len(ab.pairs); ab.watched++ {
		key := ab.pairs[ab.watched].Key()
		base, hasBase := ab.waiting[0][key]
		candidate, hasCandidate := ab.waiting[1][key]
		if !hasBase || !hasCandidate {
			return
		}
		delete(ab.waiting[0], key)
		delete(ab.waiting[1], key)
		if ab.monitor.Add(base, candidate) {
			ab.stop = runfolder.Decided
		}
	}
}

func (ab *abRun) run(ctx context.Context, l *lab.Lab) error {
	ab.started = time.Now()
	err := lab.Drain(ctx, ab.options.Jobs, ab.take, func(ctx context.Context, pair plan.Pair) error {
		return ab.play(ctx, l, pair)
	})
	switch {
	case errors.Is(err, errDecided):
		return nil
	case err != nil && ab.stop != runfolder.Decided:
		ab.stop = runfolder.Interrupted
	case ab.stop == runfolder.Interrupted:
		ab.stop = runfolder.Completed
	}
	return err
}

// take returns the next pair to play. A pair that has started is always
// finished: to cut it off would drop the slow trials, which tend to be failures.
func (ab *abRun) take() (plan.Pair, bool) {
	ab.mu.Lock()
	defer ab.mu.Unlock()
	for ; ab.next < len(ab.pairs) && ab.stop == runfolder.Interrupted; ab.next++ {
		pair := ab.pairs[ab.next]
		hasBase, hasCandidate := ab.arms[0].folder.Has(pair.Key()), ab.arms[1].folder.Has(pair.Key())
		if hasBase && hasCandidate {
			continue
		}
		if budget := ab.spentBudget(); budget != "" && !hasBase && !hasCandidate {
			// While others run, their share of the tokens is only a guess. This worker
			// retires, and the last one decides.
			if budget != runfolder.OutOfTokens || ab.running == 0 {
				ab.stop = budget
			}
			break
		}
		ab.next++
		ab.running++
		return pair, true
	}
	return plan.Pair{}, false
}

// spentBudget names the budget that has no room for one more pair.
func (ab *abRun) spentBudget() runfolder.Stop {
	p := ab.protocol
	perPair := 2 * ab.tokens / max(1, ab.progress.Done)
	switch {
	case p.MaxTrials > 0 && 2*(ab.next+1) > p.MaxTrials:
		return runfolder.OutOfTrials
	case p.MaxTime > 0 && ab.elapsed() >= time.Duration(p.MaxTime):
		return runfolder.OutOfTime
	case p.MaxTokens > 0 && ab.tokens+(ab.running+1)*perPair > p.MaxTokens:
		return runfolder.OutOfTokens
	}
	return ""
}

func (ab *abRun) play(ctx context.Context, l *lab.Lab, pair plan.Pair) error {
	for _, side := range ab.order(pair) {
		arm := ab.arms[side]
		if arm.folder.Has(pair.Key()) {
			continue
		}
		result, err := arm.playAndStore(func() (evidence.Trial, error) {
			return arm.playFromCopy(ctx, l, pair.Trial, ab.copies[side])
		})
		if err != nil {
			return err
		}
		if ab.finish(side, result) {
			return errDecided
		}
	}
	ab.mu.Lock()
	defer ab.mu.Unlock()
	ab.running--
	return nil
}

// copyProjects gives each arm whose agent can be remade its own copy of its project.
func (ab *abRun) copyProjects(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for side, arm := range ab.arms {
		if a := arm.options.Agent; a.Remake != nil {
			group.Go(func() (err error) {
				ab.copies[side], err = newArmCopy(ctx, a.Policy, ab.arms[1-side].options.Agent.Policy.Dir)
				return err
			})
		}
	}
	return group.Wait()
}

func (ab *abRun) removeCopies() {
	var removing sync.WaitGroup
	for _, files := range ab.copies {
		removing.Go(files.remove)
	}
	removing.Wait()
}

// playFromCopy plays a trial from the configuration that was frozen, whatever an
// earlier one wrote. The check is for a write that went round the copy, by an
// absolute path, and for an edit by the user.
func (j *job) playFromCopy(ctx context.Context, l *lab.Lab, t plan.Trial, files *armCopy) (evidence.Trial, error) {
	a := j.options.Agent
	err := errors.Join(ctx.Err(), j.plan.CheckPolicyFiles(a.Policy))
	if err == nil && files != nil {
		err = files.check()
	}
	if err == nil && files != nil {
		own, remove, copyErr := files.forTrial()
		if copyErr != nil {
			return evidence.Trial{}, &trial.LabError{Code: trial.AgentNotStarted, Message: copyErr.Error()}
		}
		defer remove()
		a, err = a.Remake(own)
	}
	if err != nil {
		return evidence.Trial{}, fmt.Errorf("before trial %s of %s: %w", t.Key().ID(), j.folder.Dir, err)
	}
	return j.play(ctx, l, t, a)
}

func (ab *abRun) finish(side int, result trial.Result) (decided bool) {
	ab.mu.Lock()
	defer ab.mu.Unlock()
	ab.count(side, result)
	ab.progress.Latest = ab.arms[side].unattached.shown(result)
	ab.options.report(ab.progress)
	return ab.stop == runfolder.Decided
}
