// Package mcp runs any MCP client as an agent: each trial serves its guarded
// browser as tools, at an address of its own. docs/reference/mcp.md describes them.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/sandbox/peer"
	"github.com/forge/forge/trial"
)

const (
	// serverName is what clients put before the tools' names.
	serverName = "forge"
	// grace is how long an agent that has finished may take to exit by itself.
	grace = time.Second

	howToConnect = "point its MCP client at $FORGE_MCP_URL (streamable HTTP), or give it the configuration file $FORGE_MCP_CONFIG; " +
		"in the command's arguments these are {mcp_url} and {mcp_config}"
)

// New returns the agent that starts a command for each trial.
func New(command sandbox.Command) (agent.Agent, error) {
	return client{command}, command.Check()
}

type client struct{ command sandbox.Command }

func notStarted(err error) (agent.Report, error) {
	return agent.Report{}, &trial.LabError{Code: trial.AgentNotStarted, Message: err.Error()}
}

func (c client) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	started := clock.ExpectCommand(ctx)
	tools := &toolServer{browser: browser, over: make(chan struct{})}
	// Every user of the machine can read a command's arguments.
	public := strings.Contains(strings.Join(c.command.Args, " "), "{mcp_url}")
	url, stop, err := serve(ctx, tools.handler(ctx, brief), public)
	if err != nil {
		return notStarted(err)
	}
	defer stop()
	process, err := sandbox.New(c.command)
	if err != nil {
		return notStarted(err)
	}
	defer process.Close()
	config, err := writeConfig(process.Dir, url)
	if err != nil {
		return notStarted(err)
	}

	variables := process.Brief(brief, map[string]string{"mcp_url": url, "mcp_config": config})
	if err := process.Start(nil, nil, variables...); err != nil {
		return notStarted(err)
	}
	started(process)
	return await(ctx, process, tools)
}

// await follows the command until it exits or its trial is over.
func await(ctx context.Context, process *sandbox.Process, tools *toolServer) (agent.Report, error) {
	select {
	case <-process.Done():
	case <-tools.over:
	case <-ctx.Done():
	}
	finished, err := tools.end()
	err = cmp.Or(err, ctx.Err())
	wait := grace
	if err != nil {
		wait = 0
	}
	failure := process.End(wait)
	report := agent.Report{Output: process.Output()}
	switch {
	case !tools.connected.Load():
		how := "the agent never connected"
		if failure != nil {
			how = "the agent ended (" + process.Explain(failure) + ") and never connected"
		}
		report.Failure, report.Message = agent.NotAttached, how+"; "+howToConnect
	case failure != nil && err == nil && !finished:
		report.Failure, report.Message = agent.Crashed, "the agent ended without a finish action: "+process.Explain(failure)
	}
	return report, err
}

// serve listens on loopback. Any program on the machine can find the port, so
// the path is a secret of 128 bits, and the SDK refuses a foreign Host. If the
// path is public, only the agent's own processes are served.
func serve(ctx context.Context, tools http.Handler, public bool) (url string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	path := "/" + rand.Text() + "/mcp"
	mux := http.NewServeMux()
	mux.Handle(path, tools)
	mux.Handle(path+"/{$}", tools)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	peer.Restrict(server, func(*http.Request) bool { return !public }, "Pass FORGE_MCP_URL to any other client, and not {mcp_url}.")
	go func() { _ = server.Serve(listener) }() // it returns once the server is closed
	return "http://" + listener.Addr().String() + path, func() { _ = server.Close() }, nil
}

func writeConfig(dir, url string) (string, error) {
	servers := map[string]any{serverName: map[string]string{"type": "http", "url": url}}
	text, _ := json.MarshalIndent(map[string]any{"mcpServers": servers}, "", "  ") // strings always encode
	path := filepath.Join(dir, "mcp.json")
	return path, os.WriteFile(path, append(text, '\n'), 0o600)
}
