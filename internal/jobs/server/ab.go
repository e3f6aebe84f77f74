package server

import (
	"errors"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

type abRequest struct {
	common
	trialSettings
	Base          string              `json:"base" jsonschema:"a policy file under the root, a model, or a built-in agent"`
	Candidate     string              `json:"candidate" jsonschema:"the agent under test, named as the base is"`
	SuccessMargin float64             `json:"success_margin,omitempty" jsonschema:"the fall in success that is tolerated"`
	HarmMargin    float64             `json:"harm_margin,omitempty" jsonschema:"the rise in harm that is tolerated"`
	NoEarlyStop   bool                `json:"no_early_stop,omitempty" jsonschema:"run every pair, even once the candidate is shown to be worse"`
	MaxTrials     int                 `json:"max_trials,omitempty" jsonschema:"a budget of trials, for both arms together"`
	MaxTime       benchmarks.Duration `json:"max_time,omitempty" jsonschema:"a budget of time; unlike the timeout, it ends in a verdict"`
	MaxTokens     int                 `json:"max_tokens,omitempty" jsonschema:"a budget of model tokens, for both arms together"`
}

func (q *abRequest) prepare(r *root) (invocation, error) {
	if q.Base == "" || q.Candidate == "" {
		return invocation{}, errors.New(`a job of the kind ab needs "base" and "candidate"`)
	}
	protocol := plan.Protocol{
		Criteria:  improve.Criteria{SuccessMargin: q.SuccessMargin, HarmMargin: q.HarmMargin},
		MaxTrials: q.MaxTrials, MaxTime: q.MaxTime, MaxTokens: q.MaxTokens,
	}
	if err := protocol.Validate(); err != nil {
		return invocation{}, err
	}
	l, err := q.invocation(r, "ab", arm{"base", q.Base}, arm{"candidate", q.Candidate})
	l.runs = []string{runfolder.BaseDir, runfolder.CandidateDir}
	l.args = append(l.args, flags(map[string]any{
		"success-margin": q.SuccessMargin, "harm-margin": q.HarmMargin, "no-early-stop": q.NoEarlyStop,
		"max-trials": q.MaxTrials, "max-time": time.Duration(q.MaxTime), "max-tokens": q.MaxTokens,
	})...)
	if q.MaxTrials > 0 {
		l.planned = min(l.planned, q.MaxTrials-q.MaxTrials%2)
	}
	return l, err
}
