package environments

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/forge/forge/benchmarks"
)

// TestHoldASite is the other process of the tests below. It holds a site until its
// input ends.
func TestHoldASite(t *testing.T) {
	site := benchmarks.Site{URL: os.Getenv("HELD_SITE"), Parallel: os.Getenv("HELD_MODE") == "parallel"}
	if site.URL == "" {
		return // no test has started this process
	}
	v := open(t, benchmarks.Task{Site: site})
	fmt.Println("holding")
	if os.Getenv("HELD_MODE") == "writing" {
		v.SetStep(1)
		v.do("POST", "/slow", "")
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// holdElsewhere returns once another process, with its own folders, has the site.
func holdElsewhere(t *testing.T, site, mode string) (kill func()) {
	program, err := os.Executable()
	must(t, err)
	cmd := exec.Command(program, "-test.run=^TestHoldASite$")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "HELD_SITE="+site, "HELD_MODE="+mode, "TMPDIR="+t.TempDir())
	_, err = cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	equal(t, "the other process", line, "holding\n")
	return kill
}

func wantWait(t *testing.T, task benchmarks.Task) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := Open(ctx, task, Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Open gave %v, want it to wait", err)
	}
}

func TestProcessesTakeTurnsAndAKilledOneLetsGo(t *testing.T) {
	site := newApp(t, nil)
	alone, shared := site.task(), site.task()
	shared.Site.Parallel = true

	kill := holdElsewhere(t, site.URL, "alone")
	wantWait(t, alone)
	wantWait(t, shared)
	kill()
	open(t, alone).Close()

	holdElsewhere(t, site.URL, "parallel")
	open(t, shared).Close()
	wantWait(t, alone)
}

func TestALaterTrialDoesNotOvertakeOneThatWaits(t *testing.T) {
	site := newApp(t, nil).URL
	join := func(parallel bool, want ...string) *ticket {
		own, ahead, err := joinQueue(t.Context(), site, parallel)
		must(t, err)
		t.Cleanup(own.giveUp)
		equal(t, "tickets ahead", ahead, want)
		return own
	}
	playing := join(true)
	waiting := join(false, playing.file.Name())
	join(true, waiting.file.Name())
}

func TestAKilledProcessKeepsTheSiteWhileItsWriteMayLand(t *testing.T) {
	arrived := make(chan struct{})
	site := newApp(t, func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	})
	kill := holdElsewhere(t, site.URL, "writing")
	<-arrived
	kill()
	wantWait(t, site.task())

	own, ahead, err := joinQueue(t.Context(), fmt.Sprint(site.Listener.Addr())[len("127.0.0.1:"):], false)
	must(t, err)
	own.giveUp()
	must(t, os.Chtimes(ahead[0], time.Time{}, time.Now().Add(-writeLimit)))
	open(t, site.task())
}
