// Package recorder watches a person do a job once, and proposes a task for it.
package recorder

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

// settleTimeout is how long a page gets to settle. It holds up only the observations of
// the page, and never the person.
const settleTimeout = 10 * time.Second

// Options say what to record.
type Options struct {
	// Task gives the site and the start page.
	Task benchmarks.Task
	// Browser is the program to run, which must be able to open a window.
	Browser string
	Trust   bool
	// DeclaredOnly keeps the browser to the task's origins, as in a trial.
	DeclaredOnly bool
	// Ready is called once the start page is being watched, and Acted with each
	// action once the page has settled after it. Neither may block.
	Ready func()
	Acted func(Action)
	// Stop ends the recording, as closing the window does.
	Stop <-chan struct{}
}

// Recording is what a person did. It holds passwords as they were typed.
type Recording struct {
	Origin  string
	Actions []Action
	// Snapshots has one more entry than Actions: what was before each, and the end.
	Snapshots []Snapshot
	// Requests count their Step in Actions, from 1.
	Requests []trial.Request
	// Closing are the requests that the pages sent as forge left them afterwards.
	Closing []trial.Request
}

// Action is one action of the person's.
type Action struct {
	Action agent.Action
	Target agent.Target
}

// Snapshot is the page between two actions. A quick person may leave no time
// to take one.
type Snapshot struct {
	// Settled is the page as the earlier action left it, and Latest as the next found it.
	Settled, Latest *agent.Observation
	Storage         map[string]string
}

// Playable gives the task of a recording what it still lacks to be valid, since
// only a valid task has its variables filled in.
func Playable(base benchmarks.Task) benchmarks.Task {
	base.Goal = "Be recorded."
	base.Success = []benchmarks.Check{{Page: &benchmarks.PageCheck{URL: "*"}}}
	return base
}

// Record opens the start page in a window, and watches until it is stopped. With an
// error it still returns what it has seen.
func Record(ctx context.Context, o Options) (Recording, error) {
	task, _, err := Playable(o.Task).Resolve(os.LookupEnv)
	if err != nil {
		return Recording{}, err
	}
	env, err := environments.Open(ctx, task, environments.Options{Trust: o.Trust, AnyOrigin: !o.DeclaredOnly})
	if err != nil {
		return Recording{}, err
	}
	defer env.Close()
	task = task.OnCopy(env.Copy())
	env.Expect(environments.ExpectEverything)
	// The window is larger than a trial's viewport by the browser's own bars.
	browser, err := executor.Launch(ctx, executor.Config{Path: o.Browser, Visible: true, Flags: []string{"--window-size=1300,880"}})
	if err != nil {
		return Recording{}, err
	}
	defer browser.Close()

	r := Recording{Origin: env.Origin(), Snapshots: []Snapshot{{}}}
	reported := 0
	var sent sentWrites
	options := executor.Options{
		Proxy: env.ProxyURL(), Origin: env.Origin(), Cookies: env.Cookies(), ExternalInput: true, Settle: settleTimeout,
		Watcher: &executor.Watcher{
			OnAction: func(action agent.Action, target agent.Target, continues bool) {
				r.act(Action{action, target}, continues)
				env.SetStep(len(r.Actions))
			},
			OnRequest: func(method, address string) { sent.add(method, address, len(r.Actions)) },
			OnPage: func(page agent.Observation, storage map[string]string) {
				r.look(page, storage)
				for ; reported < len(r.Actions); reported++ {
					o.Acted(r.Actions[reported])
				}
			},
		},
	}
	if task.Site.Login != nil {
		options.Storage = task.Site.Login.Storage
	}
	session, err := browser.Open(ctx, options)
	if err != nil {
		return Recording{}, err
	}
	defer session.Close()
	if err := showStart(ctx, env, session, task); err != nil {
		return Recording{}, err
	}
	err = session.Watch(ctx, o.Ready, o.Stop)
	if !browser.Alive() && len(r.Actions) > 0 {
		err = nil // the person quit the browser
	}
	env.Drain(ctx)
	r.Requests = sent.attribute(env.Requests())
	if err == nil && browser.Alive() {
		r.Closing = closingRequests(ctx, env, session)
	}
	return r, err
}

func (r *Recording) act(g Action, continues bool) {
	if continues && len(r.Actions) > 0 {
		r.Actions[len(r.Actions)-1].Action = g.Action
	} else {
		r.Actions = append(r.Actions, g)
		r.Snapshots = append(r.Snapshots, Snapshot{})
	}
}

func (r *Recording) look(page agent.Observation, storage map[string]string) {
	snapshot := &r.Snapshots[len(r.Snapshots)-1]
	snapshot.Latest = &page
	if snapshot.Settled == nil {
		snapshot.Settled = &page
	}
	if storage != nil {
		snapshot.Storage = storage
	}
}

// showStart plays the login that the site has already, and opens the start page.
func showStart(ctx context.Context, env *environments.Env, session *executor.Session, task benchmarks.Task) error {
	visit := []benchmarks.Step{{Action: agent.Action{Kind: agent.Navigate, URL: env.StartURL()}}}
	if err := session.Restore(ctx, env.LoginState(), strings.TrimPrefix(env.BlankURL(), env.Origin())); err != nil {
		return err
	}
	if login := task.Site.Login; login != nil && len(login.Steps) > 0 {
		release, _, err := env.AwaitCodes(ctx)
		if err != nil {
			return err
		}
		defer release()
		env.BeginLogin()
		browser := scripted.WithCodes(unguarded{session}, env.FillCodes)
		if err := scripted.Play(ctx, browser, append(visit, login.Steps...)); err != nil {
			return &trial.LabError{Code: trial.SiteUnavailable, Message: "site.login failed: " + err.Error()}
		}
		env.Drain(ctx)
		env.EndLogin()
	}
	err := scripted.Play(ctx, unguarded{session}, visit)
	if requests := env.Requests(); len(requests) > 0 && requests[0].Handling == trial.Unreachable {
		err = fmt.Errorf("%s; is the app running?", requests[0].Error)
	}
	if err != nil {
		return &trial.LabError{Code: trial.SiteUnavailable, Message: env.StartURL() + " did not load: " + err.Error()}
	}
	return nil
}

// unguarded plays the task author's own steps.
type unguarded struct{ *executor.Session }

func (u unguarded) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	if _, err := u.Aim(ctx, action); err != nil {
		return agent.Result{}, err
	}
	effect, err := u.Do(ctx, action, false)
	if err != nil {
		return agent.Result{}, err
	}
	page, err := u.Observe(ctx)
	return agent.Result{Status: effect.Status, Reason: effect.Reason, Message: effect.Message, Observation: page}, err
}
