package experiments_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/gate/bundle"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

var loopback = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// The test binary serves as a stdio agent, which streams a reply from each API.
func init() {
	if len(os.Args) != 2 || os.Args[1] != "ask-each-api" {
		return
	}
	task, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	body := fmt.Sprintf(`{"model":"m","stream":true,"input":"%s and %s"}`, loopback.FindString(task), os.Getenv("HOME"))
	for _, address := range []string{
		"$OPENAI_BASE_URL/chat/completions", "$OPENAI_BASE_URL/responses", "$ANTHROPIC_BASE_URL/v1/messages",
		"$GOOGLE_GEMINI_BASE_URL/v1beta/models/m:streamGenerateContent?alt=sse",
	} {
		request, _ := http.NewRequest(http.MethodPost, os.ExpandEnv(address), strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
	fmt.Println(finish)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func firstTrial(t *testing.T, dir string, row trial.Result) evidence.Trial {
	t.Helper()
	folder, err := runfolder.Open(dir)
	must(t, err)
	played, err := folder.Trial(row.Trial)
	must(t, err)
	return played
}

func TestACommandGetsItsTwinsStreamsWithItsOwnPort(t *testing.T) {
	provider := llmtest.StartProvider(t, func(call llmtest.Call) llmtest.Answer {
		// The reply is sent in halves, which part the port.
		return llmtest.Answer{Text: loopback.FindString(string(call.Body)) + " " + rand.Text()[:15]}
	})
	for name, value := range provider.Env() {
		t.Setenv(name, value)
	}
	policy := agent.Policy{Version: 1, Agent: "stdio", Command: []string{os.Args[0], "ask-each-api"}, Dir: t.TempDir(), Gateway: true}
	command, err := agents.New(policy, nil, 0)
	must(t, err)
	options := withItself(t, provider, 1, signInTask(t))
	options.Agent, options.Candidate = command, command
	result, base, candidate := compare(t, options)

	twin, own := firstTrial(t, result.Base.Path, base[0]), firstTrial(t, result.Candidate.Path, candidate[0])
	if len(provider.Calls()) != 4 || len(own.Calls.Calls) != 4 || candidate[0].Usage.ReusedRequests != 4 {
		t.Fatalf("the model was asked %d times, for %+v: %+v", len(provider.Calls()), candidate[0].Usage, candidate[0].Diverged)
	}
	for i, got := range own.Calls.Exchanges() {
		want := strings.Replace(twin.Calls.Exchanges()[i].Said[0].Text, twin.Record.Origin, own.Record.Origin, 1)
		if got.Said[0].Text != want || !strings.HasPrefix(want, own.Record.Origin) {
			t.Errorf("%s said %+v, want %s", got.API, got.Said, want)
		}
	}
}

func TestCallsTravelFromAWorkerAndIntoABundle(t *testing.T) {
	provider := sampler(t, 0, `{"action":"observe"}`, finish)
	for name, value := range provider.Env() {
		t.Setenv(name, value)
	}
	sighted, err := agents.New(agent.Policy{Agent: "openai/small", Options: map[string]any{"perception": "both"}}, nil, 0)
	must(t, err)
	task := parse(t, "look", `{goal: Look., site: {builtin: shop}, success: [{page: {text: Fernwood}}]}`)
	options := experiments.Options{Tasks: []benchmarks.Task{task}, Agent: sighted, Trials: 1, Out: t.TempDir()}
	player, err := experiments.NewPlayer(t.Context(), options)
	must(t, err)
	defer player.Close()
	var row trial.Result
	options.Delegate = func(ctx context.Context, work experiments.Work) (err error) {
		var encoded []byte
		if row, encoded, err = player.Play(ctx, work.Trials[0].Key); err != nil {
			return err
		}
		return work.Deliver(encoded)
	}
	_, err = experiments.Run(t.Context(), options)
	must(t, err)

	calls := firstTrial(t, options.Out, row).Calls
	if len(calls.Calls) != 2 || len(calls.Images) != 1 {
		t.Fatalf("two looks at one page left %d calls and %d images", len(calls.Calls), len(calls.Images))
	}
	exported, err := bundle.Export(t.Context(), bundle.Request{Paths: []string{options.Out}, Out: filepath.Join(t.TempDir(), "run.zip")})
	must(t, err)
	_, err = bundle.Verify(exported.Path, nil)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(options.Out, "trials", row.Trial, calls.Calls[0].NewImages[0]), []byte("other"), 0o600))
	if _, err := runfolder.Verify(t.Context(), options.Out); err == nil || !strings.Contains(err.Error(), "was changed") {
		t.Errorf("a changed image gives %v", err)
	}
}
