package lab_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/totp"
	"github.com/forge/forge/trial"
)

// siteTask presses Save on a site. more is further lines of the task file.
func siteTask(t *testing.T, site, more string) benchmarks.Task {
	t.Helper()
	if more == "" {
		more = "success: [request: {method: POST, path: /save}]\nsolution: [click: Save]"
	}
	task, err := benchmarks.Parse("save.yaml", []byte("goal: Save the note.\nsite: "+site+"\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

// wantPass plays the solution, and wants none of the secrets in the evidence.
func wantPass(t *testing.T, task benchmarks.Task, secrets ...string) evidence.Trial {
	t.Helper()
	played, err := shared.Play(t.Context(), lab.Trial{Task: task, Agent: func(task benchmarks.Task) agent.Agent {
		return scripted.Reference(task)
	}})
	if err != nil || played.Result.Status != trial.Passed || played.Sealed {
		t.Errorf("%v: %v, %+v, %s", err, played.Result.Error, played.Result.Checks, played.Record.Page(0).Text)
	}
	if err := played.Rederive(); err != nil {
		t.Error(err)
	}
	stored, _ := json.Marshal(played)
	for _, secret := range secrets {
		if strings.Contains(string(stored), secret) {
			t.Errorf("the evidence holds %s", secret)
		}
	}
	return played
}

const storedPage = `<!doctype html><link rel="icon" href="data:,"><p id="out"></p><script>
const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
done(indexedDB.open('auth')).then(async (db) => {
  const store = (name) => db.transaction(name).objectStore(name);
  const user = await done(store('users').index('byMail').get('a@b.c'));
  const k = await done(store('keys').get(new Date(0)));
  out.textContent = [db.version, user.id, k.at.getTime(), k.bytes, k.map.get('a') === k.again, k.none === null, typeof k.big,
    await done(store('keys').get(0)), localStorage.theme, document.cookie, user.bearer, localStorage.profile].join('|');
  out.insertAdjacentHTML('afterend', '<button onclick="fetch(\'/save\', {method: \'POST\'})">Save</button>');
});
</script>`

// Playwright 1.66 wrote testdata/auth.json, at another name and port of this machine.
// With once, the second trial has what forge itself saved of it.
func TestAStateFileOfPlaywrightLogsIn(t *testing.T) {
	t.Parallel()
	const cookie = "cookie-5f1d2c9ab7e34410"
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") != "sid="+cookie {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, storedPage+cookie)
	}))
	defer site.Close()
	for _, more := range []string{"", ", once: true", ", once: true"} {
		task := siteTask(t, fmt.Sprintf("{url: %q, login: {state: testdata/auth.json, storage: {theme: light}%s}}", site.URL, more), "")
		played := wantPass(t, task, cookie, "local-8c41aa07d2f94be6", "idb-31c7e0b95a6d4f28")
		page := played.Record.Page(len(played.Record.Observations) - 1).Text
		if !strings.Contains(page, "3|7|86400000|1,2,255|true|true|bigint|false|light||[redacted") || !strings.Contains(page, "Zoë") {
			t.Errorf("%q: the page shows %s", more, page)
		}
	}
}

