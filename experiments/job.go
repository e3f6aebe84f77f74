package experiments

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// job is a run in progress. It plays whichever trial it is told to, so that
// two jobs can take turns.
type job struct {
	options    Options
	plan       *plan.Plan
	folder     *runfolder.Writer
	unattached unattachedTrials
	// twinOf is set in a comparison.
	twinOf twinFinder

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
		Tasks: options.Tasks, Policy: options.Agent.Policy, PolicySource: options.Agent.Source,
		Boundary: options.Agent.Boundary, Audited: options.Audited, Protocol: options.protocol, Learned: options.Learned,
		Settings: plan.Settings{
			Trials: options.Trials, Seed: options.Seed, Mutations: options.Mutations,
			Screenshots: options.Screenshots, Isolation: options.Isolation, Wordings: options.Wordings,
			FirstRepeat: options.firstRepeat,
		},
	})
	if err != nil {
		return nil, err
	}
	p.MaxCost = options.Agent.MaxCost
	if options.protocol != nil {
		if err := requireMutants(p); err != nil {
			return nil, err
		}
	}
	if p.Shard, err = plan.ParseShard(options.Shard); err != nil {
		return nil, err
	}
	options.Isolation = p.Settings.Isolation // with its default
	return &job{options: options, plan: p}, nil
}

// outDir is the folder that the user named, or else a new one with this name.
func (o Options) outDir(name string) (string, error) {
	if o.Out != "" {
		return o.Out, nil
	}
	return filepath.Join(runfolder.WorkDir, "runs", name), runfolder.KeepOutOfGit()
}

// open creates the run folder, or takes up the run in it.
func (j *job) open(ctx context.Context) error {
	dir, err := j.options.outDir(j.plan.Run)
	if err != nil {
		return err
	}
	if j.options.Resume && runfolder.Exists(dir) {
		j.folder, err = runfolder.Resume(ctx, dir, j.plan)
		if err != nil && ctx.Err() == nil {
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
	j.options.report(j.progress)
	return nil
}

// recall reads what the trials of a resumed run have shown and spent.
func (j *job) recall() error {
	if j.folder.Len() == 0 {
		return nil
	}
	rows, err := runfolder.Rows(j.folder.Dir)
	j.unattached.attached = slices.ContainsFunc(rows, func(r trial.Result) bool { return r.Status != trial.Error })
	for _, row := range rows {
		for _, usage := range row.AllUsage() {
			if _, _, cost := usage.Spent(); j.options.Agent.Resumed != nil && cost != nil {
				j.options.Agent.Resumed(*cost)
			}
		}
	}
	return err
}

func (o Options) report(progress Progress) {
	if o.Progress != nil {
		o.Progress(progress)
	}
}

// pending lists the trials that the run folder still lacks.
func (j *job) pending() []plan.Trial {
	return slices.DeleteFunc(slices.Collect(j.plan.Share()), func(t plan.Trial) bool { return j.folder.Has(t.Key()) })
}

// playAndStore stores a trial, of which attempt plays one attempt. It is safe for concurrent use.
func (j *job) playAndStore(attempt func() (evidence.Trial, error)) (trial.Result, error) {
	played, err := j.withRetries(attempt)
	if err == nil {
		err = j.store(played)
	}
	return played.Result, err
}

func (j *job) play(ctx context.Context, l *lab.Lab, t plan.Trial, a Agent) (evidence.Trial, error) {
	ready, err := a.LabTrial(j.plan.Settings, t, j.plan.Source(t.Case))
	if err != nil {
		return evidence.Trial{}, err
	}
	if ready.Twin, err = j.twin(t); err != nil {
		return evidence.Trial{}, err
	}
	return l.Play(ctx, ready)
}

func (j *job) store(played evidence.Trial) error {
	if err := j.unattached.store(j.folder, played); err != nil {
		return notStored(err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.progress.Done++
	j.progress.Latest = j.unattached.shown(played.Result)
	j.options.report(j.progress)
	return nil
}

// close leaves a run that verifies, however many of its trials were played.
func (j *job) close() error {
	return notStored(errors.Join(j.unattached.flush(j.folder), j.folder.Close()))
}

func notStored(err error) error {
	if err == nil {
		return nil
	}
	message := fmt.Sprintf("the evidence could not be stored: %v; mend that, then pass --resume", err)
	return &trial.LabError{Code: trial.InternalFailure, Message: message}
}
