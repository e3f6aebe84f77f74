// Package gateway gives each trial's command a loopback endpoint for its model calls. It
// keeps the real keys from the command, holds it to its budget, and tells the provider's
// failures from its own. docs/reference/gateway.md describes it for users.
//
// Bodies are spooled to disk: 200 open streams that had passed 200 MB grew the heap by 17 MB.
package gateway

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// grace is how long a command whose call a limit has refused may take to exit by itself.
const grace = time.Second

// Gateway is what the trials of one policy share. It is safe for concurrent use.
type Gateway struct {
	*Providers
	budget   agent.Budget
	prices   priceList
	spending spending
}

// New returns the gateway of a policy. maxCost is what all its trials together may spend,
// in US dollars; zero is no limit. Every error is a mistake of the user's.
func New(policy agent.Policy, getenv func(string) string, maxCost float64) (*Gateway, error) {
	g := &Gateway{budget: policy.Budget, spending: spending{limit: maxCost}}
	var err error
	if g.prices, err = readPrices(policy.Options); err != nil {
		return nil, err
	}
	if g.limitsCost() && !g.prices.any() {
		return nil, modelapi.ErrNoPrices
	}
	if g.Providers, err = FindProviders(getenv); err != nil {
		return nil, err
	}
	return g, g.CheckCommand(policy.Command)
}

func (g *Gateway) limitsCost() bool { return g.budget.Cost > 0 || g.spending.limit > 0 }

// AddSpent counts dollars that were spent before, against the limit given to [New].
func (g *Gateway) AddSpent(cost float64) { g.spending.add(cost, 0) }

// NewAgent makes an agent of a command.
type NewAgent = func(sandbox.Command) (agent.Agent, error)

// Around puts the agents that newAgent makes behind the gateway.
func (g *Gateway) Around(newAgent NewAgent) NewAgent {
	return func(command sandbox.Command) (agent.Agent, error) {
		plain, err := newAgent(command)
		behind := program{g, command, newAgent}
		if _, drives := plain.(lab.SelfDriving); drives {
			return drivingProgram{behind}, err
		}
		return behind, err
	}
}

type program struct {
	gateway  *Gateway
	command  sandbox.Command
	newAgent NewAgent
}

type drivingProgram struct{ program }

// DrivesBrowser implements [lab.SelfDriving].
func (drivingProgram) DrivesBrowser() {}

func (p program) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	if _, reached := p.gateway.spending.check(); reached != nil {
		return agent.Report{}, reached
	}
	calls := modelcalls.From(ctx)
	e, err := p.gateway.open(ctx, calls)
	if err != nil {
		return agent.Report{}, &trial.LabError{Code: trial.AgentNotStarted, Message: "the gateway could not listen: " + err.Error()}
	}
	report, err := p.play(e, brief, browser)
	e.close()

	blame := e.blame
	blame.Provider = e.outages.standing(time.Now())
	if blame.Provider != nil && blame.Provider.Code == trial.ProviderFailure {
		blame.Budget = "" // cut replies used it up
	}
	calls.SetBlame(blame)
	report.Usage = new(e.meter.usage())
	if len(e.refusals) > 0 {
		report.Output = strings.Join(slices.Insert(e.refusals, 0, report.Output), "\n") + "\n"
	}
	return report, err
}

// play runs the command until it ends, or a limit stops it.
func (p program) play(e *endpoint, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	var withKey []string
	p.command.Env, withKey = e.SplitEnv(p.command.Env, os.Getenv)
	p.command.Gateway = sandbox.Gateway{Address: e.address, Variables: e.variables(e.address, e.standIn, withKey)}
	player, err := p.newAgent(p.command)
	if err != nil {
		return agent.Report{}, &trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}
	}
	ctx, cancel := context.WithCancel(e.ctx)
	defer cancel()
	go func() {
		select {
		case <-e.stopped:
			time.AfterFunc(grace, cancel)
		case <-ctx.Done():
		}
	}()
	report, err := player.Run(ctx, brief, browser)
	if errors.Is(err, context.Canceled) && e.ctx.Err() == nil {
		err = nil
	}
	return report, err
}
