// Package doctor checks that a machine can run trials, by running one.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

// Report is the state of a machine.
type Report struct {
	Ready    bool      `json:"ready"`
	Findings []Finding `json:"findings"`
}

// Finding is the result of one check.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Optional says that trials can run even if this check fails.
	Optional bool `json:"optional,omitempty"`
}

func (r *Report) add(name, detail string, err error) {
	if err != nil {
		detail = err.Error()
		r.Ready = false
	}
	r.Findings = append(r.Findings, Finding{Name: name, OK: err == nil, Detail: detail})
}

// Check checks the machine, and the policy's agent if it names one. browser is empty
// for the one that is found.
func Check(ctx context.Context, browser string, policy agent.Policy) Report {
	r := Report{Ready: true}
	machine := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	r.add("forge", version.String()+" on "+machine, nil)
	dir, err := scratch.New()
	if err == nil {
		err = dir.Remove()
	}
	r.add("temporary folder", os.TempDir(), err)
	r.checkBubblewrap(ctx)
	browser, shown, err := lab.FindBrowser(browser)
	r.add("browser", shown, err)
	if r.Ready {
		detail, err := playOne(ctx, browser)
		r.add("trial", detail, err)
	}
	if r.Ready && policy.Agent != "" {
		detail, err := tryAgent(ctx, browser, policy)
		r.add("agent", detail, err)
	}
	return r
}

// checkBubblewrap tries bubblewrap if it is installed. Trials can run without it.
func (r *Report) checkBubblewrap(ctx context.Context) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return
	}
	finding := Finding{Name: "bubblewrap", OK: true, Detail: path, Optional: true}
	if _, err := sandbox.NewBubblewrap(ctx, nil, nil); err != nil {
		finding.OK, finding.Detail = false, "only --sandbox bubblewrap needs it, but "+err.Error()
	}
	r.Findings = append(r.Findings, finding)
}

func playOne(ctx context.Context, browser string) (string, error) {
	task, err := sampleTask()
	if err != nil {
		return "", err
	}
	played, err := play(ctx, browser, lab.Trial{Task: task, Agent: scripted.Reference, Screenshots: "final"})
	switch {
	case err != nil:
		return "", err
	case played.Result.Status != trial.Passed:
		return "", fmt.Errorf("the solution of %s failed in %s: %s", played.Task.ID, played.Browser, played.Record.Report.Message)
	}
	return fmt.Sprintf("%s passed in %d ms in %s", played.Task.ID, played.Result.DurationMS, played.Browser), nil
}

func sampleTask() (benchmarks.Task, error) {
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	if err != nil {
		return benchmarks.Task{}, err
	}
	return tasks[0].Instance(1)
}

// play plays a trial. A lab error is an error.
func play(ctx context.Context, browser string, t lab.Trial) (played evidence.Trial, err error) {
	t.Key = trial.Key{Task: t.Task.ID, Mutation: trial.Clean}
	l, err := lab.Open(ctx, lab.Config{Browser: browser})
	if err != nil {
		return played, err
	}
	defer l.Close()
	return l.PlayOrFail(ctx, t)
}
