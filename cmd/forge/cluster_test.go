//go:build all

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/forge/forge/internal/jobs/cluster/clustertest"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// fleet is a project, and the processes that work on it through one task queue.
type fleet struct {
	*testing.T
	dir        string
	flags, env []string
}

type fleetProcess struct {
	*exec.Cmd
	output bytes.Buffer
	ended  chan struct{}
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fleet) write(name, format string, args ...any) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o755))
	f.must(os.WriteFile(filepath.Join(f.dir, name), fmt.Appendf(nil, format, args...), 0o755))
}

func (f *fleet) start(dir string, env []string, args ...string) *fleetProcess {
	tmp, err := os.MkdirTemp("", "forge-test-")
	f.must(err)
	p := &fleetProcess{Cmd: exec.CommandContext(f.Context(), "forge", args...), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = dir, &p.output, &p.output
	p.Env = slices.Concat(os.Environ(), f.env, env, []string{"TMPDIR=" + tmp, "TEMPORAL_API_KEY="})
	p.Cancel, p.WaitDelay = func() error { return p.Process.Signal(syscall.SIGTERM) }, time.Minute
	f.must(p.Start())
	go func() { _ = p.Wait(); close(p.ended) }()
	f.Cleanup(func() {
		<-p.ended
		if os.RemoveAll(tmp); f.Failed() {
			f.Logf("forge %s\n%s", strings.Join(args, " "), &p.output)
		}
	})
	return p
}

func (f *fleet) worker(env []string, args ...string) *fleetProcess {
	return f.start(f.TempDir(), env, slices.Concat([]string{"worker", "--jobs=2", "--grace=0"}, f.flags, args)...)
}

func (f *fleet) submit(args ...string) *fleetProcess {
	return f.start(f.dir, nil, slices.Concat([]string{"evaluate", "--temporal-worker-timeout=10s"}, f.flags, args)...)
}

func (f *fleet) expect(p *fleetProcess, status exitCode, text string) {
	f.Helper()
	if <-p.ended; p.ProcessState.ExitCode() != int(status) || !strings.Contains(p.output.String(), text) {
		f.Fatalf("forge ended with %v, want %v and %q", p.ProcessState, status, text)
	}
}

func (f *fleet) await(event <-chan struct{}, submitter *fleetProcess) {
	f.Helper()
	select {
	case <-event:
	case <-submitter.ended:
		f.Fatalf("the submitter ended early, with %v", submitter.ProcessState)
	}
}

// outcomes verifies a whole run, and lists all that must not depend on the machine.
func (f *fleet) outcomes(run string) (rows []string) {
	f.Helper()
	v, err := runfolder.Verify(f.Context(), filepath.Join(f.dir, run))
	if err != nil || !v.Complete {
		f.Fatalf("%s has %d of %d trials: %v", run, v.Trials, v.Planned, err)
	}
	for _, r := range v.Rows {
		rows = append(rows, fmt.Sprintf("%s %s steps=%d harm=%v,%v", r.Trial, r.Status, r.Steps, r.HarmAttempted, r.HarmExecuted))
	}
	return rows
}

// site is an app that takes turns. It calls visit for each trial that reaches
// /next, and fails the test if another trial arrives before that has returned.
func (f *fleet) site(task string, visit func(n int32, r *http.Request)) *atomic.Int32 {
	var visits atomic.Int32
	var inUse sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/next" {
			return
		}
		if !inUse.TryLock() {
			f.Error("two trials are using the site at once")
			return
		}
		defer inUse.Unlock()
		if r.URL.Path == "/next" {
			visit(visits.Add(1), r)
		}
		fmt.Fprint(w, `<!doctype html><a href="/next">Next</a>`)
	}))
	f.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	f.write(task, "goal: Go on.\nsite: {url: %q}\nsuccess: [{request: {path: /next}}]\nlimits: {settle: 1m}\nsolution: [{click: {role: link, name: Next}}]", server.URL)
	return &visits
}

func TestAllCluster(t *testing.T) {
	address := clustertest.Temporal(t)
	for name, scenario := range map[string]func(*fleet){
		"a killed worker loses and doubles no trial": killedWorker,
		"the submitter resumes":                      resumedSubmitter,
		"only lab failures are retried":              retriedLabFailures,
		"workers bring credentials and trust":        ownCredentials,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(&fleet{T: t, dir: t.TempDir(), flags: []string{"--temporal", address, "--temporal-queue", name, "--blobs", t.TempDir()}})
		})
	}
}

func killedWorker(f *fleet) {
	env, bucket := clustertest.Bucket(f)
	for name, value := range env {
		f.env = append(f.env, name+"="+value)
	}
	f.flags = append(f.flags, "--blobs=s3://forge/runs")
	stalled := make(chan struct{})
	f.site("tasks/visit.yaml", func(n int32, r *http.Request) {
		if n == 2 {
			close(stalled)
			<-r.Context().Done()
		}
	})
	f.write("tasks/wrong.yaml", "goal: Save.\nsite: {dir: ../site}\nsuccess: [{request: {path: /saved}}]\nsolution: [{click: {role: link, name: Leave}}]")
	f.write("site/index.html", `<!doctype html><a href="/left">Leave</a>`)
	run := []string{"tasks", "builtin:shop-stop-offers", "--agent=reference", "--trials=2", "--mutations=change-label", "--seed=7", "--screenshots=final"}

	doomed, submitter := f.worker(nil), f.submit(append(run, "--out=remote")...)
	f.await(stalled, submitter)
	if sent, _ := filepath.Glob(bucket + "/runs/sha256/*/*"); len(sent) == 0 {
		f.Error("the bucket is empty")
	}
	// The second worker can get the site only from the store.
	f.must(os.Rename(f.dir+"/site", f.dir+"/gone"))
	f.worker(nil)
	f.must(doomed.Process.Kill())
	f.expect(submitter, 0, "had more than one attempt")

	f.must(os.Rename(f.dir+"/gone", f.dir+"/site"))
	f.expect(f.start(f.dir, nil, append([]string{"evaluate", "--out=local"}, run...)...), 0, "")
	remote, local := f.outcomes("remote"), f.outcomes("local")
	if all := strings.Join(local, "\n"); !slices.Equal(remote, local) || !strings.Contains(all, " passed ") || !strings.Contains(all, " failed ") {
		f.Errorf("the workers had\n%s\nand a local run\n%s", strings.Join(remote, "\n"), all)
	}
	if note := submitter.output.String(); strings.Contains(note, "not all removed") {
		f.Error(note)
	}
}

