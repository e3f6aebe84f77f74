package environments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/sandbox/proc"
	"github.com/forge/forge/trial"
)

// The limits of a check's or a reset's command.
const (
	// leastCommandTime is for a task whose own time limit is shorter.
	leastCommandTime = 15 * time.Second
	maxCommandOutput = 1 << 20
	keptOutput       = 4000
)

// RunCheck runs the command of a check, and gives it the agent's answer and the ledger
// as files. A command that hangs or crashes is no error, and has its Problem set.
// The error is the context's or a [*trial.LabError].
func (e *Env) RunCheck(ctx context.Context, args []string, answer string) (trial.CommandRun, error) {
	ledger, err := json.Marshal(append([]trial.Request{}, e.Requests()...))
	if err != nil {
		return trial.CommandRun{}, &trial.LabError{Code: trial.InternalFailure, Message: err.Error()}
	}
	run := e.runToEnd(ctx, args, []inputFile{
		{"answer_file", "answer.txt", []byte(answer)},
		{"ledger_file", "ledger.json", ledger},
	})
	// Most programs exit with 1 when they cannot connect, which is no verdict on the agent.
	if run.Exit == 1 && e.isOnNetwork() {
		if err := e.probeStart(ctx); err != nil && ctx.Err() == nil {
			return run, unavailable("the site gave no answer after a command check: %v", err)
		}
	}
	return run, cmp.Or(ctx.Err(), e.Err())
}

func (e *Env) isOnNetwork() bool { return e.task.Site.URL != "" || len(e.task.Site.Command) > 0 }

// probeStart is an error if the start page gets no answer at all.
func (e *Env) probeStart(ctx context.Context) error {
	ctx, cancel := clock.WithTimeout(ctx, stateLimit)
	defer cancel()
	res, err := e.send(ctx, http.MethodHead, e.start, http.Header{}, "", nil, nil)
	if err != nil {
		return err
	}
	return res.Body.Close()
}

func (e *Env) runReset(ctx context.Context, args []string) error {
	run := e.runToEnd(ctx, args, nil)
	if run.Exit == 0 {
		return nil
	}
	return fmt.Errorf("the command %s; its output ends:\n%s",
		cmp.Or(run.Problem, fmt.Sprint("exited with ", run.Exit)), cmp.Or(run.Output, "(none)"))
}

// inputFile is given to a command as {placeholder} and as FORGE_PLACEHOLDER.
type inputFile struct {
	placeholder, name string
	content           []byte
}

// runToEnd runs one of the task's commands, and leaves nothing of its process tree.
func (e *Env) runToEnd(ctx context.Context, args []string, files []inputFile) trial.CommandRun {
	run := trial.CommandRun{Args: args, Exit: -1}
	process, err := sandbox.New(taskCommand(e.task, args))
	if err != nil {
		run.Problem = "could not start: " + err.Error()
		return run
	}
	defer func() { _ = process.Close() }() // what is left goes with a later sweep
	hide := e.hideSiteVariables()
	err = e.startAndWait(ctx, process, args, files)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		run.Exit = exit.ExitCode()
	} else if ok {
		run.Problem = "was ended by " + exit.Error()
	} else if err != nil {
		run.Problem = err.Error()
	} else {
		run.Exit = 0
	}
	end := proc.Tail{Max: keptOutput}
	_, _ = hide.WriteString(&end, process.Output())
	run.Output = end.String()
	return run
}

func (e *Env) startAndWait(ctx context.Context, process *sandbox.Process, args []string, files []inputFile) error {
	values := map[string]string{"url": strings.TrimSuffix(cmp.Or(e.task.Site.URL, e.origin), "/")}
	wantsURL := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "{url}") })
	if wantsURL && !e.isOnNetwork() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return fmt.Errorf("could not be given the site's address: %w", err)
		}
		defer e.serveSite(listener)()
		values["url"] = "http://" + listener.Addr().String()
	}
	var variables []string
	for _, f := range files {
		path := filepath.Join(process.Dir, f.name)
		if err := os.WriteFile(path, f.content, 0o600); err != nil {
			return fmt.Errorf("could not be given its files: %w", err)
		}
		values[f.placeholder] = path
		variables = append(variables, "FORGE_"+strings.ToUpper(f.placeholder)+"="+path)
	}
	process.Fill(values)
	if err := process.Start(nil, nil, variables...); err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	return awaitExit(ctx, process, cmp.Or(e.commandTime, max(leastCommandTime, time.Duration(e.task.Limits.Time))))
}

// serveSite gives a site that lives in this process a port, until stop is called.
func (e *Env) serveSite(listener net.Listener) (stop func()) {
	server := &http.Server{ReadHeaderTimeout: stateLimit, Handler: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(e.base) },
		Transport: e.site,
	}}
	go func() { _ = server.Serve(listener) }() // a failure reaches the command
	return func() { _ = server.Close() }
}

// awaitExit returns how the command failed, or which limit it passed.
func awaitExit(ctx context.Context, process *sandbox.Process, limit time.Duration) error {
	ctx, cancel := clock.WithTimeout(ctx, limit)
	defer cancel()
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for exited := false; process.OutputSize() <= maxCommandOutput; {
		if exited {
			return process.Wait()
		}
		select {
		case <-process.Done():
			exited = true
		case <-poll.C:
		case <-ctx.Done():
			process.Stop(stopGrace)
			return fmt.Errorf("did not end within %v", limit)
		}
	}
	return fmt.Errorf("wrote over %d MB of output", maxCommandOutput>>20)
}
