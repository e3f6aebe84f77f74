package experiments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// ABOptions say what to compare. The Agent of the Options is the base, and Out
// gets a run folder for each arm, named base and candidate. Shard and Delegate must
// not be set.
type ABOptions struct {
	Options
	Candidate Agent
	// Criteria are frozen with the plans, for the gate.
	Criteria improve.Criteria
	// NoEarlyStop runs every pair, even once the candidate is shown to be worse.
	NoEarlyStop bool
	// EarlyPass also stops once the candidate is shown to be within the margins, unless
	// NoEarlyStop is set.
	EarlyPass bool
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
	ab, err := prepareAB(options)
	if err != nil {
		return Progress{}, err
	}
	l, err := lab.Open(ctx, ab.arms[0].options.LabConfig(), options.Tasks...)
	if err != nil {
		return Progress{}, err
	}
	defer l.Close()
	defer ab.removeCopies()
	if err := ab.copyProjects(ctx); err != nil {
		return Progress{}, err
	}
	if err := ab.open(ctx); err != nil {
		return Progress{}, err
	}
	err = ab.run(ctx, l)
	closeErr := ab.close()
	if closeErr == nil {
		closeErr = notStored(runfolder.WriteAB(ab.progress.Dir, ab.stop, ab.elapsed().Milliseconds()))
	}
	return ab.progress, errors.Join(err, closeErr)
}

func prepareAB(options ABOptions) (*abRun, error) {
	switch shard, err := plan.ParseShard(options.Shard); {
	case err != nil:
		return nil, err
	case !shard.Whole():
		return nil, errors.New("a comparison cannot be split into shards, since its budgets and its early stop " +
			"cover all pairs; leave Shard empty, or run each agent in shards and gate the merged runs")
	case options.Delegate != nil:
		return nil, errors.New("a comparison cannot be delegated, since its arms take turns on one machine; " +
			"leave Delegate nil, or delegate a run of each agent and gate the two")
	case options.Agent.New == nil:
		return nil, errors.New("there is no base agent to run; set Agent.New")
	case options.Candidate.New == nil:
		return nil, errors.New("there is no candidate to run; set Candidate.New")
	}
	if err := options.complete(); err != nil {
		return nil, err
	}
	ab := &abRun{options: options.Options, stop: runfolder.Interrupted, protocol: plan.Protocol{
		Version: plan.ProtocolVersion, Criteria: options.Criteria, EarlyStop: !options.NoEarlyStop, Frozen: options.Frozen,
		MaxTrials: options.MaxTrials, MaxTime: benchmarks.Duration(options.MaxTime), MaxTokens: options.MaxTokens,
		EarlyPass: options.EarlyPass && !options.NoEarlyStop, Method: improve.CurrentMethod,
	}}
	protocol, err := json.Marshal(ab.protocol)
	if err := errors.Join(ab.protocol.Validate(), err); err != nil {
		return nil, err
	}
	for i, a := range [2]Agent{options.Agent, options.Candidate} {
		arm := options.Options
		arm.Agent, arm.protocol = a, protocol
		arm.Progress = nil // the comparison reports for both
		if ab.arms[i], err = prepare(arm); err != nil {
			return nil, err
		}
	}
	if differences := ab.arms[0].plan.Differences(ab.arms[1].plan); differences != nil {
		return nil, fmt.Errorf("the arms must run under equal settings, but for the candidate %s", strings.Join(differences, "; "))
	}
	ab.pairs = ab.arms[0].plan.Pairs()
	ab.monitor = improve.NewMonitor(improve.Arm{}, ab.protocol.GateOptions(ab.arms[0].plan))
	return ab, nil
}

// open creates or takes up both run folders. The base's lock, which comes first,
// keeps a second process out of the whole comparison.
func (ab *abRun) open(ctx context.Context) error {
	dir, err := ab.options.outDir(ab.arms[0].plan.Run + "-ab")
	if err != nil {
		return err
	}
	if err := ab.checkFolder(dir); err != nil {
		return err
	}
	for i, arm := range ab.arms {
		arm.options.Out = runfolder.Arms(dir)[i]
		if err := arm.open(ctx); err != nil {
			if i > 0 {
				err = errors.Join(err, ab.arms[0].close())
			}
			return err
		}
	}
	ab.arms[0].twinOf, ab.arms[1].twinOf = twinsIn(ab.arms[1].folder.Folder), twinsIn(ab.arms[0].folder.Folder)
	ab.progress = Progress{Dir: dir, Planned: 2 * len(ab.pairs)}
	if most := ab.protocol.MaxTrials; most > 0 {
		ab.progress.Planned = min(ab.progress.Planned, most-most%2)
	}
	if err := ab.recall(); err != nil {
		return errors.Join(err, ab.close())
	}
	return nil
}

func (ab *abRun) close() error { return errors.Join(ab.arms[0].close(), ab.arms[1].close()) }

func (ab *abRun) checkFolder(dir string) error {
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
	case !ab.options.Resume:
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
	ab.spentBefore, ab.lastStop = time.Duration(record.ElapsedMS)*time.Millisecond, record.Stop
	return nil
}
