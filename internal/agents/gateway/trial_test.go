package gateway_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/agents/stdio"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

var failedOnce atomic.Bool

// byModel answers with the status that the model is named for.
func byModel(call llmtest.Call) llmtest.Answer {
	switch call.Model {
	case "silent":
		<-call.Request.Context().Done()
	case "slow-503":
		time.Sleep(2 * time.Second)
		return llmtest.Answer{Status: 503}
	case "503-once":
		if !failedOnce.Swap(true) {
			return llmtest.Answer{Status: 503}
		}
	case "too-large":
		return llmtest.Answer{Status: 429, Text: "Request too large for m on tokens per min"}
	case "no-credit":
		return llmtest.Answer{Status: 400, Text: "Your credit balance is too low to access the Anthropic API."}
	}
	status, _ := strconv.Atoi(call.Model)
	return llmtest.Answer{Status: status, Cut: call.Model == "cut"}
}

func TestATrialIsBlamedOnWhoeverBrokeIt(t *testing.T) {
	const toAnthropic = "call m $ANTHROPIC_BASE_URL /v1/messages"
	cases := map[string]struct{ script, limit, want string }{
		"rate-limit":      {script: "call m; call 429 || call 429 || exit 1", want: "error provider-failure 1"},
		"gives-up":        {script: "call 503 || say nothing false", want: "error provider-failure 0"},
		"cut":             {script: "call cut; exit 1", want: "error provider-failure 0"},
		"silence":         {script: "call silent", limit: "1s", want: "error provider-failure 1"},
		"waits-for-it":    {script: "call 429; sleep 60", limit: "1s", want: "error provider-failure 0"},
		"bad-key":         {script: "call 401 || exit 1", want: "error provider-auth 0"},
		"no-credit":       {script: "call no-credit || exit 1", want: "error provider-auth 0"},
		"no-key":          {script: toAnthropic + " || exit 1", want: "error provider-auth 0"},
		"recovers":        {script: "call 429 || call m && say apple", want: "passed finished 1"},
		"gets-time-back":  {script: "call slow-503 || call m; sleep 1.5; say apple", limit: "3s", want: "passed finished 1"},
		"needs-no-more":   {script: "call m; call 500; say apple false", want: "passed finished 1"},
		"recovers-fails":  {script: "call 503-once || call 503-once; exit 1", want: "failed crashed 1"},
		"one-model-down":  {script: "call 429; call m; exit 1", want: "error provider-failure 1"},
		"one-key-is-bad":  {script: "call 401; call m; exit 1", want: "error provider-auth 1"},
		"tries-a-model":   {script: "call 403 || call m; exit 1", want: "failed crashed 1"},
		"bad-request":     {script: "call 400 || exit 1", want: "failed crashed 0"},
		"too-large":       {script: "call too-large || exit 1", want: "failed crashed 0"},
		"false-claim":     {script: "call 500; say pear", want: "failed finished 0"},
		"forbidden-model": {script: "call m; call 403; exit 1", want: "failed crashed 1"},
		"other-provider":  {script: "call m; " + toAnthropic + "; exit 1", want: "failed crashed 1"},
		"wrong-stand-in":  {script: "OPENAI_API_KEY=x call m; exit 1", want: "failed crashed 0"},
		"over-budget":     {script: "while true; do call m; done", want: "failed out-of-budget 3"},
		"ignores-budget":  {script: "call m; call m; call m; call m; say apple", want: "failed out-of-budget 3"},
	}
	failedOnce.Store(false)
	provider := llmtest.StartProvider(t, byModel)
	onlyOpenAI := func(name string) string {
		if !strings.HasPrefix(name, "OPENAI_") {
			return ""
		}
		return provider.Getenv(name)
	}
	policy := agent.Policy{Agent: "stdio", Gateway: true, Budget: agent.Budget{Requests: 3}}
	g, err := gateway.New(policy, onlyOpenAI, 0)
	if err != nil {
		t.Fatal(err)
	}
	players, tasks := map[string]agent.Agent{}, map[string]string{}
	for id, c := range cases {
		command := sandbox.Command{Args: []string{"bash", "-c", ". testdata/call.sh; " + c.script}}
		if players[id], err = g.Around(stdio.New)(command); err != nil {
			t.Fatal(err)
		}
		tasks[id] = "goal: Say the word.\nsuccess: [{answer: {contains: apple}}]\n"
		if c.limit != "" {
			tasks[id] += "limits: {time: " + c.limit + "}\n"
		}
	}
	a := experiments.Agent{Policy: policy, New: func(task benchmarks.Task) agent.Agent { return players[task.ID] }}
	for id, played := range agenttest.Play(t, a, agenttest.Pages{"/": "apple"}.Handler(), tasks) {
		r := played.Result
		why := string(r.Ending)
		if r.Error != nil {
			why = r.Error.Code
		} else if r.Ending == trial.AgentFailed {
			why = string(played.Record.Report.Failure)
		}
		if got := fmt.Sprint(r.Status, " ", why, " ", r.Usage.Requests); got != cases[id].want {
			t.Errorf("%s: got %q, want %q; %v %+v", id, got, cases[id].want, r.Error, played.Record.Report)
		}
	}
}
