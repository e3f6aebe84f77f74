package diagnose

import (
	"context"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/replay"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// Replayed is a trial beside its replay.
type Replayed struct {
	Version int    `json:"version"`
	Trial   string `json:"trial"`
	// Same says that the status, the harm and every check came out as they had.
	Same bool `json:"same"`
	// Status is the replay's.
	Status trial.Status `json:"status"`
	// Diverged is the first difference. A replay can differ on the way and still
	// end the same.
	Diverged *replay.Divergence `json:"diverged"`
	Steps    []ReplayedStep     `json:"steps"`
	Recorded trial.Result       `json:"recorded"`
	Result   trial.Result       `json:"result"`
	Notes    []string           `json:"notes,omitempty"`
}

// ReplayedStep is a recorded step. Replayed is empty if the replay never got to it.
type ReplayedStep struct {
	N        int          `json:"n"`
	Action   string       `json:"action"`
	Recorded agent.Status `json:"recorded"`
	Replayed agent.Status `json:"replayed,omitempty"`
}

// CheckReplay says what keeps a trial from being replayed, before a browser is started.
func (r *Run) CheckReplay(name string, config lab.Config) error {
	s, err := r.loadNamed(name)
	if err != nil {
		return err
	}
	return s.check(config)
}

func (r *Run) loadNamed(name string) (*storedTrial, error) {
	id, err := r.find(name)
	if err != nil {
		return nil, err
	}
	return r.load(id)
}

// Replay plays a trial's actions again, with a pause before each. It writes nothing.
func (r *Run) Replay(ctx context.Context, l *lab.Lab, name string, pause time.Duration) (Replayed, error) {
	s, err := r.loadNamed(name)
	if err != nil {
		return Replayed{}, err
	}
	record := s.stored.Record
	o, diverged, err := s.play(ctx, l, rca.Experiment{Keep: len(record.Steps)}, pause)
	if err != nil {
		return Replayed{}, err
	}
	unlike := describe.Difference(s.stored.Result, o.Result)
	if len(o.Steps) < len(record.Steps) && unlike == "" && o.Result.Status != trial.Error {
		unlike = diverged.Problem // failing for another reason is not the same
	}
	if diverged == nil && unlike != "" {
		diverged = &replay.Divergence{Problem: unlike}
	}
	out := Replayed{
		Version: 1, Trial: s.stored.Result.Trial, Same: unlike == "", Status: o.Result.Status, Diverged: diverged,
		Steps: []ReplayedStep{}, Recorded: s.stored.Result, Result: o.Result,
	}
	for i, step := range record.Steps {
		again := ReplayedStep{N: step.N, Action: describe.Step(record, step), Recorded: step.Status}
		if i < len(o.Steps) && o.Steps[i] <= len(o.Record.Steps) {
			again.Replayed = o.Record.Steps[o.Steps[i]-1].Status
		}
		out.Steps = append(out.Steps, again)
	}
	switch rules := s.stored.Result.Rules; {
	case rules.Same(trial.CurrentRules):
	case rules.Same(o.Result.Rules):
		out.Notes = append(out.Notes, "this is the result that earlier rules gave the trial; today's would judge it otherwise")
	case !out.Same:
		out.Notes = append(out.Notes, "the trial was played and judged by earlier rules, and the replay by today's")
	}
	if s.changed {
		out.Notes = append(out.Notes, "the task or its files have changed since the run; the replay uses the task as it was recorded")
	}
	if site := s.task.Site; site.URL != "" && site.Reset == nil {
		out.Notes = append(out.Notes, "the site has no reset, so it still holds what earlier trials did")
	}
	return out, nil
}
