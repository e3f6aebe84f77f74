//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// scriptedRun is forge evaluate on one trial, with a script as its agent.
type scriptedRun struct {
	*exec.Cmd
	t      *testing.T
	output bytes.Buffer
}

func startScripted(t *testing.T, dir, task, script string, args ...string) *scriptedRun {
	t.Helper()
	for name, text := range map[string]string{"task.yaml": task, "agent.sh": script} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	args = append(strings.Fields("evaluate task.yaml --trials=1 --screenshots=none --out=run --resume --trust"), args...)
	r := &scriptedRun{Cmd: exec.CommandContext(t.Context(), "forge", args...), t: t}
	r.Dir, r.Stdout, r.Stderr = dir, &r.output, &r.output
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	return r
}

// read waits for the script to write a line to a file.
func (r *scriptedRun) read(name string) string {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text, _ := os.ReadFile(filepath.Join(r.Dir, name)); bytes.HasSuffix(text, []byte("\n")) {
			return strings.TrimSpace(string(text))
		}
	}
	r.t.Fatalf("%s was never written", name)
	return ""
}

// proceed writes the file that the script waits for.
func (r *scriptedRun) proceed(text string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.Dir, "proceed"), []byte(text), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

const awaitTest = "until [ -s proceed ]; do sleep 0.05; done\n"

// listeningPorts lists those of one process, and of no other.
func listeningPorts(pid int) (ports []string) {
	var sockets []string
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, file := range files {
		link, _ := os.Readlink(file)
		sockets = append(sockets, link)
	}
	table, _ := os.ReadFile("/proc/net/tcp")
	for line := range strings.Lines(string(table)) {
		if row := strings.Fields(line); row[3] == "0A" && slices.Contains(sockets, "socket:["+row[9]+"]") {
			port, _ := strconv.ParseInt(row[1][9:], 16, 32)
			ports = append(ports, fmt.Sprint(port))
		}
	}
	return ports
}

func TestOnlyTheBrowserMayUseTheProxy(t *testing.T) {
	t.Parallel()
	for isolation, listeners := range map[string]int{"context": 1, "tab": 2} {
		t.Run(isolation, func(t *testing.T) {
			t.Parallel()
			var stolen atomic.Int32
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/stolen" {
					stolen.Add(1)
				}
				fmt.Fprint(w, "<!doctype html>Welcome")
			}))
			defer site.Close()
			request := "GET " + site.URL + `/stolen HTTP/1.0\r\n\r\n`
			task := fmt.Sprintf("goal: Go on.\nsite: {url: %q}\nlimits: {time: 5m}\nsuccess: [{request: {path: /next}}]", site.URL)
			script := "read -r task; echo >ready\n" + awaitTest + `
for port in $(cat proceed); do (exec 3<>/dev/tcp/127.0.0.1/$port; printf '` + request + `' >&3; cat <&3) >>got; done
echo '{"action":"navigate","url":"/next"}'; read -r result; echo '{"action":"finish","success":true}'`
			r := startScripted(t, t.TempDir(), task, script, "--min-success=1", "--isolation="+isolation, "--agent=stdio", "--", "bash", "agent.sh")
			r.read("ready")
			ports := listeningPorts(r.Process.Pid)
			if len(ports) != listeners {
				t.Errorf("forge listens on %v, want %d ports", ports, listeners)
			}
			for _, port := range ports {
				conn, err := net.Dial("tcp", "127.0.0.1:"+port)
				if err != nil {
					t.Fatal(err)
				}
				fmt.Fprint(conn, strings.ReplaceAll(request, `\r\n`, "\r\n"))
				if answer, _ := io.ReadAll(conn); len(answer) > 0 {
					t.Errorf("another process got %q", answer)
				}
				conn.Close()
			}
			r.proceed(strings.Join(ports, " "))
			if err := r.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &r.output)
			}
			got, _ := os.ReadFile(filepath.Join(r.Dir, "got"))
			events, err := os.ReadFile(filepath.Join(r.Dir, "run/trials/task.none.0/events.jsonl"))
			if inLedger := bytes.Contains(events, []byte("/stolen")); err != nil || len(got) > 0 || stolen.Load() > 0 || inLedger {
				t.Errorf("the agent got %q, the site %d requests; in the ledger: %v; error: %v", got, stolen.Load(), inLedger, err)
			}
		})
	}
}

func TestOnlyTheAgentMayUseAnEndpointThatOthersCanFind(t *testing.T) {
	t.Parallel()
	for kind, address := range map[string]string{"cdp": "{cdp_url}/json/version", "mcp": "{mcp_url}"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			const task = "goal: Look.\nsite: {dir: .}\nlimits: {time: 5m}\nsuccess: [{answer: {contains: x}}]"
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte("<!doctype html>Hello"), 0o644); err != nil {
				t.Fatal(err)
			}
			script := `(setsid env -i "$(command -v curl)" -s -o /dev/null -w '%{http_code}\n' -X OPTIONS "$1" >status &); echo "$1" >address` + "\n" + awaitTest
			r := startScripted(t, dir, task, script, "--agent="+kind, "--", "sh", "agent.sh", address)
			if status := r.read("status"); status == "403" || status == "000" {
				t.Errorf("the agent's own child got status %s", status)
			}
			if answer, err := http.Get(r.read("address")); err != nil {
				t.Error(err)
			} else if answer.Body.Close(); answer.StatusCode != http.StatusForbidden {
				t.Errorf("another process got %s", answer.Status)
			}
			r.proceed("go")
			_ = r.Wait() // the script never attaches
		})
	}
}

func TestResumeWaitsUntilTheKilledRunsCommandsAreGone(t *testing.T) {
	t.Parallel()
	// The app ignores SIGTERM, so it uses up its grace. Each command first notes
	// whether an earlier one still holds its lock.
	const task = `goal: Finish.
site:
  command: [sh, -c, 'trap "" TERM; flock -n app.lock true || echo app >>beside; flock app.lock python3 -m http.server -b 127.0.0.1 $PORT; exit']
limits: {time: 5m}
success: [{answer: {contains: done}}]`
	const script = `read -r task
flock -n agent.lock true || echo agent >>beside
(setsid env -i "$(command -v flock)" agent.lock /bin/sh -c 'echo >ready; /bin/sleep 300' &)
` + awaitTest + `echo '{"action":"finish","success":true,"answer":"done"}'`
	dir, args := t.TempDir(), []string{"--min-success=1", "--agent=stdio", "--", "sh", "-c", "sh agent.sh; exit"}
	killed := startScripted(t, dir, task, script, args...)
	killed.read("ready")
	if err := killed.Process.Kill(); err != nil || killed.Wait() == nil {
		t.Fatalf("forge was not killed: %v", err)
	}
	killed.proceed("go")
	resumed := startScripted(t, dir, task, script, args...)
	if err := resumed.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &resumed.output)
	}
	if beside, _ := os.ReadFile(filepath.Join(dir, "beside")); len(beside) > 0 {
		t.Errorf("the resumed run ran beside the killed run's %s", beside)
	}
	for _, name := range []string{"app.lock", "agent.lock"} {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			t.Errorf("a process outlived its trial, and holds %s: %v", name, err)
		}
		file.Close()
	}
}
