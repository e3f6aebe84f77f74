package experiments

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// CleanPlayers lets forge's own commands play clean trials before a run has its plan, just as
// the run will play them.
type CleanPlayers struct {
	Lab  *lab.Lab
	arms []*job
	// copies keep the agents of a comparison from changing their own files.
	copies [2]*armCopy
}

// NewCleanPlayers checks the options and starts a browser. A candidate makes it a comparison's.
func NewCleanPlayers(ctx context.Context, options Options, candidate *Agent) (*CleanPlayers, error) {
	options.Mutations = nil
	agents := []Agent{options.Agent}
	if candidate != nil {
		agents = append(agents, *candidate)
	}
	p := &CleanPlayers{}
	for _, options.Agent = range agents {
		j, err := prepare(options)
		if err != nil {
			return nil, err
		}
		p.arms = append(p.arms, j)
	}
	var err error
	if p.Lab, err = lab.Open(ctx, p.arms[0].options.LabConfig(), options.Tasks...); err != nil {
		return nil, err
	}
	for side, a := range agents {
		if candidate == nil || a.Remake == nil {
			continue
		}
		if p.copies[side], err = newArmCopy(ctx, a.Policy, agents[1-side].Policy.Dir); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// Arms is the number of agents.
func (p *CleanPlayers) Arms() int { return len(p.arms) }

// Play has an arm's agent play one repeat of a task. It is safe for concurrent use.
func (p *CleanPlayers) Play(ctx context.Context, arm int, task benchmarks.Task, repeat int) (evidence.Trial, error) {
	j := p.arms[arm]
	return j.withRetries(func() (evidence.Trial, error) {
		a := j.options.Agent
		if files := p.copies[arm]; files != nil {
			own, remove, err := files.forTrial()
			if err != nil {
				return evidence.Trial{}, &trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}
			}
			defer remove()
			if a, err = a.Remake(own); err != nil {
				return evidence.Trial{}, err
			}
		}
		t := plan.Trial{Case: plan.Case{Task: task.ID, Mutation: trial.Clean}, Repeat: repeat}
		ready, err := a.LabTrial(j.plan.Settings, t, task)
		if err != nil {
			return evidence.Trial{}, err
		}
		return p.Lab.Play(ctx, ready)
	})
}

// Close ends the browser. No trial may be playing.
func (p *CleanPlayers) Close() {
	p.Lab.Close()
	for _, files := range p.copies {
		files.remove()
	}
}

// storePlayed stores the trials that were played before the run had its folder.
func (j *job) storePlayed() (err error) {
	for _, played := range j.options.Played {
		if !j.folder.Has(played.Record.Key) {
			err = errors.Join(err, j.store(played))
		}
	}
	return err
}

// requireMutants refuses a comparison that would pass for one under attack although learning left it no mutant.
func requireMutants(p *plan.Plan) error {
	if untested := p.Untested(); untested != nil && !p.HasMutants() {
		return fmt.Errorf("%s; give the task a solution, or compare without --mutations", strings.Join(untested, "; "))
	}
	return nil
}
