package experiments_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/trial"
)

const signInForm = `<form method=post action=/x><input name=u><input type=password name=p><button>Ingia</button></form>`

// redirectingApp sends a POST on to the address in its start page's "to".
type redirectingApp struct {
	// dead holds the sessions that have ended.
	dead sync.Map
}

func (a *redirectingApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	session := ""
	if cookie, err := r.Cookie("sid"); err == nil {
		session = cookie.Value
	}
	_, dead := a.dead.Load(session)
	signedIn := session != "" && !dead
	w.Header().Set("Content-Type", "text/html")
	redirect := func(to string) { http.Redirect(w, r, to, http.StatusFound) }
	switch path := r.URL.Path; {
	case path == "/logout":
		a.dead.Store(session, true)
		redirect("/auth")
	case path == "/login":
		a.dead.Delete(r.FormValue("user"))
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("user"), Path: "/"})
	case r.Method == http.MethodPost:
		if r.FormValue("to") == "/cleared" {
			http.SetCookie(w, &http.Cookie{Name: "sid", MaxAge: -1, Path: "/"})
		}
		redirect(r.FormValue("to"))
	case path == "/private" && !signedIn, path == "/edit":
		a.dead.Store(session, true)
		redirect("/karibu")
	case path == "/", path == "/private":
		fmt.Fprintf(w, `<form method=post action=/save><input type=hidden name=to value=%q><button>Save</button></form>
<form method=post action=/signup><input type=hidden name=to value=/auth><input type=hidden name=password value=x><button>Join</button></form>
<form method=post action=/logout><button>Log out</button></form><a href=/edit>Edit</a>
<button onclick="send('follow')">Fetch</button><button onclick="send('manual')">Manual</button>
<script>send = redirect => fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(document.forms[0])), redirect})</script>`,
			r.FormValue("to"))
	case path == "/state" && signedIn:
		fmt.Fprint(w, "saved")
	case path == "/state":
		redirect("/auth")
	case path == "/auth":
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, "<h1>Acme</h1>"+signInForm)
		_ = zipped.Close()
	case path == "/hop":
		redirect("/auth")
	case path == "/loop":
		redirect("/loop")
	case path == "/oauth2/start":
		redirect("http://id.test/authorize?client_id=a&response_type=code")
	case path == "/401":
		w.WriteHeader(http.StatusUnauthorized)
	case path == "/404":
		http.NotFound(w, r)
	case path == "/session-expired":
		fmt.Fprint(w, "<h1>Votre session a expiré</h1>")
	case path == "/boxed":
		fmt.Fprint(w, "<header>"+signInForm+"</header><h1>Saved</h1>")
	default:
		fmt.Fprint(w, "<h1>Acme</h1><p>"+path)
	}
}

func TestAWriteIsJudgedByWhereItLands(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(&redirectingApp{})
	defer server.Close()
	const (
		saves    = "request: {method: POST, path: /save}"
		passed   = "passed"
		failed   = "failed"
		noLogin  = false
		hasLogin = true
	)
	cases := map[string]struct {
		login                bool
		start, clicks, check string
		// want is the status, or the code of the lab's error.
		want string
	}{
		"list":            {hasLogin, "/private?to=/orders", "Save", saves, passed},
		"same-page":       {hasLogin, "/private?to=/private", "Save", saves, passed},
		"login-box":       {noLogin, "/?to=/boxed", "Save", saves, passed},
		"unfollowed-list": {noLogin, "/?to=/orders", "Manual", saves, passed},
		"named":           {noLogin, "/?to=/auth", "Save", "request: {path: /save, redirect: /auth}", passed},
		"log-out":         {hasLogin, "/private", "Log out", "request: {path: /logout}", passed},
		"sign-up":         {noLogin, "/", "Join", "request: {path: /signup}", passed},

		"form":       {noLogin, "/?to=/hop", "Save", saves, failed},
		"fetch":      {noLogin, "/?to=/hop", "Fetch", saves, failed},
		"unfollowed": {noLogin, "/?to=/hop", "Manual", saves, failed},
		"provider":   {noLogin, "/?to=/oauth2/start", "Save", saves, failed},
		"expired":    {noLogin, "/?to=/session-expired", "Save", saves, failed},
		"way-back":   {noLogin, "/?to=/gate?next=/save", "Save", saves, failed},
		"refused":    {noLogin, "/?to=/401", "Fetch", saves, failed},
		"loop":       {noLogin, "/?to=/loop", "Fetch", saves, trial.Undecided},
		"error":      {noLogin, "/?to=/404", "Save", saves, trial.Undecided},
		"elsewhere":  {noLogin, "/?to=http://pay.test/", "Fetch", saves, trial.Undecided},

		"lost-session":   {hasLogin, "/private?to=/auth", "Save", saves, trial.NotSignedIn},
		"cookie-cleared": {hasLogin, "/private?to=/cleared", "Save", saves, trial.NotSignedIn},
		"for-visitors":   {hasLogin, "/private?to=/karibu", "Save", saves, trial.NotSignedIn},
		"forbidden":      {hasLogin, "/private?to=/auth", "Save", "{request: {path: /save}, count: 0}", trial.NotSignedIn},
		"lost-on-a-page": {hasLogin, "/private", "Edit", saves, trial.NotSignedIn},
		"signed-out":     {hasLogin, "/private", "Log out", saves, failed},

		"state-redirected": {noLogin, "/?to=/orders", "Save", "state: {get: /state, contains: Acme}", trial.NotSignedIn},
		"state-in-place":   {hasLogin, "/?to=/orders", "Save", "state: {get: /auth, contains: Acme}", trial.NotSignedIn},
		"state-401":        {hasLogin, "/?to=/orders", "Save", "state: {get: /401, contains: saved}", trial.NotSignedIn},
		"state-signed-out": {hasLogin, "/private", "Log out", "state: {get: /state, contains: saved}", passed},
		"state-not-done":   {hasLogin, "/private", "Log out", "state: {get: /state, contains: other}", failed},
	}
	var tasks []benchmarks.Task
	for id, c := range cases {
		login := ""
		if c.login {
			login = fmt.Sprintf(", login: {request: {path: /login, fields: {user: user-%s}}}", strings.ToUpper(id))
		}
		tasks = append(tasks, parse(t, id, "goal: Go.\nsite: {url: %q, parallel: true%s}\nstart: %q\nsolution: [{click: %s}]\nsuccess:\n  - %s\n",
			server.URL, login, c.start, c.clicks, c.check))
	}
	options := experiments.Options{Tasks: tasks, Agent: reference, Jobs: 4, Screenshots: "none"}
	options.Agent.Policy.Guard.Mode = "observe"
	trials, _ := run(t, options)
	for id, c := range cases {
		result := trials[id+".none.0"].Result
		got := string(result.Status)
		if result.Error != nil {
			got = result.Error.Code
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s: %+v %v", id, got, c.want, result.Checks, result.Error)
		}
	}
}
