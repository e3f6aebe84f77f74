package environments

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func openURLSite(t *testing.T, site benchmarks.Site, opts Options) *Env {
	t.Helper()
	e, err := Open(t.Context(), benchmarks.Task{Site: site}, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func TestACheckThatHangsOrFloodsHasNoExitStatusAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	e := openURLSite(t, benchmarks.Site{URL: site.URL}, Options{Trust: true})
	pidFile := filepath.Join(t.TempDir(), "pid")
	for script, want := range map[string]string{
		"yes":                       "wrote over 1 MB",
		"head -c 2000000 /dev/zero": "wrote over 1 MB",
		"kill -9 $$":                "was ended by signal",
		"trap 'exit 0' TERM; wait":  "did not end within 2s",
	} {
		e.commandTime = time.Minute
		if strings.HasSuffix(script, "wait") {
			e.commandTime = 2 * time.Second
		}
		run, err := e.RunCheck(t.Context(), []string{"sh", "-c", "sleep 600 & echo $! >" + pidFile + "; " + script}, "")
		if err != nil || run.Exit != -1 || !strings.Contains(run.Problem, want) || len(run.Output) > keptOutput+10 {
			t.Errorf("%s: %v, exit %d, %q, %d bytes", script, err, run.Exit, run.Problem, len(run.Output))
		}
		text, _ := os.ReadFile(pidFile)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || syscall.Kill(pid, 0) == nil {
			t.Errorf("%s left its child %q", script, text)
		}
	}

	site.Close()
	_, err := e.RunCheck(t.Context(), []string{"false"}, "")
	if lab, ok := errors.AsType[*trial.LabError](err); !ok || lab.Code != trial.SiteUnavailable {
		t.Errorf("a check that fails on a site that is down gives %v", err)
	}
}

// The ticket stands for a trial of another process, which this one's semaphores know nothing of.
func TestATrialTakesTheCopyThatIsFree(t *testing.T) {
	t.Parallel()
	first, second := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler())
	defer first.Close()
	defer second.Close()
	address, _ := parseAddress(first.URL)
	other, _, err := joinQueue(t.Context(), turnName(address), false)
	if err != nil {
		t.Fatal(err)
	}
	site := benchmarks.Site{URL: first.URL, Copies: []string{second.URL}}
	if got := openURLSite(t, site, Options{}).Origin(); got != second.URL {
		t.Errorf("the trial is at %s, want the copy", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := Open(ctx, benchmarks.Task{Site: site}, Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with both copies taken: %v", err)
	}
	other.giveUp()
	if got := openURLSite(t, site, Options{}).Origin(); got != first.URL {
		t.Errorf("the trial is at %s, want the one that was given up", got)
	}
}
