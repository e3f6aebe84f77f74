// Package cdp runs any program that speaks the DevTools protocol as an agent.
// docs/cdp.md says what the program gets.
package cdp

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

// howToAttach says how an agent attaches.
const howToAttach = `have it connect to the browser at FORGE_CDP_URL instead of launching one, ` +
	`as in chromium.connect_over_cdp(os.environ["FORGE_CDP_URL"]), or pass {cdp_url} as an argument`

// New returns the agent that starts a command for each trial.
func New(command sandbox.Command) (agent.Agent, error) {
	return program{command: command}, command.Check()
}

// Probe is [New] for a command that is ended as soon as it has attached.
func Probe(command sandbox.Command) (agent.Agent, error) {
	return program{command: command, probe: true}, command.Check()
}

type program struct {
	command sandbox.Command
	probe   bool
}

// DrivesBrowser tells the lab that the agent acts on the browser itself.
func (program) DrivesBrowser() {}

func (p program) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	started := clock.ExpectCommand(ctx)
	endpoint, err := lab.OpenCDP(browser)
	if err != nil {
		return agent.Report{}, err
	}
	process, err := p.start(brief, endpoint)
	if err != nil {
		return agent.Report{}, errors.Join(&trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}, endpoint.Close())
	}
	defer process.Close()
	started(process)
	var probed <-chan struct{}
	if p.probe {
		probed = endpoint.Attached
	}
	select {
	case <-probed:
	case <-process.Done():
	case <-endpoint.Over:
	case <-ctx.Done():
	}
	failure := process.End(0)
	report := agent.Report{Output: process.Output()}
	select {
	case <-endpoint.Attached:
	default:
		if endpoint.Asked() {
			break // an agent may ask, and decline, without a look at the page
		}
		report.Failure, report.Message = agent.NotAttached, "the agent never attached to the trial's browser; "+howToAttach
		if failure != nil {
			report.Message += "; it ended with " + failure.Error() + lastLine(report.Output)
		}
	}
	if err := endpoint.Close(); err != nil || report.Failure != "" {
		return report, err
	}

	switch written, err := readResult(process.Dir); {
	case err != nil:
		report.Failure, report.Message = agent.Nonsense, "FORGE_RESULT_FILE "+err.Error()
	case written != nil:
		report.Usage = written.Usage
		result, err := browser.Act(ctx, written.finish())
		if err == nil && result.Status != agent.OK {
			report.Failure, report.Message = agent.Nonsense, "FORGE_RESULT_FILE: "+result.Message
		}
		return report, err
	case failure != nil:
		report.Failure, report.Message = agent.Crashed, "the agent ended with "+failure.Error()+lastLine(report.Output)
	}
	return report, nil
}

// lastLine quotes what is most likely the cause of a crash: whole or not at all,
// since a cut could go through a secret.
func lastLine(output string) string {
	output = strings.TrimSpace(output)
	if line := output[strings.LastIndexByte(output, '\n')+1:]; line != "" && len(line) <= 300 {
		return " after writing: " + line
	}
	return ""
}

func (p program) start(brief agent.Brief, endpoint *lab.CDPEndpoint) (*sandbox.Process, error) {
	goal := sandbox.Goal(brief.Goal, brief.Constraints)
	process, err := sandbox.New(p.command.Fill(map[string]string{"cdp_url": endpoint.ServiceURL, "goal": goal}))
	if err != nil {
		return nil, err
	}
	// Chrome DevTools MCP uploads only from the temporary folder, and Playwright MCP from its output folder.
	files := filepath.Join(process.TempDir(), "files")
	err = os.Mkdir(files, 0o700)
	for name, path := range endpoint.Files {
		err = errors.Join(err, os.Rename(path, filepath.Join(files, filepath.Base(name))))
	}
	if p.command.Confine != nil {
		endpoint.RestrictFiles(files)
	}
	if err == nil {
		err = process.Start(nil, nil,
			"FORGE_CDP_URL="+endpoint.URL, "FORGE_CDP_WS="+endpoint.SocketURL,
			"FORGE_ASK_URL="+endpoint.AskURL, "PLAYWRIGHT_MCP_OUTPUT_DIR="+process.TempDir(),
			"FORGE_GOAL="+goal, "FORGE_START_URL="+brief.StartURL,
			"FORGE_RESULT_FILE="+filepath.Join(process.Dir, resultFile), "FORGE_FILES_DIR="+files,
			// Clients that read these need no change at all.
			"PLAYWRIGHT_MCP_CDP_ENDPOINT="+endpoint.URL,
			"AGENT_BROWSER_CDP="+endpoint.SocketURL, "AGENT_BROWSER_SESSION=forge-"+strings.ToLower(rand.Text()[:8]),
			"BU_CDP_URL="+endpoint.URL, "BU_CDP_WS="+endpoint.SocketURL,
		)
	}
	if err != nil {
		return nil, errors.Join(err, process.Close())
	}
	return process, nil
}
