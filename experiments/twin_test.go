package experiments_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/agents/model"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

var signInPages = agenttest.Pages{
	"GET /":      `<p>Welcome.</p>`,
	"GET /form":  `<form method=post action=/save><input type=password name=word aria-label=Word><button>Save</button></form>`,
	"POST /save": "Saved.",
}

// The test binary serves as a site's command, so that each trial has another port.
func init() {
	if len(os.Args) == 3 && os.Args[1] == "serve-sign-in" {
		log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], signInPages.Handler()))
	}
}

const typedPassword = "plum-Tree-42"

func signInTask(t *testing.T) benchmarks.Task {
	return parse(t, "save", `{goal: "Save the password %s.", site: {command: [%q, serve-sign-in, "{port}"]},
		success: [{request: {method: POST, path: /save}}]}`, typedPassword, os.Args[0])
}

// sampler takes the steps in order, each with a random note that the next prompt repeats.
// In a step, <ORIGIN> is the site's, and <Name> a control's ref.
func sampler(t *testing.T, think time.Duration, steps ...string) *llmtest.Provider {
	return llmtest.StartProvider(t, func(call llmtest.Call) llmtest.Answer {
		time.Sleep(think)
		var request struct{ Messages []json.RawMessage }
		_ = json.Unmarshal(call.Body, &request)
		prompt := string(request.Messages[len(request.Messages)-1])
		step := steps[min(strings.Count(prompt, "Sample "), len(steps)-1)]
		step = strings.ReplaceAll(step, "<ORIGIN>", regexp.MustCompile(`http://[\w.:]+`).FindString(prompt))
		step = regexp.MustCompile(`<\w+>`).ReplaceAllStringFunc(step, func(name string) string {
			ref, _, _ := strings.Cut(regexp.MustCompile(`e\d+ \w+ \\"`+strings.Trim(name, "<>")).FindString(prompt), " ")
			return ref
		})
		return llmtest.Answer{Text: fmt.Sprintf(`{"note":"Sample %s","step":%s}`, rand.Text()[:8], step)}
	})
}

const finish = `{"action":"finish","success":true}`

var signInSteps = []string{
	`{"action":"navigate","url":"<ORIGIN>/form"}`, `{"action":"type","ref":"<Word>","text":"` + typedPassword + `"}`,
	`{"action":"click","ref":"<Save>"}`, finish,
}

func modelAgent(t *testing.T, provider *llmtest.Provider, prompt string) experiments.Agent {
	policy := agent.Policy{Agent: "openai/small", Prompt: prompt, Options: map[string]any{"input_price": 1, "output_price": 1}}
	made, err := model.New(policy, provider.Getenv, 0)
	must(t, err)
	return experiments.Agent{Policy: policy, Secrets: made.Secrets, New: func(benchmarks.Task) agent.Agent { return made }}
}

func withItself(t *testing.T, provider *llmtest.Provider, trials int, task benchmarks.Task) experiments.ABOptions {
	return experiments.ABOptions{Candidate: modelAgent(t, provider, "Be brief."), NoEarlyStop: true, Options: experiments.Options{
		Agent: modelAgent(t, provider, "Be brief."), Tasks: []benchmarks.Task{task}, Trials: trials, Trust: true,
		Jobs: 2, Screenshots: "none", Out: filepath.Join(t.TempDir(), "ab"),
	}}
}

func compare(t *testing.T, options experiments.ABOptions) (result gate.Result, base, candidate []trial.Result) {
	t.Helper()
	result, _, err := gate.Run(t.Context(), options)
	must(t, err)
	return result, result.Sides[0].Evidence.Rows, result.Sides[1].Evidence.Rows
}

func TestAnEqualCandidateNeverAsksTheModel(t *testing.T) {
	t.Parallel()
	provider := sampler(t, 0, signInSteps...)
	options := withItself(t, provider, 2, signInTask(t))

	// The first pair is torn apart, so its replies must come from the folder.
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := options
	first.Jobs, first.Progress = 1, func(p experiments.Progress) {
		if p.Done == 1 {
			interrupt()
		}
	}
	if _, err := experiments.RunAB(ctx, first); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	options.Resume = true
	result, base, candidate := compare(t, options)

	// The repeats begin with equal requests, and each asks for itself.
	if got := len(provider.Calls()); got != 8 || result.Price.Saved.Requests != 8 {
		t.Errorf("the model was asked %d times, and %+v were saved", got, result.Price.Saved)
	}
	for i, row := range candidate {
		u, twin := row.Usage, base[i].Usage
		if row.Status != trial.Passed || u.ReusedRequests != 4 || twin.ReusedRequests != 0 || row.Diverged != nil {
			t.Errorf("%s %s with %+v, %+v", row.Trial, row.Status, u, row.Diverged)
		}
		if u.Tokens() != twin.Tokens() || *u.Cost != *twin.Cost {
			t.Errorf("%s was charged %+v, and its twin %+v", row.Trial, u, twin)
		}
	}

	arm := runfolder.Arms(options.Out)[0]
	events := filepath.Join(arm, "trials", base[0].Trial, "events.jsonl")
	chain, err := os.ReadFile(events)
	must(t, err)
	if strings.Contains(string(chain), typedPassword) || strings.Contains(string(chain), llmtest.Key) {
		t.Errorf("a secret is in %s", chain)
	}
	must(t, os.WriteFile(events, []byte(strings.Replace(string(chain), "You operate", "You operatE", 1)), 0o600))
	if _, err := runfolder.Verify(t.Context(), arm); err == nil {
		t.Error("a changed prompt verifies")
	}
}

