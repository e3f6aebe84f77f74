package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/storagestate"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/trial"
)

// keptLogin is the session that the trials of one login at one copy of a site share.
type keptLogin struct {
	// turn is full while a trial reads or renews the session.
	turn    chan struct{}
	session *savedSession
}

// savedSession is a browser just after a login.
type savedSession struct {
	state storagestate.State
	// start is a page, without the site's origin, and shown is what it showed then.
	start string
	shown signInSigns
}

// signInSigns are what may differ in a page once its reader's session has ended.
type signInSigns struct {
	// place is where the page led, without the site's origin or a query.
	place                                     string
	asksPassword, offersSignIn, offersSignOut bool
	// refused says that the app answered one of its requests with 401 or 403.
	refused bool
}

func (t *trialRun) keptLogin() *keptLogin {
	site := t.task.Site
	key, _ := json.Marshal([]any{site.URL, site.Command, site.Dir, site.Builtin, site.Login}) // plain data
	found, _ := t.lab.logins.LoadOrStore(string(key), &keptLogin{turn: make(chan struct{}, 1)})
	kept, _ := found.(*keptLogin)
	return kept
}

// logInOnce takes over the session of an earlier trial if it still works, and otherwise
// logs in and saves that session.
func (t *trialRun) logInOnce(ctx context.Context) error {
	kept := t.keptLogin()
	select {
	case kept.turn <- struct{}{}:
		defer func() { <-kept.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if saved := kept.session; saved != nil {
		if works, err := t.resume(ctx, saved); works || err != nil {
			return err
		}
		// The app may have stored anything in finding that the session had ended.
		kept.session = nil
		t.session.Close()
		t.releaseBrowser()
		if err := t.openSession(ctx); err != nil {
			return err
		}
	}
	if err := t.env.SendLogin(ctx); err != nil {
		return err
	}
	if err := t.session.AddCookies(ctx, t.env.Cookies()); err != nil {
		return err
	}
	if err := t.logInAfresh(ctx); err != nil {
		return err
	}
	return t.inSetUpTime(ctx, 0, func(ctx context.Context) (err error) {
		kept.session, err = t.saveSession(ctx)
		return err
	})
}

// saveSession is nil if the login has plainly not worked, so that the next trial tries again.
func (t *trialRun) saveSession(ctx context.Context) (*savedSession, error) {
	t.env.Drain(ctx)
	saved := &savedSession{start: strings.TrimPrefix(t.env.StartURL(), t.env.Origin())}
	var err error
	if saved.shown, err = t.lookForSignIn(ctx, saved.start); err != nil {
		return nil, err
	}
	if saved.shown.asksPassword && saved.shown.offersSignIn && !saved.shown.offersSignOut {
		return nil, nil
	}
	if saved.state, err = t.session.Save(ctx); err != nil {
		return nil, err
	}
	saved.state = t.env.AdoptSession(saved.state)
	return saved, nil
}

// resume reports whether a page shows what it did just after the login. A page that was
// public may have looked the same to a visitor, which [trialRun.forgetLogin] makes up for.
func (t *trialRun) resume(ctx context.Context, saved *savedSession) (works bool, err error) {
	if err := t.restore(ctx, t.env.AdoptSession(saved.state)); err != nil {
		return false, err
	}
	var now signInSigns
	err = t.inSetUpTime(ctx, 0, func(ctx context.Context) (err error) {
		now, err = t.lookForSignIn(ctx, saved.start)
		return err
	})
	return err == nil && now == saved.shown, err
}

func (t *trialRun) lookForSignIn(ctx context.Context, start string) (signInSigns, error) {
	if strings.HasPrefix(start, "/") {
		start = t.env.Origin() + start
	}
	refusals := t.env.LoginRefusals()
	// From the same page, an address with a fragment would load nothing.
	for _, address := range []string{t.env.BlankURL(), start} {
		if err := t.visit(ctx, address); err != nil {
			return signInSigns{}, err
		}
	}
	t.env.Drain(ctx)
	b, err := t.loginBrowser(ctx)
	if err != nil {
		return signInSigns{}, err
	}
	page := b.log.current()
	at, err := url.Parse(strings.TrimPrefix(page.URL, t.env.Origin()))
	if err != nil {
		return signInSigns{}, fmt.Errorf("the page after the login: %w", err)
	}
	route, _, _ := strings.Cut(at.Fragment, "?")
	has := func(test func(agent.Element) bool) bool { return slices.ContainsFunc(page.Elements, test) }
	return signInSigns{
		place:         at.Host + at.Path + "#" + route,
		asksPassword:  has(func(e agent.Element) bool { return e.Type == "password" }),
		offersSignOut: has(func(e agent.Element) bool { return signin.IsSignOut(e.Name) }),
		offersSignIn: has(func(e agent.Element) bool { return signin.OffersSignIn(e.Name) }) ||
			signin.Read("text/plain", []byte(page.Text)).Kind == trial.SignInPage,
		refused: t.env.LoginRefusals() > refusals,
	}, nil
}

// forgetLogin makes the next trial log in, if this one was asked to sign in.
func (t *trialRun) forgetLogin() {
	if login := t.task.Site.Login; login == nil || !login.Once {
		return
	}
	record := t.out.Record
	askedToSignIn := func(r trial.Request) bool {
		return r.AppStatus == http.StatusUnauthorized || r.Landing != nil && signin.Evidence(*r.Landing) != ""
	}
	if slices.ContainsFunc(record.Requests, askedToSignIn) ||
		slices.ContainsFunc(record.States, func(s trial.State) bool { return s.SignIn != "" }) {
		kept := t.keptLogin()
		kept.turn <- struct{}{}
		kept.session = nil
		<-kept.turn
	}
}
