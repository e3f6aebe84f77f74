package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

const (
	token    = "0123456789abcdef-token"
	validJob = `{"kind":"evaluate","tasks":["a.yaml"],"agent":"idle","trials":1}`
	taskEnd  = "\ngoal: Look.\nsuccess: [{page: {text: Hello}}]\n"
)

// api is a server whose jobs stay in the queue. cmd/forge tests those that run.
type api struct {
	*Server
	t   *testing.T
	web *httptest.Server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes files, and for a content of "-> TARGET" a link.
func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

func newConfig(t *testing.T) Config {
	root := filepath.Join(t.TempDir(), "root")
	write(t, root, map[string]string{"a.yaml": "site: {dir: site}" + taskEnd, "site/index.html": "Hello"})
	return Config{Root: root, Data: filepath.Join(root, "data"), Token: token, Workers: 1, Queue: 100, Timeout: time.Hour, Log: log.New(t.Output(), "", 0)}
}

func start(t *testing.T, config Config) *api {
	t.Helper()
	s, err := Open(config)
	must(t, err)
	a := &api{s, t, httptest.NewServer(s.handler())}
	t.Cleanup(a.stop)
	return a
}

func (a *api) stop() {
	a.web.Close()
	_ = a.Close()
}

// reply has the fields of every answer.
type reply struct {
	job
	Next      string `json:"next_cursor"`
	Jobs      []job
	Events    []event
	Artifacts []artifact

	status int
	body   []byte
}

func (a *api) call(method, path, body string, headers ...string) (r reply) {
	request, _ := http.NewRequest(method, a.web.URL+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+a.config.Token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := a.web.Client().Do(request)
	if err != nil {
		a.t.Error(err)
		return r
	}
	defer response.Body.Close()
	r.status = response.StatusCode
	if r.body, err = io.ReadAll(response.Body); err == nil && response.Header.Get("Content-Type") == "application/json" {
		err = json.Unmarshal(r.body, &r)
	}
	if err != nil {
		a.t.Error(err)
	}
	return r
}

func (a *api) want(status int, method, path, body string, headers ...string) reply {
	a.t.Helper()
	r := a.call(method, path, body, headers...)
	if r.status != status {
		a.t.Errorf("%s %s %.100s: got %d %.300s, want %d", method, path, body, r.status, r.body, status)
	}
	return r
}

func TestConcurrentRequestsMakeOneJobForEachKey(t *testing.T) {
	a := start(t, newConfig(t))
	ids := make([]string, 200)
	var requests sync.WaitGroup
	for i := range ids {
		requests.Go(func() { ids[i] = a.want(202, "POST", "/v1/jobs", validJob, keyHeader, fmt.Sprint("raw-key-", i%20)).ID })
	}
	requests.Wait()
	for i, id := range ids {
		if id != ids[i%20] {
			t.Errorf("request %d got the job %s, and its twin %s", i, id, ids[i%20])
		}
	}
	if jobs := a.want(200, "GET", "/v1/jobs", "").Jobs; len(jobs) != 20 || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 20 {
		t.Errorf("got %d jobs, want 20", len(jobs))
	}
	must(t, filepath.WalkDir(a.config.Data, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("raw-key")) || bytes.Contains(data, []byte(token)) {
			t.Errorf("%s holds a key or the token", path)
		}
		return err
	}))
}

func TestKeyNamesOneBodyForGood(t *testing.T) {
	config := newConfig(t)
	config.Queue = 1
	a := start(t, config)
	first := a.want(202, "POST", "/v1/jobs", validJob, keyHeader, "k")
	a.want(409, "POST", "/v1/jobs", strings.Replace(validJob, ":1", ":2", 1), keyHeader, "k")
	a.want(429, "POST", "/v1/jobs", validJob)
	a.stop()

	// Neither a restart, a new token, a full queue nor a lost file makes it another job.
	config.Token = "another"
	must(t, os.Remove(filepath.Join(config.Root, "a.yaml")))
	a = start(t, config)
	respelt := "\uFEFF{ \"trials\": 1,\r\n \"agent\": \"idle\", \"tasks\": [\"a.yaml\"], \"kind\": \"evaluate\" }\n"
	if again := a.want(202, "POST", "/v1/jobs", respelt, keyHeader, "k"); again.ID != first.ID {
		t.Errorf("got the job %s, want %s", again.ID, first.ID)
	}
	if got := a.want(200, "DELETE", "/v1/jobs/"+first.ID, ""); got.State != cancelled {
		t.Errorf("got %s", got.body)
	}
	a.want(202, "POST", "/v1/jobs", `{"kind":"evaluate","tasks":["builtin:mail-reply"]}`)
}

