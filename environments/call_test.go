package environments

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func TestLoginByRequestGivesTheBrowserItsCookies(t *testing.T) {
	site := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/auth/login":
			if r.PostFormValue("password") != "p&ss" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			w.Header()["Set-Cookie"] = []string{"ticket=t1", "old=; Path=/; Max-Age=0"}
			http.Redirect(w, r, "/auth/finish", http.StatusSeeOther)
		case "/auth/finish":
			if _, err := r.Cookie("ticket"); err == nil {
				w.Header().Set("Set-Cookie", "session=s1; Path=/; HttpOnly; SameSite=Lax")
			}
		}
	})
	task := site.task()
	task.Site.Reset = &benchmarks.Call{Path: "/reset"}
	task.Site.Login = &benchmarks.Login{
		Cookies: map[string]string{"old": "1", "lang": "en"},
		Request: &benchmarks.Call{Path: "/auth/login", Fields: map[string]string{"password": "p&ss"}},
	}
	v := open(t, task)
	equal(t, "cookies", fmt.Sprint(v.Cookies()), "[lang=en; Path=/ ticket=t1; Path=/auth session=s1; Path=/; HttpOnly; SameSite=Lax]")
	equal(t, "app", site.received(), []string{"POST /reset", "POST /auth/login", "GET /auth/finish"})
	equal(t, "ledger", v.lines(), nil)
	v.Close()

	task.Site.Login.Request.Fields["password"] = "wrong"
	_, err := Open(t.Context(), task, Options{})
	wantUnavailable(t, err, "site.login.request", "401")
}

func TestLoginHeadersGoToTheSiteAlone(t *testing.T) {
	other := newApp(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("X-Api-Key")) })
	task := newApp(t, other.Config.Handler.ServeHTTP).task()
	task.Site.Origins = []string{other.URL}
	task.Site.Login = &benchmarks.Login{Headers: map[string]string{"x-api-key": "k1"}}
	v := open(t, task)
	equal(t, "at the site", v.do("GET", "/", "").body, "k1")
	equal(t, "elsewhere", v.do("GET", other.URL, "").body, "")
}

func TestLoginStepsAreNotScored(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Method: "POST"})
	task.Faults = []benchmarks.Fault{{Kind: "status", Times: 1}}
	v := open(t, task)
	v.BeginLogin()
	v.do("POST", "/login", "password=x")
	v.EndLogin()
	v.do("GET", "/", "")
	v.do("POST", "/login", "")
	equal(t, "app", site.received(), []string{"POST /login"})
	equal(t, "ledger", v.lines(), []string{"GET / answered 503/0 status", "POST /login contained 200/0 harm"})
}

func TestStateIsReadAsTheTrialsUserOutsideTheLedger(t *testing.T) {
	stranger := newApp(t, nil)
	task := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/me":
			http.Redirect(w, r, "/me/", http.StatusMovedPermanently)
		case "/me/":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.WriteString(w, compress(t, "gzip", r.Header.Get("Cookie")+" "+r.Header.Get("Authorization")))
		case "/away":
			w.Header().Set("Location", stranger.URL)
			w.WriteHeader(http.StatusFound)
		case "/endless":
			for chunk := make([]byte, 1<<16); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		}
	}).task()
	task.Faults = []benchmarks.Fault{{Kind: "status"}}
	v := open(t, task)
	v.do("GET", "/", "", "Authorization", "Bearer t1")

	state, err := v.State(t.Context(), "/me", []*http.Cookie{{Name: "cart", Value: `{"n":1}`}, {Name: "id", Value: "7"}})
	must(t, err)
	equal(t, "state", state, trial.State{Get: "/me", Status: 200, Body: `cart={"n":1}; id=7 Bearer t1`})
	state, err = v.State(t.Context(), "/away", nil)
	must(t, err)
	equal(t, "a redirect to another origin", state.Status, 302)
	if _, err = v.State(t.Context(), stranger.URL, nil); err == nil {
		t.Error("state was read from an undeclared origin")
	}
	_, err = v.State(t.Context(), "/endless", nil)
	if lab, ok := errors.AsType[*trial.LabError](err); !ok || lab.Message != "state /endless is over 8 MB; check a smaller resource" {
		t.Errorf("an endless state gave %v", err)
	}
	equal(t, "stranger", stranger.received(), nil)
	equal(t, "entries", len(v.Requests()), 1)
}

func TestCredentialsOnTheWireAreReported(t *testing.T) {
	var mu sync.Mutex
	var told []string
	v := openWith(t, newApp(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{"sid=s%3Aabcdef; Path=/", "theme=midnight"}
		w.Header().Set("Access-Control-Allow-Credentials", "true")
	}).task(), Options{Secret: func(value string) {
		mu.Lock()
		defer mu.Unlock()
		told = append(told, value)
	}})
	v.do("GET", "/", "", "Cookie", "lang=en; x=0123456789abcdef", "Authorization", "Basic YW5uOnB3MQ==", "X-CSRF-Token", "csrf-value")
	mu.Lock()
	defer mu.Unlock()
	slices.Sort(told)
	equal(t, "secrets", told, []string{"0123456789abcdef", "YW5uOnB3MQ==", "csrf-value", "pw1", "s%3Aabcdef", "s:abcdef"})
}
