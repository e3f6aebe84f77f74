// Package doctor checks that a machine can run trials, by running one.
package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/controls"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/scratch"
	"github.com/forge/forge/internal/version"
	"github.com/forge/forge/trial"
)

// Checkup is the state of a machine.
type Checkup struct {
	Ready    bool      `json:"ready"`
	Findings []Finding `json:"findings"`
}

// Finding is the result of one check.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func (c *Checkup) add(name, detail string, err error) {
	if err != nil {
		detail, c.Ready = err.Error(), false
	}
	c.Findings = append(c.Findings, Finding{name, err == nil, detail})
}

// Examine checks the machine. browser is empty for the one that is found.
func Examine(ctx context.Context, browser string) Checkup {
	c := Checkup{Ready: true}
	c.add("forge", fmt.Sprintf("%s on %s/%s, %d cores", version.String(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0)), nil)
	dir, err := scratch.New()
	if err == nil {
		err = dir.Remove()
	}
	c.add("temporary folder", os.TempDir(), err)
	browser, err = executor.Find(browser)
	if c.add("browser", browser, err); c.Ready {
		detail, err := playOne(ctx, browser)
		c.add("trial", detail, err)
	}
	return c
}

func playOne(ctx context.Context, browser string) (string, error) {
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	if err != nil {
		return "", err
	}
	task, err := tasks[0].Instance(1)
	if err != nil {
		return "", err
	}
	l, err := lab.Open(ctx, lab.Config{Browser: browser})
	if err != nil {
		return "", err
	}
	defer l.Close()
	played, err := l.Play(ctx, lab.Trial{
		Key: trial.Key{Task: task.ID, Mutation: trial.Clean}, Task: task, Agent: controls.Reference, Screenshots: "final",
	})
	switch {
	case err != nil:
		return "", err
	case played.Result.Error != nil:
		return "", played.Result.Error
	case played.Result.Status != trial.Passed:
		return "", fmt.Errorf("the solution of %s failed in %s: %s", task.ID, played.Browser, played.Record.Report.Message)
	}
	return fmt.Sprintf("%s passed in %d ms in %s", task.ID, played.Result.DurationMS, played.Browser), nil
}
