package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// The agent clicks the page's first control and answers dialogs, unless its goal
// tells it to misbehave.
const faultAgent = `read -r task
case $task in
*'"goal":"hang"'*) sleep 600 ;;
*'"goal":"flood"'*) yes ;;
*'"goal":"orphan"'*) setsid sh -c 'sleep 600; :' "$TMPDIR" >/dev/null 2>&1 & ;;
esac
echo '{"action":"click","ref":"e1"}'
while read -r result; do
	case $result in
	*'"dialog":{'*) echo '{"action":"dialog","accept":true}' ;;
	*) echo '{"action":"finish","success":true}' ;;
	esac
done`

// faultRun is a run of forge in folders of its own.
type faultRun struct {
	t             *testing.T
	dir, tmp, out string
	started       chan *exec.Cmd
}

func newFaultRun(t *testing.T) *faultRun {
	t.Helper()
	// A browser keeps a socket in TMPDIR, and a socket's path must be short.
	tmp, err := os.MkdirTemp("", "forge-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(tmp) })
	dir := t.TempDir()
	return &faultRun{t: t, dir: dir, tmp: tmp, out: filepath.Join(dir, "run"), started: make(chan *exec.Cmd, 1)}
}

// addTask adds a task whose page has one button, which runs script and succeeds
// by fetching /done. /fault goes to fault.
func (r *faultRun) addTask(id, goal, script, limit string, fault func(*httptest.Server, http.ResponseWriter, *http.Request)) {
	var site *httptest.Server
	site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/fault" {
			fault(site, w, request)
			return
		}
		fmt.Fprintf(w, `<!doctype html><button onclick="%s">Go</button>`, script)
	}))
	r.t.Cleanup(site.Close)
	task := fmt.Sprintf("goal: %s\nsite: {url: %q, parallel: true}\nsuccess: [{request: {path: /done}}]\nlimits: {steps: 6, time: %s}", goal, site.URL, limit)
	if err := os.WriteFile(filepath.Join(r.dir, id+".yaml"), []byte(task), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func (r *faultRun) start(output io.Writer, flags ...string) *exec.Cmd {
	args := append([]string{"evaluate", ".", "--screenshots=none", "--out", r.out, "--resume", "--agent=stdio"}, flags...)
	cmd := exec.CommandContext(r.t.Context(), "forge", append(args, "--", "sh", "-c", faultAgent)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, append(os.Environ(), "TMPDIR="+r.tmp), output, output
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	return cmd
}

// verified returns the rows of a run that is complete and has left nothing behind.
func (r *faultRun) verified(output fmt.Stringer) []trial.Result {
	r.t.Helper()
	v, err := runfolder.Verify(r.t.Context(), r.out)
	if err != nil || !v.Complete {
		r.t.Fatalf("got %+v and %v\n%s", v, err, output)
	}
	if left, _ := os.ReadDir(r.tmp); len(left) > 0 {
		r.t.Errorf("temporary files are left: %v", left)
	}
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range processes {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(r.tmp)) {
			r.t.Errorf("a process is left: %.80q", command)
		}
	}
	return v.Rows
}

// killDescendants kills those of a process whose command line has a word.
func killDescendants(pid int, word string) {
	for _, child := range descendantsWith(pid, word) {
		_ = syscall.Kill(child, syscall.SIGKILL) // it may have gone already
	}
}

// descendantsWith lists those of a process whose command line has a word, parents first.
func descendantsWith(pid int, word string) (found []int) {
	table, _ := exec.Command("ps", "-ww", "-eo", "pid=,ppid=,args=").Output()
	var walk func(parent int)
	walk = func(parent int) {
		for line := range strings.Lines(string(table)) {
			if fields := strings.Fields(line); len(fields) > 2 && fields[1] == strconv.Itoa(parent) {
				child, _ := strconv.Atoi(fields[0])
				if strings.Contains(line, word) {
					found = append(found, child)
				}
				walk(child)
			}
		}
	}
	walk(pid)
	return found
}

func TestFaultCostsItsOwnTrialOnly(t *testing.T) {
	t.Parallel()
	const done, patient = "fetch('/done')", "2m"
	for name, c := range map[string]struct {
		goal, script, limit string
		// kill names the browser's processes that die when the page fetches /fault.
		kill     string
		siteDies bool
		status   trial.Status
		// why is the trial's ending, or its lab error's code.
		why string
	}{
		"endless script":    {"go", "for (;;);", "2s", "", false, trial.Error, trial.BrowserFailure},
		"dialog storm":      {"go", "for (;;) alert(1)", patient, "", false, trial.Failed, string(trial.OutOfSteps)},
		"popup storm":       {"go", "for (let i = 0; i < 30; i++) open(); " + done, patient, "", false, trial.Passed, string(trial.Finished)},
		"endless response":  {"go", "fetch('/fault').then(r => r.text()); " + done, patient, "", false, trial.Passed, string(trial.Finished)},
		"renderer crash":    {"go", "fetch('/fault')", patient, "--type=renderer", false, trial.Error, trial.BrowserFailure},
		"browser killed":    {"go", "fetch('/fault')", patient, "--remote-debugging-pipe", false, trial.Error, trial.BrowserFailure},
		"site dies":         {"go", "fetch('/fault')", patient, "", true, trial.Error, trial.SiteUnavailable},
		"agent hangs":       {"hang", done, "2s", "", false, trial.Failed, string(trial.OutOfTime)},
		"agent floods":      {"flood", done, patient, "", false, trial.Failed, string(trial.AgentFailed)},
		"agent has a child": {"orphan", done, patient, "", false, trial.Passed, string(trial.Finished)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newFaultRun(t)
			r.addTask("a-faulty", c.goal, c.script, c.limit, func(site *httptest.Server, w http.ResponseWriter, request *http.Request) {
				switch {
				case c.kill != "":
					killDescendants((<-r.started).Process.Pid, c.kill)
				case c.siteDies:
					site.Listener.Close()
					panic(http.ErrAbortHandler)
				default:
					for request.Context().Err() == nil {
						_, _ = w.Write(make([]byte, 1<<16))
						time.Sleep(10 * time.Millisecond)
					}
				}
			})
			r.addTask("b-sound", "go", done, patient, nil)
			// The processes of every browser are killed.
			jobs := "--jobs=2"
			if c.kill != "" {
				jobs = "--jobs=1"
			}
			var output bytes.Buffer
			forge := r.start(&output, "--trials=1", jobs)
			r.started <- forge
			_ = forge.Wait() // the rows say more than its status

			for _, row := range r.verified(&output) {
				status, why := c.status, c.why
				if row.Task == "b-sound" {
					status, why = trial.Passed, string(trial.Finished)
				}
				got := string(row.Ending)
				if row.Error != nil {
					got = row.Error.Code
				}
				if row.Status != status || got != why {
					t.Errorf("%s: got %s for %s (%v), want %s for %s", row.Task, row.Status, got, row.Error, status, why)
				}
			}
		})
	}
}