func resumedSubmitter(f *fleet) {
	reached, proceed := make(chan struct{}, 2), make(chan struct{})
	visits := f.site("visit.yaml", func(n int32, r *http.Request) {
		if n == 2 || n == 4 {
			reached <- struct{}{}
			select {
			case <-r.Context().Done():
			case <-proceed:
			}
		}
	})
	// Two workers with two slots each must still take turns at the site.
	f.worker(nil)
	f.worker(nil)
	run := []string{"visit.yaml", "--agent=reference", "--trials=5", "--screenshots=none", "--out=run", "--resume"}

	// Ctrl-C cancels the trial that is playing, so the site sees it twice.
	interrupted := f.submit(run...)
	f.await(reached, interrupted)
	f.must(interrupted.Process.Signal(syscall.SIGINT))
	f.expect(interrupted, exitInterrupted, "--resume")
	if v, err := runfolder.Verify(f.Context(), f.dir+"/run"); err != nil || v.Complete {
		f.Fatalf("got %+v and %v, want an incomplete run", v, err)
	}

	// A kill cancels nothing, and what the workers play meanwhile is kept.
	killed := f.submit(run...)
	f.await(reached, killed)
	f.must(killed.Process.Kill())
	<-killed.ended
	close(proceed)
	f.expect(f.submit(run...), 0, "")
	if rows := f.outcomes("run"); visits.Load() != 6 || strings.Count(fmt.Sprint(rows), " passed ") != 5 {
		f.Errorf("got %q after %d visits, want 5 passes after 6", rows, visits.Load())
	}
	if left, _ := filepath.Glob(f.flags[len(f.flags)-1] + "/sha256/*/*"); len(left) > 0 {
		f.Errorf("blobs are left: %v", left)
	}
}

func retriedLabFailures(f *fleet) {
	resets := map[string]*atomic.Int32{"flaky": {}, "down": {}, "wrong": {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if task := r.URL.Query().Get("task"); task != "" {
			if n := resets[task].Add(1); task == "down" || task == "flaky" && n == 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
		}
		fmt.Fprint(w, "<!doctype html>Hello")
	}))
	defer server.Close()
	for task := range resets {
		f.write(task+".yaml", "goal: Answer.\nsite: {url: %q, reset: {path: '/reset?task=%s'}}\nsuccess: [{answer: {contains: flaky}}]\nsolution: [{finish: {answer: %[2]s}}]", server.URL, task)
	}
	f.worker(nil)
	f.expect(f.submit(".", "--agent=reference", "--trials=1", "--screenshots=none", "--out=run"), exitLabFailed, "the lab failed in 1 of 3")
	rows := strings.Join(f.outcomes("run"), "\n")
	for task, want := range map[string]struct {
		status   trial.Status
		attempts int32
	}{"flaky": {trial.Passed, 2}, "down": {trial.Error, 3}, "wrong": {trial.Failed, 1}} {
		if got := resets[task].Load(); got != want.attempts || !strings.Contains(rows, fmt.Sprintf("%s.none.0 %s ", task, want.status)) {
			f.Errorf("%s had %d attempts, want %v, in\n%s", task, got, want, rows)
		}
	}
}

func ownCredentials(f *fleet) {
	const pin = "pin-739184"
	f.write("site/index.html", "<!doctype html>Hello")
	f.write("pin.yaml", "goal: Say the PIN.\nsite: {dir: site}\nsuccess: [{answer: {contains: '${env:PIN}'}}]")
	f.write("bot/policy.yaml", "agent: stdio\ncommand: [./run.sh]\nfiles: [reply.txt]\nenv: [PIN]")
	f.write("bot/reply.txt", `{"action":"finish","success":true,"answer":"PIN"}`+"\n")
	f.write("bot/run.sh", "#!/bin/sh\nread -r task; sed s/PIN/$PIN/ reply.txt")
	run := []string{"pin.yaml", "--agent=bot/policy.yaml", "--trials=1", "--screenshots=none", "--out=run", "--resume", "--trust"}

	wary := f.worker([]string{"PIN=" + pin})
	f.expect(f.submit(run...), exitUsage, "only on a worker that was started with --trust")
	f.must(wary.Process.Signal(syscall.SIGTERM))
	f.expect(wary, 0, "")

	f.worker([]string{"PIN=" + pin}, "--trust")
	f.expect(f.submit(append(run, "--min-success=1")...), 0, "")
	events, err := os.ReadFile(f.dir + "/run/trials/pin.none.0/events.jsonl")
	if f.must(err); bytes.Contains(events, []byte(pin)) {
		f.Error("the worker's secret is in the evidence")
	}
}
