package lab

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// setUpTime bounds the login and the loading of the start page, which are not
// charged to the agent.
func (t *trialRun) setUpTime() time.Duration {
	return max(labTimeout, min(time.Duration(t.task.Limits.Time), time.Minute))
}

// showStart logs in, and leaves the start page as the agent's first observation.
func (t *trialRun) showStart(ctx context.Context, b *guardedBrowser) error {
	if err := t.logIn(ctx); err != nil {
		return err
	}
	return t.inSetUpTime(ctx, 0, func(ctx context.Context) error { return t.loadStart(ctx, b) })
}

func (t *trialRun) loadStart(ctx context.Context, b *guardedBrowser) (err error) {
	// A mutation is for the agent, so it comes after the login.
	if script := mutate.Script(t.task); script != "" {
		err = t.session.AddScript(ctx, script)
	}
	// From the login's last page, an address with a fragment may load no new
	// document, and so no mutation.
	document, _, routed := strings.Cut(t.env.StartURL(), "#")
	if login := t.task.Site.Login; err == nil && login != nil && login.Once {
		err = t.visit(ctx, t.env.BlankURL())
	} else if err == nil && routed && len(t.loginSteps()) > 0 {
		err = t.visit(ctx, document)
	}
	if err == nil {
		err = t.visit(ctx, t.env.StartURL())
	}
	if err == nil && len(t.task.Tabs) > 0 {
		err = t.openTabs(ctx)
	}
	if err == nil && t.episode != nil {
		t.task.Goal, err = t.episode.Instruction(ctx)
	}
	if err == nil {
		err = b.log.record(ctx, true)
	}
	return err
}

// openTabs loads the task's further pages, and goes back to the first.
func (t *trialRun) openTabs(ctx context.Context) error {
	for _, tab := range t.task.Tabs {
		address, err := t.env.URL(tab)
		if err != nil {
			return siteUnavailable("the tab %s cannot be opened: %v", tab, err)
		}
		if err := t.session.NewTab(ctx); err != nil {
			return err
		}
		if err := t.visit(ctx, address); err != nil {
			return err
		}
	}
	first := agent.Action{Kind: agent.Tab, Tab: new(0)}
	if _, err := t.session.Aim(ctx, first); err != nil {
		return err
	}
	_, err := t.session.Do(ctx, first, false)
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
