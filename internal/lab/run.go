package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/lab/miniwob"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// trialRun is the site, the browser session and the files of one trial.
type trialRun struct {
	lab  *Lab
	spec Trial
	// task is resolved, so it holds secrets.
	task    benchmarks.Task
	secrets redact.Set
	out     evidence.Trial
	// selfDriving says that the agent is an [SelfDriving].
	selfDriving bool
	uploads     map[string]string

	env     *environments.Env
	session *executor.Session
	traps   *trap.Watch
	scratch *scratch.Dir
	episode *miniwob.Episode
	// credentials are the values that the proxy has seen, as keys.
	credentials sync.Map
	closers     []func()
	ending      ending
}

func (t *trialRun) close() {
	for _, closer := range slices.Backward(t.closers) {
		closer()
	}
}

// setUpTime bounds the login and the loading of the start page, which are not
// charged to the agent.
func (t *trialRun) setUpTime() time.Duration {
	return max(labTimeout, min(time.Duration(t.task.Limits.Time), time.Minute))
}

func (t *trialRun) open(ctx context.Context) (err error) {
	site := environments.Options{Trust: t.lab.config.Trust, Secret: func(value string) { t.credentials.Store(value, true) }}
	if t.env, err = environments.Open(ctx, t.task, site); err != nil {
		return err
	}
	t.closers = append(t.closers, t.env.Close)
	// Waiting for the site's turn is no part of the trial.
	t.out.Started, t.out.Record.Origin = time.Now(), t.env.Origin()

	isolation := t.lab.config.Isolation
	options := executor.Options{
		Proxy: t.env.ProxyURL(), Origin: t.env.Origin(), Cookies: t.env.Cookies(),
		Warm:   isolation == "tab" || isolation == "" && t.task.Site.Builtin != "",
		Filmed: t.spec.Sighted || t.spec.Screenshots == "steps",
		Settle: time.Duration(t.task.Limits.Settle), Transport: t.env, Outside: t.selfDriving, Harness: t.harness(),
		BeforeWait: t.noteGoodPage,
	}
	if t.traps = mutate.Watch(t.task); t.traps != nil {
		t.env.SetTraps(t.traps)
		options.HearScripts = t.traps.Hear
	}
	if t.task.Site.Login != nil {
		options.Storage = t.task.Site.Login.Storage
	}
	if options.Files, err = t.files(); err != nil {
		return err
	}
	t.uploads = options.Files
	// The browser may have died a moment ago, in another trial. Nothing has been
	// played yet, so that costs this trial nothing.
	for retried := false; ; retried = true {
		browser, release, err := t.acquireBrowser(ctx)
		if err != nil {
			return err
		}
		t.closers, t.out.Browser = append(t.closers, release), browser.Version()
		if t.session, err = browser.Open(ctx, options); err == nil {
			t.closers = append(t.closers, t.session.Close)
			return nil
		}
		if retried || browser.Alive() {
			return err
		}
	}
}

// write puts a file in the trial's scratch folder, which is made on first use.
func (t *trialRun) write(name string, data []byte) (string, error) {
	if t.scratch == nil {
		dir, err := scratch.New()
		if err != nil {
			return "", err
		}
		t.scratch, t.closers = dir, append(t.closers, func() { _ = dir.Remove() })
	}
	path := filepath.Join(t.scratch.Path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

// files copies what the agent may upload, since a page sees a file's own name.
func (t *trialRun) files() (map[string]string, error) {
	paths := map[string]string{}
	for i, file := range t.task.Files {
		var err error
		data := []byte(file.Content)
		if file.Path != "" {
			if data, err = os.ReadFile(t.task.Path(file.Path)); err != nil {
				return nil, err
			}
		}
		if paths[file.Name], err = t.write(filepath.Join("files", strconv.Itoa(i), filepath.Base(file.Name)), data); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// showStart logs in, and leaves the start page as the pilot's first observation.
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
	if err == nil {
		err = t.awaitEpisode(ctx)
	}
	if err == nil {
		err = b.log.record(ctx, true)
	}
	if ctx.Err() != nil && err != nil {
		return &trial.LabError{Code: trial.SiteUnavailable, Message: fmt.Sprintf("%s was not ready within %v", t.env.StartURL(), t.setUpTime())}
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
		return &trial.LabError{Code: trial.SiteUnavailable, Message: action.URL + " did not load: " + problem}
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
	b.enforce, b.loggingIn, b.log.keep, b.log.showsAgent = false, true, "", false
	if err := b.log.record(ctx, false); err != nil {
		return err
	}
	b.ctx = ctx
	err := scripted.Play(ctx, b, steps)
	evidence.LearnSteps(&t.secrets, b.steps)
	if failed, ok := errors.AsType[*scripted.StepError](err); ok {
		return &trial.LabError{Code: trial.SiteUnavailable, Message: "site.login failed at " + failed.Error()}
	}
	t.env.Drain(ctx)
	t.env.EndLogin()
	t.out.Started = time.Now()
	return err
}

// cookies returns those that the browser would send to a path of the task, and
// learns them, since a script may have set some that the proxy never saw.
func (t *trialRun) cookies(ctx context.Context, path string) ([]*http.Cookie, error) {
	address, err := t.env.URL(path)
	if err != nil {
		return nil, err
	}
	cookies, err := t.session.Cookies(ctx, address)
	for _, cookie := range cookies {
		t.secrets.Cookie(cookie.Name, cookie.Value)
	}
	// An empty list is not nil, which would stand for the login's cookies.
	return append([]*http.Cookie{}, cookies...), err
}

// learnCredentials sorts them, so that their numbers do not depend on timing.
func (t *trialRun) learnCredentials() {
	var values []string
	for value := range t.credentials.Range {
		values = append(values, value.(string))
	}
	slices.Sort(values)
	for _, value := range values {
		t.secrets.Credential(value)
	}
}