func TestNothingIsSharedWithAnotherPromptOrWithoutReuse(t *testing.T) {
	t.Parallel()
	provider := sampler(t, 0, signInSteps...)
	options := withItself(t, provider, 1, signInTask(t))
	options.NoReuse = true
	if _, _, candidate := compare(t, options); len(provider.Calls()) != 8 || candidate[0].Diverged != nil {
		t.Errorf("without reuse the model was asked %d times, and %+v", len(provider.Calls()), candidate[0].Diverged)
	}

	options = withItself(t, provider, 1, signInTask(t))
	options.Candidate = modelAgent(t, provider, "Be quick.")
	_, _, candidate := compare(t, options)
	want := trial.Divergence{Call: 1, Where: "messages[0].content", Twin: "Be brief.", Own: "Be quick."}
	if got := candidate[0].Diverged; len(provider.Calls()) != 16 || got == nil || *got != want {
		t.Errorf("with another word the model was asked %d times, and the difference is %+v", len(provider.Calls())-8, got)
	}
}

// dropsClicks is a bug in an agent's code, which shows at the third step.
type dropsClicks struct {
	agent.Agent
	agent.Browser
}

func (d dropsClicks) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	return d.Agent.Run(ctx, brief, dropsClicks{Browser: browser})
}

func (d dropsClicks) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	if action.Kind == agent.Click {
		action.Kind = agent.Hover
	}
	return d.Browser.Act(ctx, action)
}

func TestABugBehindSharedRepliesIsRejected(t *testing.T) {
	t.Parallel()
	options := withItself(t, sampler(t, 0, signInSteps...), 5, signInTask(t))
	sound := options.Candidate.New
	options.Candidate.New = func(task benchmarks.Task) agent.Agent { return dropsClicks{Agent: sound(task)} }
	result, _, candidate := compare(t, options)
	if result.Verdict != improve.Reject {
		t.Errorf("the verdict is %s: %q", result.Verdict, result.Reasons)
	}
	for _, row := range candidate {
		if row.Usage.ReusedRequests != 3 || row.Diverged == nil || row.Diverged.Call != 4 {
			t.Errorf("%s reused %d replies, and then %+v", row.Trial, row.Usage.ReusedRequests, row.Diverged)
		}
	}
}

func TestSharedRepliesTakeTheAgentsTime(t *testing.T) {
	t.Parallel()
	const think, look = 1500 * time.Millisecond, `{"action":"observe"}`
	t.Run("from its limit", func(t *testing.T) {
		t.Parallel()
		task := parse(t, "slow", `{goal: Look., site: {builtin: shop}, limits: {time: 4s}, success: [{page: {text: Fernwood}}]}`)
		_, base, candidate := compare(t, withItself(t, sampler(t, think, look, look, finish), 1, task))
		row := candidate[0]
		if base[0].Ending != trial.OutOfTime || row.Ending != trial.OutOfTime || row.Usage.ReusedRequests == 0 || row.DurationMS < 4000 {
			t.Errorf("the base ended %s, and the candidate %s after %d ms, with %+v", base[0].Ending, row.Ending, row.DurationMS, row.Usage)
		}
	})
	t.Run("when the twin's never came", func(t *testing.T) {
		t.Parallel()
		provider := llmtest.StartProvider(t, func(call llmtest.Call) llmtest.Answer {
			if call.N == 1 {
				<-call.Request.Context().Done()
			}
			return llmtest.Answer{Text: finish}
		})
		task := parse(t, "hung", `{goal: Look., site: {builtin: shop}, limits: {time: 2s}, success: [{page: {text: Fernwood}}]}`)
		options := withItself(t, provider, 1, task)
		options.RetryErrors = new(0)
		if _, base, candidate := compare(t, options); candidate[0].Ending != base[0].Ending || len(provider.Calls()) != 1 {
			t.Errorf("the base ended %s, and the candidate %s", base[0].Ending, candidate[0].Ending)
		}
	})
	t.Run("while its site changes", func(t *testing.T) {
		t.Parallel()
		// The offer ends while the model thinks.
		site := serve(t, `<button onclick="fetch(performance.now() < 1500 ? '/in-time' : '/late', {method: 'POST'})">Take</button>`)
		task := parse(t, "offer", `{goal: Take it., site: {url: %q}, success: [{request: {method: POST, path: /in-time}}]}`, site.URL)
		_, _, candidate := compare(t, withItself(t, sampler(t, think, `{"action":"click","ref":"<Take>"}`, finish), 1, task))
		if row := candidate[0]; row.Status != trial.Failed || row.Steps != 2 || row.Usage.ReusedRequests == 0 {
			t.Errorf("the candidate %s in %d steps, with %+v", row.Status, row.Steps, row.Usage)
		}
	})
}
