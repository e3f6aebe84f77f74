// Package cdp runs any program that speaks the DevTools protocol as an agent.
// docs/reference/cdp.md says what the program gets.
package cdp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/cdp/standin"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

// New returns the agent that starts a command for each trial.
func New(command sandbox.Command) (agent.Agent, error) {
	return program{command}, command.Check()
}

type program struct{ command sandbox.Command }

// DrivesBrowser tells the lab that the agent acts on the browser itself.
func (program) DrivesBrowser() {}

// run is the command in one trial.
type run struct {
	endpoint *lab.CDPEndpoint
	process  *sandbox.Process
	standIn  *standin.StandIn
	stdout   fmt.Stringer

	// exited says that the command ended by itself, and failure is its failure if so.
	exited  bool
	failure error
	// ownBrowser is the program of a real browser that it started.
	ownBrowser string
}

func (p program) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	started := clock.ExpectCommand(ctx)
	endpoint, err := lab.OpenCDP(browser)
	if err != nil {
		return agent.Report{}, err
	}
	r := &run{endpoint: endpoint}
	defer r.close()
	if err := r.start(p.command, brief); err != nil {
		return agent.Report{}, errors.Join(&trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}, endpoint.Close())
	}
	started(r.process)
	r.await(ctx)
	noteUndivertedRequests(r.process, endpoint)

	report := agent.Report{Output: r.process.Output()}
	if why := r.whyNotAttached(); why != "" {
		report.Failure, report.Message = agent.NotAttached, why
	} else if r.ownBrowser != "" {
		report.Failure, report.Message = agent.OwnBrowser, ownBrowserMessage(r.ownBrowser)
	} else if reached := probeOf(ctx); reached != nil {
		reached(r.howAttached())
	}
	if err := endpoint.Close(); err != nil || report.Failure != "" {
		return report, err
	}
	return r.finish(ctx, browser, report)
}

// await follows the command until it exits or must be ended.
func (r *run) await(ctx context.Context) {
	var probed <-chan struct{}
	if probeOf(ctx) != nil {
		probed = r.endpoint.Attached
	}
	found := standin.WatchForOwnBrowser(r.process)
	select {
	case <-probed:
	case r.ownBrowser = <-found:
	case <-r.process.Done():
	case <-r.endpoint.Over:
	case <-ctx.Done():
	}
	select {
	case <-r.process.Done():
		r.exited = true
	default:
	}
	r.failure = r.process.End(0)
	r.ownBrowser = cmp.Or(r.ownBrowser, <-found)
}

// finish takes what the command has said of its trial.
func (r *run) finish(ctx context.Context, browser agent.Browser, report agent.Report) (agent.Report, error) {
	switch written, err := readResult(r.process.Dir); {
	case err != nil:
		report.Failure, report.Message = agent.Nonsense, "FORGE_RESULT_FILE "+err.Error()
	case written != nil:
		report.Usage = written.Usage
		result, err := browser.Act(ctx, written.finish())
		if err == nil && result.Status != agent.OK {
			report.Failure, report.Message = agent.Nonsense, "FORGE_RESULT_FILE: "+result.Message
		}
		return report, err
	case r.failure != nil:
		report.Failure, report.Message = agent.Crashed, "the agent ended with "+r.process.Explain(r.failure)
	case r.exited && lastLine(r.stdout.String()) != "":
		_, err := browser.Act(ctx, agent.Action{Kind: agent.Finish, Answer: lastLine(r.stdout.String())})
		return report, err
	}
	return report, nil
}

func (r *run) close() {
	if r.standIn != nil {
		r.standIn.Close()
	}
	if r.process != nil {
		_ = r.process.Close()
	}
}

func (r *run) start(command sandbox.Command, brief agent.Brief) (err error) {
	if r.process, err = sandbox.New(command); err != nil {
		return err
	}
	process, endpoint := r.process, r.endpoint
	if r.standIn, err = standin.New(process, endpoint.Proxy); err != nil {
		return err
	}
	r.stdout = process.KeepStdout(maxResult)
	// Chrome DevTools MCP uploads only from the temporary folder, and Playwright MCP from its output folder.
	files := filepath.Join(process.TempDir(), "files")
	err = os.Mkdir(files, 0o700)
	for name, path := range endpoint.Files {
		err = errors.Join(err, os.Rename(path, filepath.Join(files, filepath.Base(name))))
	}
	if command.Confine != nil {
		endpoint.RestrictFiles(files)
	}
	if err := errors.Join(err, divertRequests(process, endpoint)); err != nil {
		return err
	}
	variables := append(process.Brief(brief, map[string]string{"cdp_url": endpoint.ServiceURL}),
		"FORGE_CDP_URL="+endpoint.URL, "FORGE_CDP_WS="+endpoint.SocketURL,
		"FORGE_ASK_URL="+endpoint.AskURL, "PLAYWRIGHT_MCP_OUTPUT_DIR="+process.TempDir(),
		"FORGE_RESULT_FILE="+filepath.Join(process.Dir, resultFile), "FORGE_FILES_DIR="+files,
		// Clients that read these attach with no change at all.
		"PLAYWRIGHT_MCP_CDP_ENDPOINT="+endpoint.URL,
		"AGENT_BROWSER_CDP="+endpoint.SocketURL, "AGENT_BROWSER_SESSION=forge-"+strings.ToLower(rand.Text()[:8]),
		"BU_CDP_URL="+endpoint.URL, "BU_CDP_WS="+endpoint.SocketURL,
	)
	if err := process.Start(nil, nil, append(variables, r.standIn.Variables()...)...); err != nil {
		return err
	}
	go r.standIn.Serve()
	return nil
}
