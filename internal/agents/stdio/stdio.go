// Package stdio runs any program as an agent, speaking one JSON object a line on
// its standard input and output. docs/reference/agents.md defines the protocol.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

const (
	protocol = 1
	// maxLine bounds one line of the agent's output.
	maxLine = 1 << 20
	// grace is how long an agent that has finished may take to exit by itself.
	grace = time.Second
)

// New returns the agent that starts a command for each trial.
func New(command sandbox.Command) (agent.Agent, error) {
	return program{command}, command.Check()
}

type program struct{ command sandbox.Command }

func notStarted(err error) error {
	return &trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}
}

func (p program) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	started := clock.ExpectCommand(ctx)
	page, err := browser.Observe(ctx)
	if err != nil {
		return agent.Report{}, err
	}
	process, err := sandbox.New(p.command)
	if err != nil {
		return agent.Report{}, notStarted(err)
	}
	defer process.Close()
	if err := shareScreenshot(process, &page); err != nil {
		return agent.Report{}, err
	}
	c, err := connect(process, process.Brief(brief, nil))
	if err != nil {
		return agent.Report{}, notStarted(err)
	}
	started(process)
	defer c.close()
	defer context.AfterFunc(ctx, c.close)()

	if brief.Constraints == nil {
		brief.Constraints = []string{}
	}
	c.send(taskMessage{"task", protocol, brief, page})
	err = c.serve(ctx, browser)

	wait := grace
	if ctx.Err() != nil || c.report.Failure != "" {
		wait = 0
	}
	c.close()
	failure := process.End(wait)
	if failure != nil && err == nil && !c.finished && c.report.Failure == "" {
		c.report.Failure, c.report.Message = agent.Crashed, "the agent ended without a finish action: "+process.Explain(failure)
	}
	c.report.Output = process.Output()
	return c.report, err
}

// shareScreenshot puts a page's screenshot where the command can read it.
func shareScreenshot(process *sandbox.Process, page *agent.Observation) (err error) {
	if page.Screenshot, err = process.Share(page.Screenshot); err != nil {
		return &trial.LabError{Code: trial.InternalFailure,
			Message: "the screenshot could not be passed to the agent: " + err.Error()}
	}
	return nil
}

type taskMessage struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol"`
	agent.Brief
	Observation agent.Observation `json:"observation"`
}

type resultMessage struct {
	Type string `json:"type"`
	agent.Result
}

// actionMessage is a line from the agent.
type actionMessage struct {
	agent.Action
	// Usage is the trial's total so far.
	Usage *agent.Usage `json:"usage"`
}

// pipes holds forge's ends of the agent's standard input and output.
type pipes struct {
	process  *sandbox.Process
	to, from *os.File
	report   agent.Report
	finished bool
}

func connect(process *sandbox.Process, variables []string) (*pipes, error) {
	stdin, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	from, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, to.Close())
	}
	defer stdout.Close()
	c := &pipes{process: process, to: to, from: from}
	if err := process.Start(stdin, stdout, variables...); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// close also ends a read or a write that is waiting. It may be called again.
func (c *pipes) close() {
	_ = c.to.Close()
	_ = c.from.Close()
}

// send ignores a failure: an agent that stopped listening may still have actions
// in the pipe, and reading finds out what became of it.
func (c *pipes) send(message any) { _ = json.NewEncoder(c.to).Encode(message) }

// serve answers actions until the agent finishes or its output ends.
func (c *pipes) serve(ctx context.Context, browser agent.Browser) error {
	lines := bufio.NewScanner(c.from)
	lines.Buffer(nil, maxLine)
	for lines.Scan() && ctx.Err() == nil {
		line := bytes.TrimSpace(file.Normalize(lines.Bytes()))
		if len(line) == 0 {
			continue
		}
		if line[0] != '{' || !json.Valid(line) {
			c.reportNonsense(line)
			return nil
		}
		action, problem := c.decode(line)
		result, err := browser.Act(ctx, action)
		if err == nil {
			err = shareScreenshot(c.process, &result.Observation)
		}
		if err != nil {
			return err
		}
		if problem != "" {
			result.Message = problem
		}
		c.finished = action.Kind == agent.Finish && result.Status == agent.OK
		if c.finished {
			// The agent need not read this last result, so it must not hold forge up.
			_ = c.to.SetWriteDeadline(time.Now().Add(grace))
		}
		c.send(resultMessage{"result", result})
		if c.finished {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.report.Failure, c.report.Message = agent.Nonsense, fmt.Sprintf("the agent wrote a line of over %d bytes", maxLine)
		return nil
	}
	return ctx.Err()
}

// Malformed stands in for an action that could not be decoded. It is of no known
// kind, so that the guard refuses it and it counts as a step.
func Malformed(kind agent.Kind, err error) (action agent.Action, problem string) {
	problem = err.Error()
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		problem = fmt.Sprintf("%q cannot be a JSON %s", field, wrong.Value)
	}
	return agent.Action{Kind: agent.Kind(fmt.Sprintf("%s (%s)", kind, problem))}, problem
}

func (c *pipes) decode(line []byte) (action agent.Action, problem string) {
	var message actionMessage
	if err := json.Unmarshal(line, &message); err != nil {
		return Malformed(message.Kind, err)
	}
	if u := message.Usage; u != nil && min(u.Requests, u.InputTokens, u.OutputTokens) >= 0 {
		c.report.Usage = u
	}
	return message.Action, ""
}

func (c *pipes) reportNonsense(line []byte) {
	// A line is quoted whole or not at all: a cut could go through a secret.
	quoted := fmt.Sprintf("a line of %d bytes", len(line))
	if len(line) <= 1024 {
		quoted = string(line)
	}
	c.report.Failure = agent.Nonsense
	c.report.Message = "the agent's standard output must be one JSON object a line, and logs go to standard error; it wrote: " + quoted
}
