package viewer

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

const (
	trialID = "shop-cancel-order.none.0"
	private = "not part of the run"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begun makes a run that has no trial yet.
func begun(t *testing.T, dir string, seed uint64) {
	t.Helper()
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	must(t, err)
	p, err := plan.New(plan.Inputs{Tasks: tasks, Settings: plan.Settings{Seed: seed}})
	must(t, err)
	w, err := runfolder.Create(dir, p)
	must(t, err)
	must(t, w.Close())
}

func serve(t *testing.T, dirs ...string) func(host, path string) (int, string) {
	v, err := New(dirs)
	must(t, err)
	listener, err := Listen(0)
	must(t, err)
	if !strings.HasPrefix(listener.Addr().String(), "127.0.0.1:") {
		t.Fatalf("it listens on %s", listener.Addr())
	}
	stopped := make(chan error)
	go func() { stopped <- v.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return func(host, path string) (int, string) {
		request, err := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String()+path, nil)
		must(t, err)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, string(body)
	}
}

func TestOnlyLocalNamesAreAnswered(t *testing.T) {
	dir := t.TempDir()
	begun(t, dir, 1)
	get := serve(t, dir)
	for host, want := range map[string]int{
		"127.0.0.1:1": 200, "LocalHost": 200, "[::1]:1": 200,
		"example.test": 403, "localhost.example.test:80": 403, "127.0.0.1.example.test": 403,
	} {
		if status, _ := get(host, "/"); status != want {
			t.Errorf("Host %s got %d, want %d", host, status, want)
		}
	}
}

func TestNothingOutsideTheRunIsServed(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "run")
	begun(t, dir, 1)
	inside := filepath.Join(dir, "trials", trialID)
	must(t, os.Mkdir(inside, 0o755))
	for path, content := range map[string]string{
		filepath.Join(outside, "000.jpg"): private, filepath.Join(inside, "notes.txt"): private,
		filepath.Join(inside, "000.jpg"): "picture", filepath.Join(inside, "receipt.json"): "{}",
		filepath.Join(dir, "results.jsonl"): `{"task":"shop-cancel-order","mutation":"none","status":"passed"}` + "\n",
	} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	must(t, os.Symlink(outside, filepath.Join(dir, "trials", "linked")))
	for _, name := range []string{"001.jpg", "events.jsonl"} {
		must(t, os.Symlink(filepath.Join(outside, "000.jpg"), filepath.Join(inside, name)))
	}
	get, trial := serve(t, dir), "/runs/0/trials/"+trialID
	for path, want := range map[string]int{
		trial + "/000.jpg": 200, trial + "/view.jsonl": 200, "/runs/0/results.csv": 200, "/data.json": 200,
		trial + "/001.jpg": 404, trial + "/notes.txt": 404, trial + "/": 404, "/runs/0/trials/linked/000.jpg": 404,
		"/runs/0/trials/..%2F../000.jpg": 404, "/runs/0/../000.jpg": 404, "/runs/0/trials/..%2F../view.jsonl": 404,
		"/runs/1/results.csv": 404, "/runs/-1/results.csv": 404, "/?show=1": 404,
	} {
		if status, body := get("localhost", path); status != want || strings.Contains(body, private) {
			t.Errorf("%s got %d, want %d: %.200s", path, status, want, body)
		}
	}
}

func TestRunsThatDoNotPairGetNoVerdict(t *testing.T) {
	dirs := []string{t.TempDir(), t.TempDir()}
	begun(t, dirs[0], 1)
	begun(t, dirs[1], 2)
	if _, body := serve(t, dirs...)("localhost", "/data.json"); !strings.Contains(body, "differ in more than the policy") || strings.Contains(body, `"verdict"`) {
		t.Errorf("got %s", body)
	}
}