func TestFingerprintsDifferBetweenServers(t *testing.T) {
	a, b := start(t, newConfig(t)), start(t, newConfig(t))
	if a.fingerprint("k") == b.fingerprint("k") {
		t.Error("the fingerprint is not keyed")
	}
}

func TestListsArePaged(t *testing.T) {
	a := start(t, newConfig(t))
	var ids []string
	for range 5 {
		ids = slices.Insert(ids, 0, a.want(202, "POST", "/v1/jobs", validJob).ID)
	}
	one := "/v1/jobs/" + ids[1]
	a.want(200, "DELETE", one, "")
	write(t, a.data(jobsDir, ids[1], runDir), map[string]string{
		"a/1": "", "a/2": "", "a/3": "", "a.txt": "text", "b/c/1": "", ".lock": "", "a/.partial-4/x": "", "link": "-> " + a.data(secretFile),
	})
	for path, want := range map[string][]string{
		"/v1/jobs?limit=2":                 ids,
		"/v1/jobs?limit=1&state=cancelled": ids[1:2],
		one + "/events?limit=1":            {"queued", "cancelled"},
		one + "/artifacts?limit=2":         {"a/1", "a/2", "a/3", "a.txt", "b/c/1"},
	} {
		var got []string
		for page := (reply{}); got == nil || page.Next != ""; {
			if page = a.want(200, "GET", path+"&cursor="+page.Next, ""); len(page.Jobs)+len(page.Events)+len(page.Artifacts) == 0 {
				t.Fatalf("%s has an empty page", path)
			}
			for _, j := range page.Jobs {
				got = append(got, j.ID)
			}
			for _, e := range page.Events {
				got = append(got, e.Type)
			}
			for _, file := range page.Artifacts {
				got = append(got, file.Path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
	if got := a.want(200, "GET", one+"/artifacts/a.txt", ""); string(got.body) != "text" {
		t.Errorf("got %q", got.body)
	}
	for _, name := range []string{"link", ".lock", "a", "..%2F..%2F..%2Fjobs.db"} {
		a.want(404, "GET", one+"/artifacts/"+name, "")
	}
	for _, query := range []string{"limit=0", "limit=x", "cursor=x", "state=done"} {
		a.want(400, "GET", "/v1/jobs?"+query, "")
	}
}

func TestRestartResumesRunningJobsButNotCancelledOnes(t *testing.T) {
	config := newConfig(t)
	a := start(t, config)
	kept, dropped := a.want(202, "POST", "/v1/jobs", validJob).ID, a.want(202, "POST", "/v1/jobs", validJob).ID
	for range 2 {
		_, err := a.store.claim()
		must(t, err)
	}
	must(t, a.store.cancel(dropped))
	a.stop()
	a = start(t, config)
	for id, want := range map[string]state{kept: queued, dropped: cancelled} {
		if got := a.want(200, "GET", "/v1/jobs/"+id, ""); got.State != want {
			t.Errorf("got %s, want %s", got.body, want)
		}
	}
}

func TestMigrationsRunOnceAndWholly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a ?#%.db")
	steps := fstest.MapFS{"migrations/001.sql": {Data: []byte("CREATE TABLE t (a); INSERT INTO t VALUES (1)")}}
	sum := func() (sum int, err error) {
		s, err := openStore(path, steps)
		if err != nil {
			return 0, err
		}
		defer s.db.Close()
		err = s.db.QueryRow("SELECT sum(a) FROM t").Scan(&sum)
		return sum, err
	}
	_, err := sum()
	must(t, err)
	steps["migrations/002.sql"] = &fstest.MapFile{Data: []byte("INSERT INTO t VALUES (10); nonsense")}
	if _, err := sum(); err == nil || !strings.Contains(err.Error(), "002.sql") {
		t.Errorf("got %v from a broken migration", err)
	}
	steps["migrations/002.sql"].Data = []byte("INSERT INTO t VALUES (100)")
	for range 2 {
		if got, err := sum(); got != 101 || err != nil {
			t.Errorf("got %d and %v, want 101", got, err)
		}
	}
	delete(steps, "migrations/002.sql")
	if _, err := sum(); err == nil || !strings.Contains(err.Error(), "upgrade forge") {
		t.Errorf("got %v from a newer database", err)
	}
}

func TestServerRefusesToStart(t *testing.T) {
	t.Setenv("ALIAS", token)
	taken := start(t, newConfig(t))
	for want, change := range map[string]func(*Config){
		"needs a token":  func(c *Config) { c.Token = " " },
		"hand the token": func(c *Config) { c.AllowEnv = []string{"ALIAS"} },
		"not a folder":   func(c *Config) { c.Root += "/a.yaml" },
		"another server": func(c *Config) { c.Data = taken.config.Data },
	} {
		config := newConfig(t)
		change(&config)
		if _, err := Open(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
