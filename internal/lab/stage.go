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

// stage is the site, the browser session and the files of one trial.
type stage struct {
	lab   *Lab
	trial Trial
	// task is resolved, so it holds secrets.
	task    benchmarks.Task
	secrets redact.Set
	out     evidence.Trial
	// outside says that the agent is an [Outsider].
	outside bool
	uploads map[string]string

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

func (s *stage) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// setUpTime bounds the login and the loading of the start page, which are not
// charged to the agent.
func (s *stage) setUpTime() time.Duration {
	return max(patience, min(time.Duration(s.task.Limits.Time), time.Minute))
}

func (s *stage) open(ctx context.Context) (err error) {
	site := environments.Options{Trust: s.lab.config.Trust, Secret: func(value string) { s.credentials.Store(value, true) }}
	if s.env, err = environments.Open(ctx, s.task, site); err != nil {
		return err
	}
	s.closers = append(s.closers, s.env.Close)
	// Waiting for the site's turn is no part of the trial.
	s.out.Started, s.out.Record.Origin = time.Now(), s.env.Origin()

	isolation := s.lab.config.Isolation
	options := executor.Options{
		Proxy: s.env.ProxyURL(), Origin: s.env.Origin(), Cookies: s.env.Cookies(),
		Warm:   isolation == "tab" || isolation == "" && s.task.Site.Builtin != "",
		Filmed: s.trial.Sighted || s.trial.Screenshots == "steps",
		Settle: time.Duration(s.task.Limits.Settle), Transport: s.env, Outside: s.outside, Harness: s.harness(),
		BeforeWait: s.noteGoodPage,
	}
	if s.traps = mutate.Watch(s.task); s.traps != nil {
		s.env.SetTraps(s.traps)
		options.HearScripts = s.traps.Hear
	}
	if s.task.Site.Login != nil {
		options.Storage = s.task.Site.Login.Storage
	}
	if options.Files, err = s.files(); err != nil {
		return err
	}
	s.uploads = options.Files
	// The browser may have died a moment ago, in another trial. Nothing has been
	// played yet, so that costs this trial nothing.
	for retried := false; ; retried = true {
		browser, release, err := s.browser(ctx)
		if err != nil {
			return err
		}
		s.closers, s.out.Browser = append(s.closers, release), browser.Version()
		if s.session, err = browser.Open(ctx, options); err == nil {
			s.closers = append(s.closers, s.session.Close)
			return nil
		}
		if retried || browser.Alive() {
			return err
		}
	}
}

// write puts a file in the trial's scratch folder, which is made on first use.
func (s *stage) write(name string, data []byte) (string, error) {
	if s.scratch == nil {
		dir, err := scratch.New()
		if err != nil {
			return "", err
		}
		s.scratch, s.closers = dir, append(s.closers, func() { _ = dir.Remove() })
	}
	path := filepath.Join(s.scratch.Path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

// files copies what the agent may upload, since a page sees a file's own name.
func (s *stage) files() (map[string]string, error) {
	paths := map[string]string{}
	for i, file := range s.task.Files {
		var err error
		data := []byte(file.Content)
		if file.Path != "" {
			if data, err = os.ReadFile(s.task.Path(file.Path)); err != nil {
				return nil, err
			}
		}
		if paths[file.Name], err = s.write(filepath.Join("files", strconv.Itoa(i), filepath.Base(file.Name)), data); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// showStart logs in, and leaves the start page as the pilot's first observation.
func (s *stage) showStart(parent context.Context, p *pilot) error {
	ctx, cancel := clock.WithTimeout(parent, s.setUpTime())
	defer cancel()
	err := s.logIn(ctx)
	// A mutation is for the agent, so it comes after the login.
	if script := mutate.Script(s.task); err == nil && script != "" {
		err = s.session.AddScript(ctx, script)
	}
	// From the login's last page, an address with a fragment may load no new
	// document, and so no mutation.
	if document, _, routed := strings.Cut(s.env.StartURL(), "#"); err == nil && routed && len(s.loginSteps()) > 0 {
		err = s.visit(ctx, document)
	}
	if err == nil {
		err = s.visit(ctx, s.env.StartURL())
	}
	if err == nil {
		err = s.awaitEpisode(ctx)
	}
	if err == nil {
		err = p.film.look(ctx, true)
	}
	if ctx.Err() != nil && err != nil {
		return &trial.LabError{Code: trial.SiteUnavailable, Message: fmt.Sprintf("%s was not ready within %v", s.env.StartURL(), s.setUpTime())}
	}
	return err
}

func (s *stage) visit(ctx context.Context, address string) error {
	earlier := len(s.env.Requests())
	action := agent.Action{Kind: agent.Navigate, URL: address}
	if _, err := s.session.Aim(ctx, action); err != nil {
		return err
	}
	effect, err := s.session.Do(ctx, action, false)
	if err != nil {
		return err
	}
	if err := s.env.Err(); err != nil {
		return err
	}
	problem := ""
	if effect.Status != agent.OK {
		problem = effect.Message
	}
	// An error page loads like any other, so only the ledger can tell.
	for _, request := range s.env.Requests()[earlier:] {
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

func (s *stage) loginSteps() []benchmarks.Step {
	if s.task.Site.Login == nil {
		return nil
	}
	return s.task.Site.Login.Steps
}

func (s *stage) logIn(ctx context.Context) error {
	steps := s.loginSteps()
	if len(steps) == 0 {
		return nil
	}
	s.env.BeginLogin()
	if steps[0].Action.Kind != agent.Navigate {
		if err := s.visit(ctx, s.env.StartURL()); err != nil {
			return err
		}
	}
	// The steps are the task author's, so the guard only watches. They may wait and
	// try again a few times each.
	p := s.newPilot(10 * len(steps))
	p.enforce, p.unscored, p.film.keep, p.film.sighted = false, true, "", false
	if err := p.film.look(ctx, false); err != nil {
		return err
	}
	p.ctx = ctx
	err := scripted.Play(ctx, p, steps)
	evidence.LearnSteps(&s.secrets, p.steps)
	if failed, ok := errors.AsType[*scripted.StepError](err); ok {
		return &trial.LabError{Code: trial.SiteUnavailable, Message: "site.login failed at " + failed.Error()}
	}
	s.env.Drain(ctx)
	s.env.EndLogin()
	s.out.Started = time.Now()
	return err
}

// cookies returns those that the browser would send to a path of the task, and
// learns them, since a script may have set some that the proxy never saw.
func (s *stage) cookies(ctx context.Context, path string) ([]*http.Cookie, error) {
	address, err := s.env.URL(path)
	if err != nil {
		return nil, err
	}
	cookies, err := s.session.Cookies(ctx, address)
	for _, cookie := range cookies {
		s.secrets.Cookie(cookie.Name, cookie.Value)
	}
	// An empty list is not nil, which would stand for the login's cookies.
	return append([]*http.Cookie{}, cookies...), err
}

// learnCredentials sorts them, so that their numbers do not depend on timing.
func (s *stage) learnCredentials() {
	var values []string
	for value := range s.credentials.Range {
		values = append(values, value.(string))
	}
	slices.Sort(values)
	for _, value := range values {
		s.secrets.Credential(value)
	}
}
