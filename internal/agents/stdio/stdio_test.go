package stdio_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/stdio"
	"github.com/forge/forge/internal/sandbox"
)

// recorder is a browser that accepts any action.
type recorder struct {
	page    agent.Observation
	actions []agent.Action
	onAct   func()
}

func (r *recorder) Observe(context.Context) (agent.Observation, error) { return r.page, nil }

func (r *recorder) Act(_ context.Context, a agent.Action) (agent.Result, error) {
	r.actions = append(r.actions, a)
	if r.onAct != nil {
		r.onAct()
	}
	return agent.Result{Status: agent.OK, Observation: r.page}, nil
}

const finish = `echo '{"action":"finish","success":true}'`

func run(ctx context.Context, t *testing.T, browser *recorder, script string, env ...string) (agent.Report, error) {
	t.Helper()
	a, err := stdio.New(sandbox.Command{Args: []string{"sh", "-c", script}, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	return a.Run(ctx, agent.Brief{Goal: "Pay."}, browser)
}

func TestAgentGetsTheTaskAndEachResult(t *testing.T) {
	browser := &recorder{page: agent.Observation{Title: "Till"}}
	report, err := run(t.Context(), t, browser, `head -n 1 >&2; printf '\r\n{"action":"click","ref":"e1"}\r\n'; head -n 1 >&2; `+finish)
	if err != nil || report.Failure != "" || len(browser.actions) != 2 || browser.actions[0].Ref != "e1" {
		t.Fatalf("got %+v, %v and actions %+v", report, err, browser.actions)
	}
	task, result, _ := strings.Cut(report.Output, "\n")
	if !strings.HasPrefix(task, `{"type":"task","protocol":1,"goal":"Pay.","constraints":[],"observation":{"url":"","title":"Till"`) ||
		!strings.HasPrefix(result, `{"type":"result","status":"ok","reason":"","message":"","observation":{`) {
		t.Errorf("the agent read:\n%s", report.Output)
	}
}

func TestBreakdownIsTheAgentsFailure(t *testing.T) {
	for script, want := range map[string]agent.Failure{
		"exit 3":                     agent.Crashed,
		"kill -9 $$":                 agent.Crashed,
		"echo hello; sleep 60":       agent.Nonsense,
		"echo '[1]'":                 agent.Nonsense,
		`printf '{"action":'`:        agent.Nonsense,
		`yes x | tr -d '\n'`:         agent.Nonsense,
		"exit 0":                     "",
		"sleep 60 & exit 0":          "",
		"exec >&-; sleep 60":         "",
		finish + "; exit 1":          "",
		finish + "; echo bye; yes x": "",
	} {
		// The page is larger than a pipe, and none of these agents reads it.
		browser := &recorder{}
		if !strings.Contains(script, "sleep 60") && !strings.Contains(script, "yes") {
			browser.page.Text = strings.Repeat("x", 1<<18)
		}
		if report, err := run(t.Context(), t, browser, script); err != nil || report.Failure != want {
			t.Errorf("%s: got %q and %v, want %q", script, report.Failure, err, want)
		}
	}
}

func TestFieldOfTheWrongTypeIsAnInvalidActionWithItsCause(t *testing.T) {
	browser := &recorder{}
	report, _ := run(t.Context(), t, browser, `read task; echo '{"action":"click","x":"left","y":1}'; head -n 1 >&2; `+finish)
	var result agent.Result
	if err := json.Unmarshal([]byte(report.Output), &result); err != nil || result.Message != `"x" cannot be a JSON string` {
		t.Errorf("the agent read %s", report.Output)
	}
	if report.Failure != "" || browser.actions[0].Kind == agent.Click {
		t.Errorf("got %q and %+v", report.Failure, browser.actions)
	}
}

func TestHangingAgentEndsWithItsChildrenAndFolders(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	report, err := run(ctx, t, &recorder{onAct: cancel}, `setsid sleep 60 & echo $! $HOME >&2; echo '{"action":"back"}'; sleep 60`)
	if !errors.Is(err, context.Canceled) || report.Failure != "" {
		t.Errorf("got %q and %v", report.Failure, err)
	}
	pid, home, _ := strings.Cut(report.Output, " ")
	if _, err := strconv.Atoi(pid); err != nil {
		t.Fatalf("the agent wrote %q", report.Output)
	}
	if command, _ := os.ReadFile("/proc/" + pid + "/cmdline"); len(command) > 0 {
		t.Errorf("its child lives on: %q", command)
	}
	if _, err := os.Stat(home); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its home %s: %v", home, err)
	}
}

func TestAgentGetsOnlyListedVariables(t *testing.T) {
	t.Setenv("LISTED", "yes")
	t.Setenv("UNLISTED", "no")
	report, _ := run(t.Context(), t, &recorder{}, `test -w "$HOME" -a -w "$TMPDIR" -a -w "$XDG_CACHE_HOME" && env >&2`, "LISTED")
	variables := strings.Split(report.Output, "\n")
	if !slices.Contains(variables, "LISTED=yes") || slices.Contains(variables, "UNLISTED=no") || slices.Contains(variables, "HOME="+os.Getenv("HOME")) {
		t.Errorf("the agent got:\n%s", report.Output)
	}
}

func TestFloodOfStandardErrorKeepsItsEnd(t *testing.T) {
	report, _ := run(t.Context(), t, &recorder{}, `yes noise | head -c 3000000 >&2; echo last words >&2; `+finish)
	if len(report.Output) > sandbox.MaxOutput+8 || !strings.HasPrefix(report.Output, "[cut]\nnoise") || !strings.HasSuffix(report.Output, "last words") {
		t.Errorf("kept %d bytes, from %.20q", len(report.Output), report.Output)
	}
}

func TestMissingCommandIsRefusedBeforeAnyTrial(t *testing.T) {
	if _, err := stdio.New(sandbox.Command{Args: []string{"./no-such-agent"}}); err == nil || !strings.Contains(err.Error(), "no-such-agent") {
		t.Errorf("got %v", err)
	}
}
