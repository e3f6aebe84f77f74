package experiments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// Work is what a run still lacks, for [Options.Delegate] to have played.
type Work struct {
	// Run names the run, and stays the same when it is resumed.
	Run string
	// Trials are in the order in which they are best played.
	Trials []Pending
	// Deliver stores evidence from [Player.Play]. It is safe for concurrent use,
	// and refuses a trial that the run already holds.
	Deliver func(evidence []byte) error
}

// Pending is a trial that is yet to be played.
type Pending struct {
	Key trial.Key
	// Task is the ID of the task that it is made from.
	Task string
}

// delegate is [Run] without a browser on this machine.
func (j *job) delegate(ctx context.Context) (Progress, error) {
	if err := j.open(ctx); err != nil {
		return Progress{}, err
	}
	work := Work{Run: j.folder.Plan.Run, Deliver: j.deliver}
	for _, t := range j.pending() {
		work.Trials = append(work.Trials, Pending{t.Key(), t.TaskID()})
	}
	var err error
	if len(work.Trials) > 0 {
		err = j.options.Delegate(ctx, work)
	}
	if missing := j.progress.Planned - j.progress.Done; err == nil && missing > 0 {
		message := fmt.Sprintf("%d trials never came back; pass --resume to play them", missing)
		err = &trial.LabError{Code: trial.InternalFailure, Message: message}
	}
	return j.progress, errors.Join(err, j.close())
}

func (j *job) deliver(encoded []byte) error {
	var played evidence.Trial
	err := json.Unmarshal(encoded, &played)
	if rules := played.Result.Rules; err == nil && rules != trial.CurrentRules {
		return fmt.Errorf("a worker judged trial %s by rules version %d, and this forge judges by version %d; "+
			"run one version of forge on all machines, and start the run again", played.Record.ID(), rules.Version(), trial.CurrentRules)
	}
	if err == nil {
		err = played.Rederive()
	}
	if err != nil {
		return notStored(err)
	}
	return j.store(played)
}

// Player plays single trials of a run whose folder is somewhere else.
type Player struct {
	job *job
	lab *lab.Lab
	// cases holds each case by the key of its first repeat.
	cases map[trial.Key]plan.Case
}

// NewPlayer plans a run as [Run] does, and starts its browser. It writes nothing.
func NewPlayer(ctx context.Context, options Options) (*Player, error) {
	options.Delegate = nil // this is the machine that plays
	j, err := prepare(options)
	if err != nil {
		return nil, err
	}
	p := &Player{job: j, cases: map[trial.Key]plan.Case{}}
	for _, c := range j.plan.Cases {
		p.cases[plan.Trial{Case: c}.Key()] = c
	}
	if p.lab, err = lab.Open(ctx, j.options.LabConfig(), options.Tasks...); err != nil {
		return nil, err
	}
	return p, nil
}

// Play returns a trial's result, and its redacted evidence for [Work.Deliver]. It
// is safe for concurrent use.
func (p *Player) Play(ctx context.Context, key trial.Key) (trial.Result, []byte, error) {
	c, planned := p.cases[trial.Key{Task: key.Task, Mutation: key.Mutation}]
	if !planned {
		return trial.Result{}, nil, fmt.Errorf("trial %s is not in the plan", key.ID())
	}
	played, err := p.job.withRetries(func() (evidence.Trial, error) {
		return p.job.play(ctx, p.lab, plan.Trial{Case: c, Repeat: key.Repeat}, p.job.options.Agent)
	})
	if err != nil {
		return trial.Result{}, nil, err
	}
	encoded, err := json.Marshal(played)
	return played.Result, encoded, err
}

// Close ends the browser. No trial may be playing.
func (p *Player) Close() { p.lab.Close() }
