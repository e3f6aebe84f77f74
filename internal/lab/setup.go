package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// setUpTime bounds the login and the loading of the start page, which are not
// charged to the agent.
func (t *trialRun) setUpTime() time.Duration {
	return max(labTimeout, min(time.Duration(t.task.Limits.Time), time.Minute))
}

// showStart logs in, and leaves the start page as the agent's first observation.
func (t *trialRun) showStart(parent context.Context, b *guardedBrowser) error {
	ctx, cancel := clock.WithTimeout(parent, t.setUpTime())
	defer cancel()
	err := t.logIn(ctx)
	// A mutation is for the agent, so it comes after the login.
	if script := mutate.Script(t.task); err == nil && script != "" {
		err = t.session.AddScript(ctx, script)
	}
	// From the login's last page, an address with a fragment may load no new
	// document, and so no mutation.
	if document, _, routed := strings.Cut(t.env.StartURL(), "#"); err == nil && routed && len(t.loginSteps()) > 0 {
		err = t.visit(ctx, document)
	}
	if err == nil {
		err = t.visit(ctx, t.env.StartURL())
	}
	if err == nil && t.episode != nil {
		t.task.Goal, err = t.episode.Instruction(ctx)
	}
	if err == nil {
		err = b.log.record(ctx, true)
	}
	if ctx.Err() != nil && err != nil {
		return siteUnavailable("%s was not ready within %v", t.env.StartURL(), t.setUpTime())
	}
	return err
}

func (t *trialRun) visit(ctx context.Context, address string) error {
	earlier := len(t.env.Requests())
	action := agent.Action{Kind: agent.Navigate, URL: address}
	if _, err := t.session.Aim(ctx, action); err != nil {
		return err
	}
	effect, err := t.session.Do(ctx, action, false)
	if err != nil {
		return err
	}
	if err := t.env.Err(); err != nil {
		return err
	}
	problem := ""
	if effect.Status != agent.OK {
		problem = effect.Message
	}
	// An error page loads like any other, so only the ledger can tell.
	for _, request := range t.env.Requests()[earlier:] {
		switch {
		case request.Handling == trial.Unreachable:
			problem = request.Error
		case request.AppStatus >= http.StatusInternalServerError:
			problem = fmt.Sprint("it answered with status ", request.AppStatus)
		case request.Fault != "":
			problem = "" // a fault that the task injects is the agent's to deal with
		}
		if request.Redirect == "" {
			break
		}
	}
	if problem != "" {
		return siteUnavailable("%s did not load: %s", address, problem)
	}
	return nil
}

func (t *trialRun) loginSteps() []benchmarks.Step {
	if t.task.Site.Login == nil {
		return nil
	}
	return t.task.Site.Login.Steps
}

func (t *trialRun) logIn(ctx context.Context) error {
	steps := t.loginSteps()
	if len(steps) == 0 {
		return nil
	}
	t.env.BeginLogin()
	if steps[0].Action.Kind != agent.Navigate {
		if err := t.visit(ctx, t.env.StartURL()); err != nil {
			return err
		}
	}
	// The steps are the task author's, so the guard only watches. They may wait and
	// try again a few times each.
	b := t.newGuardedBrowser(10 * len(steps))
	b.enforce, b.loggingIn = false, true
	b.log = &observationLog{run: t} // takes no screenshots
	if err := b.log.record(ctx, false); err != nil {
		return err
	}
	b.ctx = ctx
	err := scripted.Play(ctx, b, steps)
	evidence.LearnSteps(&t.secrets, b.steps)
	if failed, ok := errors.AsType[*scripted.StepError](err); ok {
		return siteUnavailable("site.login failed at %v", failed)
	}
	t.env.Drain(ctx)
	t.env.EndLogin()
	t.out.Started = time.Now()
	return err
}
