package experiments

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// workDir is where forge keeps what it writes unasked.
const workDir = runfolder.WorkDir

// job is one run in the making. It plays whichever trial it is told to, so that
// two jobs can take turns.
type job struct {
	options Options
	plan    *plan.Plan
	folder  *runfolder.Writer
	roll    attendance

	mu       sync.Mutex
	progress Progress
}

// prepare checks the options and makes the plan. It starts and writes nothing.
func prepare(options Options) (*job, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	// This comes first, since planning reads all that the tasks name.
	if err := options.checkAccess(); err != nil {
		return nil, err
	}
	p, err := plan.New(plan.Inputs{
		Tasks: options.Tasks, Policy: options.Agent.Policy, PolicySource: options.Agent.Source, Audited: options.Audited, Protocol: options.protocol,
		Boundary: options.Agent.Boundary,
		Settings: plan.Settings{
			Trials: options.Trials, Seed: options.Seed, Mutations: options.Mutations,
			Screenshots: options.Screenshots, Isolation: options.Isolation, Wordings: options.Wordings,
		},
	})
	if err != nil {
		return nil, err
	}
	if p.Shard, err = plan.ParseShard(options.Shard); err != nil {
		return nil, err
	}
	return &job{options: options, plan: p}, nil
}

func (j *job) labConfig() lab.Config {
	config := j.options.labConfig()
	config.Isolation = j.plan.Settings.Isolation
	return config
}

// open creates the run folder, or takes up the run in it.
func (j *job) open(ctx context.Context) (err error) {
	dir := j.options.Out
	if dir == "" {
		dir = filepath.Join(workDir, "runs", j.plan.Run)
		if err := runfolder.KeepOutOfGit(); err != nil {
			return err
		}
	}
	if j.options.Resume && runfolder.Exists(dir) {
		if j.folder, err = runfolder.Resume(ctx, dir, j.plan); err != nil && ctx.Err() == nil {
			// The cause is not wrapped: altered evidence is bad input here, and no verdict.
			err = fmt.Errorf("cannot resume %s: %s", dir, err.Error())
		}
	} else {
		j.folder, err = runfolder.Create(dir, j.plan)
	}
	if err != nil {
		return err
	}
	if err := j.recall(); err != nil {
		return errors.Join(err, j.close())
	}
	j.progress = Progress{Dir: dir, Done: j.folder.Len(), Planned: j.plan.ShareSize()}
	j.report()
	return nil
}

// recall reads what the trials of a resumed run have shown and spent.
func (j *job) recall() error {
	if j.folder.Len() == 0 {
		return nil
	}
	rows, err := runfolder.Rows(j.folder.Dir)
	j.roll.recall(rows)
	for _, row := range rows {
		if resumed := j.options.Agent.Resumed; resumed != nil && row.Usage != nil && row.Usage.Cost != nil {
			resumed(*row.Usage.Cost)
		}
	}
	return err
}

func (j *job) report() {
	if j.options.Progress != nil {
		j.options.Progress(j.progress)
	}
}

// play plays and stores one trial. It is safe for concurrent use.
func (j *job) play(ctx context.Context, l *lab.Lab, t plan.Trial, a Agent) (trial.Result, error) {
	played, err := j.stage(ctx, l, t, a)
	if err == nil {
		err = j.store(played)
	}
	if err != nil {
		return trial.Result{}, err
	}
	return played.Result, nil
}

func (j *job) stage(ctx context.Context, l *lab.Lab, t plan.Trial, a Agent) (evidence.Trial, error) {
	task, err := j.plan.Concrete(t)
	if err != nil {
		return evidence.Trial{}, fmt.Errorf("trial %s: %w", t.Key().ID(), err)
	}
	settings := j.plan.Settings
	return l.Play(ctx, lab.Trial{
		Key: t.Key(), Task: task, Agent: a.New, Policy: a.Policy, Sighted: a.Sighted, Secrets: a.Secrets,
		Screenshots: settings.Screenshots, Seed: plan.Seed(settings.Seed, t.Task, t.Repeat),
	})
}

func (j *job) store(played evidence.Trial) error {
	if err := j.roll.store(j.folder, played); err != nil {
		return notStored(err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.progress.Done++
	j.progress.Latest = j.roll.shown(played.Result)
	j.report()
	return nil
}

// close leaves a run that verifies, however many of its trials were played.
func (j *job) close() error {
	return notStored(errors.Join(j.roll.settle(j.folder), j.folder.Close()))
}

func notStored(err error) error {
	if err == nil {
		return nil
	}
	return &trial.LabError{Code: trial.InternalFailure, Message: "the evidence could not be stored: " + err.Error() + "; mend that, then pass --resume"}
}
