//go:build all

package model

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/trial"
)

// startLlama serves the model that mk/llama.mk installs, and returns an
// environment that points at it.
func startLlama(t *testing.T) func(string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	listener.Close()

	tools := filepath.Join("..", "..", "..", ".tools", "llama")
	ctx, stop := context.WithCancel(t.Context())
	server := exec.CommandContext(ctx, filepath.Join(tools, "server", "bin", "llama-server"),
		"--model", filepath.Join(tools, "model.gguf"), "--host", "127.0.0.1", "--port", port, "--threads", "1", "--parallel", "1", "--ctx-size", "2048")
	var log strings.Builder
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatalf("%v; make test-all installs it", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- server.Wait(); close(exited) }()
	t.Cleanup(func() { stop(); t.Log("llama-server:", <-exited) })
	for {
		if response, err := http.Get("http://" + address + "/health"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return func(name string) string {
					return map[string]string{"OPENAI_BASE_URL": "http://" + address + "/v1"}[name]
				}
			}
		}
		select {
		case err := <-exited:
			t.Fatalf("llama-server ended: %v\n%s", err, log.String())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// A model this small is not expected to do the task. The test is of the path:
// a real server takes the schema, and what the model says arrives as decisions.
func TestAllLlamaServer(t *testing.T) {
	getenv := startLlama(t)
	options := map[string]any{"temperature": 0, "format": "json_schema", "max_output_tokens": 150, "max_turns": 2, "max_read_turns": 1, "timeout_seconds": 600, "corrections": 1}
	const patient = "\nlimits: {time: 15m}"
	for _, strategy := range []string{"direct", "plan"} {
		got := playNotes(t, agent.Policy{Strategy: strategy, Options: options}, getenv, noteTask+patient)
		report := got.Record.Report
		t.Logf("%s: %s, %s %s, %+v\n%s", strategy, got.Result.Status, report.Failure, report.Message, report.Usage, report.Output)
		if got.Result.Status == trial.Error {
			t.Fatal(got.Result.Error)
		}
		if !strings.Contains(report.Output, `executor 1: {"action":`) || strings.Contains(report.Output, "estimated") || report.Usage.OutputTokens == 0 {
			t.Errorf("%s: want a typed decision and the server's own count of tokens", strategy)
		}
	}

	tooLong := fmt.Sprintf("goal: %s\nsuccess: [{request: {path: /save}}]", strings.Repeat("Save the note. ", 700))
	if got := playNotes(t, agent.Policy{Options: options}, getenv, tooLong+patient); got.Result.Error == nil || got.Result.Error.Code != llm.CodeContextLength {
		t.Errorf("with a prompt over the server's context: %+v", got.Result.Error)
	}
}
