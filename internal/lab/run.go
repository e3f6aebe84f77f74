package lab

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/lab/miniwob"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/internal/runs/evidence"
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
	// selfDriving says that the agent is [SelfDriving].
	selfDriving bool
	uploads     map[string]string

	env     *environments.Env
	session *executor.Session
	traps   *trap.Watch
	scratch *scratch.Dir
	episode *miniwob.Episode
	calls   modelcalls.Log
	shared  *sharedReplies
	// credentials are the values that the proxy has seen, as keys.
	credentials sync.Map
	closers     []func()
	// releaseBrowser gives up the session's browser before the trial ends.
	releaseBrowser func()

	// guarded is the agent's browser, once the agent has started.
	guarded  *guardedBrowser
	goodPage *goodPage
	// unanswered is what the app was still working on when its state was read.
	unanswered []environments.Unanswered
}

func (t *trialRun) close() {
	for _, closer := range slices.Backward(t.closers) {
		closer()
	}
}

// openSite also moves the task to the copy of its site that was free.
func (t *trialRun) openSite(ctx context.Context) (err error) {
	learn := func(value string) { t.credentials.Store(value, true) }
	site := environments.Options{Trust: t.lab.config.Trust, Secret: learn, KeepsLogins: true}
	if t.env, err = environments.Open(ctx, t.task, site); err != nil {
		return err
	}
	t.closers = append(t.closers, t.env.Close)
	// Waiting for the site's turn is no part of the trial.
	t.out.Started = time.Now()
	t.out.Record.Origin = t.env.Origin()
	t.task, t.out.Task = t.task.OnCopy(t.env.Copy()), t.out.Task.OnCopy(t.env.Copy())
	return nil
}

// openSession gives the trial a browser context with nothing in it but the login's
// cookies and storage.
func (t *trialRun) openSession(ctx context.Context) (err error) {
	isolation := t.lab.config.Isolation
	options := executor.Options{
		Proxy: t.env.ProxyURL(), Origin: t.env.Origin(), Cookies: t.env.Cookies(),
		Warm:        isolation == "tab" || isolation == "" && t.task.Site.Builtin != "",
		Screenshots: t.spec.ShowScreenshots || t.spec.Screenshots == "steps",
		Settle:      time.Duration(t.task.Limits.Settle), Transport: t.env, ExternalInput: t.selfDriving, Harness: t.harness(),
		BeforeWait: t.noteGoodPage,
	}
	if t.traps = mutate.Watch(t.task); t.traps != nil {
		t.env.SetTraps(t.traps)
		options.OnScriptMessage = t.traps.Hear
	}
	if t.task.Site.Login != nil {
		options.Storage = t.task.Site.Login.Storage
		// A saved login may be stored at other origins, which no wipe of a tab reaches.
		options.Warm = options.Warm && t.task.Site.Login.State == "" && !t.task.Site.Login.Once
	}
	if t.uploads, err = t.files(); err != nil {
		return err
	}
	options.Files = t.uploads
	if t.usesSpare() {
		return t.openInSpare(ctx, options)
	}
	// The browser may have died a moment ago, in another trial. Nothing has been
	// played yet, so that costs this trial nothing.
	for retried := false; ; retried = true {
		browser, release, err := t.acquireBrowser(ctx)
		if err != nil {
			return err
		}
		release = sync.OnceFunc(release)
		t.closers = append(t.closers, release)
		t.out.Browser = browser.Version()
		if t.session, err = browser.Open(ctx, options); err == nil {
			t.closers = append(t.closers, t.session.Close)
			t.releaseBrowser = release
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
		t.scratch = dir
		t.closers = append(t.closers, func() { _ = dir.Remove() })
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
		name := filepath.Join("files", strconv.Itoa(i), filepath.Base(file.Name))
		if paths[file.Name], err = t.write(name, data); err != nil {
			return nil, err
		}
	}
	return paths, nil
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

// harness prepares the episode, if the site is a MiniWoB++ page.
func (t *trialRun) harness() *executor.Harness {
	site := t.task.Site
	if site.MiniWoB == "" || site.Seed == nil {
		return nil
	}
	t.episode = miniwob.New(t.env.StartURL(), *site.Seed)
	return &executor.Harness{Script: t.episode.Script(), OnMessage: t.episode.OnMessage}
}

func siteUnavailable(format string, args ...any) error {
	return &trial.LabError{Code: trial.SiteUnavailable, Message: fmt.Sprintf(format, args...)}
}
