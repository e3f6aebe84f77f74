package clock

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/sandbox/proc"
)

const short = 300 * time.Millisecond

func TestEachLimitEndsTheContext(t *testing.T) {
	for want, limits := range map[string]Limits{
		"stopped responding": {Agent: time.Second, Call: short, Overall: time.Hour},
		"lower --jobs":       {Agent: time.Second, Call: time.Hour, Overall: short},
	} {
		c := Start(t.Context(), limits)
		derived, cancel := context.WithCancel(c.AgentContext())
		c.Pause()
		<-derived.Done()
		if err := c.Overrun(); err == nil || !strings.Contains(err.Error(), want) || !errors.Is(derived.Err(), context.DeadlineExceeded) {
			t.Errorf("got %v and %v, want %q and a deadline", err, derived.Err(), want)
		}
		cancel()
	}
}

func shell(t *testing.T, script string) *proc.Tree {
	t.Helper()
	tree, err := proc.Start(exec.Command("sh", "-c", script))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Kill)
	return tree
}

const spin = "while :; do :; done"

func TestACommandThatSleepsOrSpinsRunsOutOfTime(t *testing.T) {
	for _, script := range []string{"sleep 600", "while :; do sleep 0.01; done", strings.Repeat(spin+" & ", 8) + "wait"} {
		t.Run(script, func(t *testing.T) {
			c := Start(t.Context(), Limits{Agent: short, Call: time.Minute, Overall: time.Minute})
			ExpectCommand(c.AgentContext())(shell(t, script))
			<-c.Context().Done()
			if err := c.Overrun(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestACommandIsNotChargedWhileOthersHaveTheCores(t *testing.T) {
	shell(t, strings.Repeat(spin+" & ", 2*runtime.NumCPU())+"wait")
	c := Start(t.Context(), Limits{Agent: 2 * time.Second, Call: time.Minute, Overall: time.Minute})
	defer c.Stop()
	begun := time.Now()
	ExpectCommand(c.AgentContext())(shell(t, "exec nice -n 5 sh -c '"+spin+"'"))
	select {
	case <-c.Context().Done():
		// Only Linux says how long a process has queued.
		if runtime.GOOS == "linux" {
			t.Errorf("it ran out of time after %v", time.Since(begun))
		}
	case <-time.After(2500 * time.Millisecond):
	}
}

func TestOnlyALongStarvationExcusesABreakdown(t *testing.T) {
	for _, c := range []struct {
		used, starved time.Duration
		excused       bool
	}{{time.Second, 5 * time.Second, false}, {30 * time.Second, 40 * time.Second, false}, {time.Second, 40 * time.Second, true}} {
		clock := Clock{used: c.used, command: &command{starved: c.starved}}
		if got := clock.Starved() != nil; got != c.excused {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
