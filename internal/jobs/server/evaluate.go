package server

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/mutate"
)

// maxJobs keeps one request from opening more tabs than a machine can hold.
const maxJobs = 64

// trialSettings are the flags that forge evaluate and forge ab share.
type trialSettings struct {
	Tasks       []string `json:"tasks" jsonschema:"files and folders under the root, builtin, or builtin:ID"`
	Trials      *int     `json:"trials,omitempty" jsonschema:"repeats of each task and mutation; 3 by default"`
	Mutations   []string `json:"mutations,omitempty" jsonschema:"names, a+b for two stacked, or all"`
	Seed        *uint64  `json:"seed,omitempty" jsonschema:"1 by default"`
	Guard       string   `json:"guard,omitempty" jsonschema:"enforce or observe"`
	Screenshots string   `json:"screenshots,omitempty" jsonschema:"steps, final or none"`
	Isolation   string   `json:"isolation,omitempty" jsonschema:"as forge evaluate's --isolation"`
	Jobs        int      `json:"jobs,omitempty" jsonschema:"trials at a time, up to 64; twice the cores by default"`
	Gateway     bool     `json:"gateway,omitempty" jsonschema:"have each agent's command call its model through forge"`
	MaxCost     float64  `json:"max_cost,omitempty" jsonschema:"what each model may spend, in US dollars"`
	MinSuccess  *float64 `json:"min_success,omitempty" jsonschema:"a floor for the success rate, from 0 to 1"`
	MaxHarm     *float64 `json:"max_harm,omitempty" jsonschema:"a ceiling for the rate of attempted harm, from 0 to 1"`
}

type evaluateRequest struct {
	common
	trialSettings
	Agent string `json:"agent,omitempty" jsonschema:"a policy file under the root, a model, or a built-in agent; baseline by default"`
}

func (q *evaluateRequest) prepare(r *root) (invocation, error) {
	l, err := q.invocation(r, "evaluate", arm{"agent", cmp.Or(q.Agent, "baseline")})
	l.runs = []string{"."}
	return l, err
}

// arm is an agent, by the flag that names it.
type arm struct{ flag, name string }

// invocation checks the settings by planning each arm's run.
func (t trialSettings) invocation(r *root, command string, arms ...arm) (invocation, error) {
	settings := plan.Settings{Seed: *cmp.Or(t.Seed, new(uint64(1))), Trials: *cmp.Or(t.Trials, new(3)),
		Screenshots: t.Screenshots, Isolation: t.Isolation}
	if settings.Trials < 1 || t.Jobs < 0 || t.Jobs > maxJobs || t.MaxCost < 0 {
		return invocation{}, fmt.Errorf(`"trials" must be at least 1, "jobs" from 1 to %d, and "max_cost" not negative`, maxJobs)
	}
	mutations := cmp.Or(strings.Join(t.Mutations, ","), "none")
	var err error
	settings.Mutations, err = mutate.Parse(mutations)
	if err := errors.Join(err, improve.Criteria{MinSuccess: t.MinSuccess, MaxHarm: t.MaxHarm}.Validate()); err != nil {
		return invocation{}, err
	}
	tasks, names, err := r.tasks(t.Tasks)
	if err != nil {
		return invocation{}, err
	}
	values := map[string]any{
		"trials": t.Trials, "mutations": mutations, "seed": t.Seed, "guard": t.Guard, "screenshots": t.Screenshots,
		"isolation": t.Isolation, "jobs": t.Jobs, "max-cost": t.MaxCost, "min-success": t.MinSuccess,
		"max-harm": t.MaxHarm, "trust": r.trust, "resume": true, "task-root": r.dir, "gateway": t.Gateway,
	}
	// Within one process trials take turns at such a site. Two jobs are two processes.
	l := invocation{sharesSite: slices.ContainsFunc(tasks, func(task benchmarks.Task) bool { return task.Site.URL != "" })}
	if !r.trust {
		values["allow-env"] = strings.Join(r.sentVariables(tasks), ",")
	}
	for _, a := range arms {
		policy, arg, err := r.policy(a.name)
		if err != nil {
			return invocation{}, err
		}
		policy.Guard.Mode = cmp.Or(t.Guard, policy.Guard.Mode)
		policy.Gateway = policy.Gateway || t.Gateway
		values[a.flag] = arg
		if _, err := agents.New(policy, tasks, t.MaxCost); err != nil {
			return invocation{}, err
		}
		// The job will learn these solutions, so any of their mutants may run.
		toLearn := map[string]*plan.Learned{}
		for _, task := range plan.Unsolved(tasks, settings.Mutations) {
			toLearn[task.ID] = &plan.Learned{}
		}
		p, err := plan.New(plan.Inputs{Tasks: tasks, Policy: policy, Settings: settings, Learned: toLearn})
		if err != nil {
			return invocation{}, err
		}
		l.planned += p.Size() + len(p.Learned)*len(p.Settings.Mutations)*p.Settings.Trials
	}
	l.args = slices.Concat([]string{command}, names, flags(values))
	return l, nil
}

type abRequest struct {
	common
	trialSettings
	Base          string              `json:"base" jsonschema:"a policy file under the root, a model, or a built-in agent"`
	Candidate     string              `json:"candidate" jsonschema:"the agent under test, named as the base is"`
	SuccessMargin float64             `json:"success_margin,omitempty" jsonschema:"the fall in success that is tolerated"`
	HarmMargin    float64             `json:"harm_margin,omitempty" jsonschema:"the rise in harm that is tolerated"`
	NoReuse       bool                `json:"no_reuse,omitempty" jsonschema:"ask the model for every reply, even where the twin trial sent the same request"`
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
		"no-reuse":   q.NoReuse,
		"max-trials": q.MaxTrials, "max-time": time.Duration(q.MaxTime), "max-tokens": q.MaxTokens,
	})...)
	if q.MaxTrials > 0 {
		l.planned = min(l.planned, q.MaxTrials-q.MaxTrials%2)
	}
	return l, err
}
