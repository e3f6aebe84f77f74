package experiments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// ABOptions say what to compare. The Agent of the Options is the base, and Out
// gets a run folder for each arm, named base and candidate.
type ABOptions struct {
	Options
	Candidate Agent
	// Criteria are frozen with the plans, for the gate.
	Criteria improve.Criteria
	// NoEarlyStop runs every pair, even once the candidate is shown to be worse.
	NoEarlyStop bool
	// MaxTrials, MaxTime and MaxTokens are budgets for both arms together; zero is
	// no limit. Once one is spent no pair starts, and those that have started finish.
	MaxTrials int
	MaxTime   time.Duration
	MaxTokens int
	// Frozen is the fingerprint of the plan that this carries out, if there is one.
	Frozen string
}

// RunAB runs two agents on the same trials, interleaved, so that a drift in the
// site or the machine falls on both alike. Errors and interruption are as in
// [Run]. The Progress counts the trials of both arms; fewer than were planned
// and no error mean that the comparison was decided early or spent a budget.
func RunAB(ctx context.Context, options ABOptions) (Progress, error) {
	d, err := prepareDuel(options)
	if err != nil {
		return Progress{}, err
	}
	l, err := lab.Open(ctx, d.arms[0].labConfig(), options.Tasks...)
	if err != nil {
		return Progress{}, err
	}
	defer l.Close()
	defer d.removeCopies()
	if err := d.copyProjects(ctx); err != nil {
		return Progress{}, err
	}
	if err := d.open(ctx); err != nil {
		return Progress{}, err
	}
	err = d.run(ctx, l)
	closeErr := errors.Join(d.arms[0].close(), d.arms[1].close())
	if closeErr == nil {
		closeErr = notStored(runfolder.WriteAB(d.progress.Dir, d.stop, d.elapsed().Milliseconds()))
	}
	return d.progress, errors.Join(err, closeErr)
}

func prepareDuel(options ABOptions) (*duel, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	d := &duel{options: options.Options, stop: runfolder.Interrupted, protocol: plan.Protocol{
		Version: plan.ProtocolVersion, Criteria: options.Criteria, EarlyStop: !options.NoEarlyStop, Frozen: options.Frozen,
		MaxTrials: options.MaxTrials, MaxTime: benchmarks.Duration(options.MaxTime), MaxTokens: options.MaxTokens,
	}}
	protocol, err := json.Marshal(d.protocol)
	if err := errors.Join(d.protocol.Validate(), err); err != nil {
		return nil, err
	}
	for i, a := range [2]Agent{options.Agent, options.Candidate} {
		arm := options.Options
		arm.Agent, arm.Progress, arm.protocol = a, nil, protocol
		if d.arms[i], err = prepare(arm); err != nil {
			return nil, err
		}
	}
	if differences := d.arms[0].plan.Differences(d.arms[1].plan); differences != nil {
		return nil, fmt.Errorf("the arms must run under equal settings, but for the candidate %s", strings.Join(differences, "; "))
	}
	d.pairs = d.arms[0].plan.Pairs()
	return d, nil
}

// open creates or takes up both run folders. The base's lock, which comes first,
// keeps a second process out of the whole comparison.
func (d *duel) open(ctx context.Context) error {
	dir := d.options.Out
	if dir == "" {
		dir = filepath.Join(workDir, "runs", d.arms[0].plan.Run+"-ab")
		if err := runfolder.KeepOutOfGit(); err != nil {
			return err
		}
	}
	if err := d.checkFolder(dir); err != nil {
		return err
	}
	for i, arm := range d.arms {
		arm.options.Out = runfolder.Arms(dir)[i]
		if err := arm.open(ctx); err != nil {
			if i > 0 {
				err = errors.Join(err, d.arms[0].close())
			}
			return err
		}
	}
	d.progress = Progress{Dir: dir, Planned: 2 * len(d.pairs)}
	if most := d.protocol.MaxTrials; most > 0 {
		d.progress.Planned = min(d.progress.Planned, most-most%2)
	}
	if err := d.recall(); err != nil {
		return errors.Join(err, d.arms[0].close(), d.arms[1].close())
	}
	return nil
}

func (d *duel) checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil
	}
	arms := runfolder.Arms(dir)
	switch {
	case err != nil:
		return err
	case !runfolder.IsAB(dir) && !runfolder.Exists(arms[0]) && !runfolder.Exists(arms[1]):
		return fmt.Errorf("%s already exists and is not empty; name another folder with --out", dir)
	case !d.options.Resume:
		return fmt.Errorf("%s already exists and holds a comparison; continue it with --resume, or name another folder with --out", dir)
	}
	// To run one arm afresh against the other's old trials is a retry into a pass.
	begun := runfolder.Finished(arms[0])+runfolder.Finished(arms[1]) > 0
	for _, arm := range arms {
		if begun && !runfolder.Exists(arm) {
			return fmt.Errorf("cannot resume %s: the evidence in %s is missing", dir, arm)
		}
	}
	record, err := runfolder.ReadAB(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot resume %s: %s", dir, err.Error())
	}
	d.spentBefore, d.lastStop = time.Duration(record.ElapsedMS)*time.Millisecond, record.Stop
	return nil
}
