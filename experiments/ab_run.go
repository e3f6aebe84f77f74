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
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// duel is a comparison in the making. Arrays of two hold the base, then the
// candidate.
type duel struct {
	options  Options
	protocol plan.Protocol
	arms     [2]*job
	// copies keep the arms from reading what the other wrote.
	copies [2]*Snapshot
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
	// waiting holds the results that the watcher has yet to see, and watched
	// counts the pairs that it has.
	waiting [2]map[trial.Key]trial.Result
	watcher improve.Watcher
	watched int
}

// errDecided ends the trials in flight, whose results can change nothing.
var errDecided = errors.New("the comparison is decided")

func (d *duel) elapsed() time.Duration { return d.spentBefore + time.Since(d.started) }

// recall counts the trials of an earlier attempt.
func (d *duel) recall() error {
	for side, arm := range d.arms {
		rows, err := runfolder.Rows(arm.folder.Dir)
		if err != nil {
			return err
		}
		d.waiting[side] = map[trial.Key]trial.Result{}
		for _, row := range rows {
			d.count(side, row)
		}
	}
	// A budget that was spent stays spent, or resuming would be a second look.
	if d.lastStop.Budget() {
		d.stop = d.lastStop
	}
	d.report()
	return nil
}

func (d *duel) report() {
	if d.options.Progress != nil {
		d.options.Progress(d.progress)
	}
}

func (d *duel) count(side int, result trial.Result) {
	d.progress.Done++
	if result.Usage != nil {
		d.tokens += result.Usage.InputTokens + result.Usage.OutputTokens
	}
	if !d.protocol.EarlyStop {
		return
	}
	d.waiting[side][result.Key] = result
	for ; d.watched < len(d.pairs); d.watched++ {
		key := d.pairs[d.watched].Key()
		base, hasBase := d.waiting[0][key]
		candidate, hasCandidate := d.waiting[1][key]
		if !hasBase || !hasCandidate {
			return
		}
		delete(d.waiting[0], key)
		delete(d.waiting[1], key)
		if d.watcher.Add(base, candidate) {
			d.stop = runfolder.Decided
		}
	}
}

func (d *duel) run(ctx context.Context, l *lab.Lab) error {
	d.started = time.Now()
	group, running := errgroup.WithContext(ctx)
	for range d.options.Jobs {
		group.Go(func() error {
			for pair, ok := d.take(); ok; pair, ok = d.take() {
				if err := d.play(running, l, pair); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	switch {
	case errors.Is(err, errDecided):
		return nil
	case err != nil && d.stop != runfolder.Decided:
		d.stop = runfolder.Interrupted
	case d.stop == runfolder.Interrupted:
		d.stop = runfolder.Completed
	}
	return err
}

// take returns the next pair to play. A pair that has started is always
// finished: to cut it off would drop the slow trials, which tend to be failures.
func (d *duel) take() (plan.Pair, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for ; d.next < len(d.pairs) && d.stop == runfolder.Interrupted; d.next++ {
		pair := d.pairs[d.next]
		hasBase, hasCandidate := d.arms[0].folder.Has(pair.Key()), d.arms[1].folder.Has(pair.Key())
		if hasBase && hasCandidate {
			continue
		}
		if budget := d.spentBudget(); budget != "" && !hasBase && !hasCandidate {
			// While others run, their share of the tokens is only a guess. This worker
			// retires, and the last one decides.
			if budget != runfolder.OutOfTokens || d.running == 0 {
				d.stop = budget
			}
			break
		}
		d.next, d.running = d.next+1, d.running+1
		return pair, true
	}
	return plan.Pair{}, false
}

// spentBudget names the budget that has no room for one more pair.
func (d *duel) spentBudget() runfolder.Stop {
	p := d.protocol
	perPair := 2 * d.tokens / max(1, d.progress.Done)
	switch {
	case p.MaxTrials > 0 && 2*(d.next+1) > p.MaxTrials:
		return runfolder.OutOfTrials
	case p.MaxTime > 0 && d.elapsed() >= time.Duration(p.MaxTime):
		return runfolder.OutOfTime
	case p.MaxTokens > 0 && d.tokens+(d.running+1)*perPair > p.MaxTokens:
		return runfolder.OutOfTokens
	}
	return ""
}

func (d *duel) play(ctx context.Context, l *lab.Lab, pair plan.Pair) error {
	order := [2]int{0, 1}
	if pair.CandidateFirst {
		order = [2]int{1, 0}
	}
	for _, side := range order {
		arm := d.arms[side]
		if arm.folder.Has(pair.Key()) {
			continue
		}
		result, err := arm.playAfresh(ctx, l, pair.Trial, d.copies[side])
		if err != nil {
			return err
		}
		if d.finish(side, result) {
			return errDecided
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running--
	return nil
}

// copyProjects gives each arm whose agent can be remade its own copy of its project.
func (d *duel) copyProjects(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for side, arm := range d.arms {
		if a := arm.options.Agent; a.Remake != nil {
			group.Go(func() (err error) {
				d.copies[side], err = NewSnapshot(ctx, a.Policy, d.arms[1-side].options.Agent.Policy.Dir)
				return err
			})
		}
	}
	return group.Wait()
}

func (d *duel) removeCopies() {
	var removing sync.WaitGroup
	for _, files := range d.copies {
		if files != nil {
			removing.Go(files.Remove)
		}
	}
	removing.Wait()
}

// playAfresh plays a trial from the configuration that was frozen, whatever an
// earlier one wrote. The check is for a write that went round the copy, by an
// absolute path, and for an edit by the user.
func (j *job) playAfresh(ctx context.Context, l *lab.Lab, t plan.Trial, files *Snapshot) (trial.Result, error) {
	a := j.options.Agent
	err := errors.Join(ctx.Err(), j.plan.CheckPolicyFiles(a.Policy))
	if err == nil && files != nil {
		err = files.Check()
	}
	if err == nil && files != nil {
		own, remove, copyErr := files.Copy()
		if copyErr != nil {
			return trial.Result{}, &trial.LabError{Code: trial.AgentNotStarted, Message: copyErr.Error()}
		}
		defer remove()
		a, err = a.Remake(own)
	}
	if err != nil {
		return trial.Result{}, fmt.Errorf("before trial %s of %s: %w", t.Key().ID(), j.folder.Dir, err)
	}
	return j.play(ctx, l, t, a)
}

func (d *duel) finish(side int, result trial.Result) (decided bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.count(side, result)
	d.progress.Latest = d.arms[side].roll.shown(result)
	d.report()
	return d.stop == runfolder.Decided
}
