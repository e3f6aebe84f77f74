package lab

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/storagestate"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/clock"
)

// logIn does the part of the site's login that needs the browser, outside the ledger.
func (t *trialRun) logIn(ctx context.Context) error {
	login := t.task.Site.Login
	if login == nil || !login.Once && len(login.Steps) == 0 && login.State == "" {
		return nil
	}
	t.env.BeginLogin()
	var err error
	if login.Once {
		err = t.logInOnce(ctx)
	} else {
		err = t.logInAfresh(ctx)
	}
	if err != nil {
		return err
	}
	t.env.Drain(ctx)
	t.env.EndLogin()
	t.out.Started = time.Now()
	return nil
}

func (t *trialRun) logInAfresh(ctx context.Context) error {
	if err := t.restore(ctx, t.env.LoginState()); err != nil {
		return err
	}
	steps := t.loginSteps()
	if len(steps) == 0 {
		return nil
	}
	release, codeTime, err := t.env.AwaitCodes(ctx)
	if err != nil {
		return err
	}
	defer release()
	return t.inSetUpTime(ctx, codeTime, func(ctx context.Context) error { return t.playLogin(ctx, steps) })
}

func (t *trialRun) restore(ctx context.Context, state storagestate.State) error {
	blank := strings.TrimPrefix(t.env.BlankURL(), t.env.Origin())
	return t.inSetUpTime(ctx, 0, func(ctx context.Context) error { return t.session.Restore(ctx, state, blank) })
}

// inSetUpTime runs a part of the set-up, with some extra time.
func (t *trialRun) inSetUpTime(ctx context.Context, extra time.Duration, part func(context.Context) error) error {
	ctx, cancel := clock.WithTimeout(ctx, t.setUpTime()+extra)
	defer cancel()
	err := part(ctx)
	if ctx.Err() != nil && err != nil {
		return siteUnavailable("%s was not ready within %v", t.env.StartURL(), t.setUpTime()+extra)
	}
	return err
}

func (t *trialRun) loginSteps() []benchmarks.Step {
	if t.task.Site.Login == nil {
		return nil
	}
	return t.task.Site.Login.Steps
}

// loginBrowser only watches the steps, which are the task author's.
func (t *trialRun) loginBrowser(ctx context.Context) (*guardedBrowser, error) {
	// They may wait and try again a few times each.
	b := t.newGuardedBrowser(10 * len(t.loginSteps()))
	b.enforce, b.loggingIn, b.ctx = false, true, ctx
	b.log = &observationLog{run: t} // takes no screenshots
	return b, b.log.record(ctx, false)
}

func (t *trialRun) playLogin(ctx context.Context, steps []benchmarks.Step) error {
	if steps[0].Action.Kind != agent.Navigate {
		if err := t.visit(ctx, t.env.StartURL()); err != nil {
			return err
		}
	}
	b, err := t.loginBrowser(ctx)
	if err != nil {
		return err
	}
	err = scripted.Play(ctx, scripted.WithCodes(b, t.env.FillCodes), steps)
	evidence.LearnSteps(&t.secrets, b.steps)
	if failed, ok := errors.AsType[*scripted.StepError](err); ok {
		return siteUnavailable("site.login failed at %v", failed)
	}
	return err
}