func TestAStateFileWhoseSessionHasEndedIsALabError(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><input aria-label="User"><input type="password"><button>Go</button>`)
	}))
	defer site.Close()
	task := siteTask(t, fmt.Sprintf("{url: %q, login: {state: testdata/auth.json}}", site.URL), "")
	if failure := play(t, lab.Trial{Task: task}, scripted.Idle()).Result.Error; failure == nil || failure.Code != trial.NotSignedIn {
		t.Errorf("the error is %v", failure)
	}
}

// loginApp takes each one-time code once, and keeps its session where its page says.
type loginApp struct {
	*httptest.Server
	mu       sync.Mutex
	session  string
	attempts int
	used     map[string]bool
}

var loginPages = map[string]string{
	"cookie": "",
	// This page looks the same to a visitor, but for the answer to its request.
	"token": `<script>fetch('/me', {headers: {'X-Session': sessionStorage.session}})</script>`,
}

func newLoginApp(t *testing.T, kind string, key totp.Key) *loginApp {
	a := &loginApp{session: rand.Text(), used: map[string]bool{}}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		w.Header().Set("Content-Type", "text/html")
		switch code := r.PostFormValue("code"); {
		case r.URL.Path == "/login" && r.Method == http.MethodPost:
			a.attempts++
			recent := false
			for age := range int64(30) { // the machine may be slow
				recent = recent || code == key.Code(key.Counter(time.Now())-age)
			}
			if !recent || a.used[code] {
				http.Error(w, "wrong code", http.StatusForbidden)
				return
			}
			a.used[code] = true
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: a.session})
			fmt.Fprintf(w, "<script>sessionStorage.session = %q</script>Welcome", a.session)
		case r.URL.Path == "/login":
			_, _ = io.WriteString(w, `<form method="post"><input name="code" aria-label="One-time password"><button>Sign in</button></form>`)
		case r.URL.Path == "/me" && r.Header.Get("X-Session") != a.session:
			http.Error(w, "who?", http.StatusUnauthorized)
		case r.Header.Get("Cookie") != "sid="+a.session && (kind == "cookie" || r.URL.Path == "/save"):
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		default:
			_, _ = io.WriteString(w, page+loginPages[kind])
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func TestALoginIsMadeOnceAndAgainWhenItHasExpired(t *testing.T) {
	const secret = "JBSWY3DPEHPK3PXPJBSWY3DP"
	t.Setenv("APP_TOTP", "otpauth://totp/app?period=1&secret="+secret)
	key, _ := totp.Parse("otpauth://totp/app?period=1&secret=" + secret)
	const steps = `steps: [navigate: /login, type: {name: One-time password, text: "${totp:APP_TOTP}"}, click: Sign in]`
	var cases sync.WaitGroup
	for _, c := range []struct {
		kind, login string
		attempts    int
	}{
		{"cookie", "once: true, " + steps, 2},
		{"token", "once: true, " + steps, 2},
		{"cookie", `once: true, request: {path: /login, fields: {code: "${totp:APP_TOTP}"}}`, 2},
		{"cookie", `request: {path: /login, fields: {code: "${totp:APP_TOTP}"}}`, 3},
	} {
		a := newLoginApp(t, c.kind, key)
		task := siteTask(t, fmt.Sprintf("{url: %q, login: {%s}}", a.URL, c.login), "")
		cases.Go(func() {
			wantPass(t, task, secret)
			wantPass(t, task, secret)
			a.mu.Lock()
			a.session = rand.Text()
			a.mu.Unlock()
			played := wantPass(t, task, secret, a.session)
			if a.attempts != c.attempts || len(played.Task.Site.CodeVariables()) != 1 {
				t.Errorf("%s, %s: %d logins, want %d; stored as %+v", c.kind, c.login, a.attempts, c.attempts, played.Task.Site.Login)
			}
		})
	}
	cases.Wait()
}

func TestACommandCheckThatAnEarlierTrialLeftHoldingIsNoPass(t *testing.T) {
	t.Parallel()
	trusting, err := lab.Open(t.Context(), lab.Config{Trust: true})
	if err != nil {
		t.Fatal(err)
	}
	defer trusting.Close()
	saved := filepath.Join(t.TempDir(), "saved")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/save" {
			_ = os.WriteFile(saved, nil, 0o600)
		}
		_, _ = io.WriteString(w, page)
	}))
	defer site.Close()
	task := siteTask(t, fmt.Sprintf("{url: %q}", site.URL), fmt.Sprintf("success: [command: [test, -e, %q]]", saved))
	for _, want := range []trial.Status{trial.Passed, trial.Error} {
		played, err := trusting.Play(t.Context(), lab.Trial{Task: task, Agent: func(benchmarks.Task) agent.Agent {
			return clicks("Save")
		}})
		if err != nil || played.Result.Status != want {
			t.Errorf("%v: %+v, want %s", err, played.Result, want)
		}
	}
}

// Each copy holds back its page until the other is in use too.
func TestTrialsPlayOnCopiesAtOnceAndFullAddressesFollow(t *testing.T) {
	t.Parallel()
	var arrived, trials sync.WaitGroup
	arrived.Add(2)
	both := make(chan struct{})
	go func() {
		arrived.Wait()
		close(both)
	}()
	start := func() string {
		arrive := sync.OnceFunc(arrived.Done)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrive()
			select {
			case <-both:
				_, _ = io.WriteString(w, page)
			case <-r.Context().Done():
			}
		}))
		t.Cleanup(site.Close)
		return site.URL
	}
	first := start()
	task := siteTask(t, fmt.Sprintf("{url: %q, copies: [%q]}", first, start()), strings.ReplaceAll(`
start: SITE/notes
success: [request: {method: POST, origin: "SITE", path: /save}, state: {get: "SITE/notes", contains: Save}]
solution: [navigate: "SITE/other", click: Save]`, "SITE", first))
	var origins [2]string
	for i := range origins {
		trials.Go(func() { origins[i] = wantPass(t, task).Record.Origin })
	}
	trials.Wait()
	if origins[0] == origins[1] {
		t.Errorf("both trials played at %s", origins[0])
	}
}