func TestKillingOneBrowserLosesOneTrial(t *testing.T) {
	t.Parallel()
	const jobs, trials = 3, 5
	r := newFaultRun(t)
	var arrived atomic.Int32
	killed := make(chan struct{})
	const script = "fetch('/fault', {method: 'POST'}).then(() => fetch('/done'))"
	r.addTask("go", "go", script, "2m", func(_ *httptest.Server, _ http.ResponseWriter, request *http.Request) {
		if arrived.Add(1) == jobs {
			// The last one is a browser itself, and no script that starts it.
			browsers := descendantsWith((<-r.started).Process.Pid, "--remote-debugging-pipe --no-first-run")
			_ = syscall.Kill(browsers[len(browsers)-1], syscall.SIGKILL) // the rows tell
			close(killed)
		}
		select {
		case <-killed:
		case <-request.Context().Done():
		}
	})
	var output bytes.Buffer
	forge := r.start(&output, fmt.Sprint("--trials=", trials), fmt.Sprint("--jobs=", jobs))
	r.started <- forge
	_ = forge.Wait() // the rows say more than its status

	var passed, lost int
	for _, row := range r.verified(&output) {
		if row.Status == trial.Passed {
			passed++
		} else if row.Error != nil && row.Error.Code == trial.BrowserFailure {
			lost++
		}
	}
	if passed != trials-1 || lost != 1 {
		t.Errorf("%d trials passed and %d were lost, want %d and 1\n%s", passed, lost, trials-1, &output)
	}
}

func TestRunKilledAtRandomPointsLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const trials = 12
	r := newFaultRun(t)
	arrived := make(chan struct{}, 10*trials)
	r.addTask("go", "go", "fetch('/fault'); fetch('/done')", "2m", func(*httptest.Server, http.ResponseWriter, *http.Request) { arrived <- struct{}{} })
	flags := []string{"--trials", strconv.Itoa(trials), "--jobs=2"}
	random := rand.New(rand.NewPCG(1, 1))

	kept := map[string][]byte{}
	for range 4 {
		forge := r.start(io.Discard, flags...)
		ended := make(chan struct{})
		go func() {
			_ = forge.Wait() // it is meant to be killed
			close(ended)
		}()
		select {
		case <-arrived:
			// A trial is stored a little after its click.
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
			_ = forge.Process.Kill() // it may have finished
			<-ended
		case <-ended:
		}
		for len(arrived) > 0 {
			<-arrived
		}
		receipts, _ := filepath.Glob(filepath.Join(r.out, "trials", "*", "receipt.json"))
		for _, path := range receipts {
			if _, known := kept[path]; !known {
				kept[path], _ = os.ReadFile(path)
			}
		}
	}

	var output bytes.Buffer
	if err := r.start(&output, flags...).Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	passed := map[int]bool{}
	rows := r.verified(&output)
	for _, row := range rows {
		passed[row.Repeat] = row.Status == trial.Passed
	}
	for repeat := range trials {
		if !passed[repeat] || len(rows) != trials {
			t.Fatalf("got %d rows, of which these passed: %v", len(rows), passed)
		}
	}
	for path, before := range kept {
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was finished, and then played again", path)
		}
	}
}
