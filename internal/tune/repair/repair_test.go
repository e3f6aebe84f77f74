package repair

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/tune/repair/permit"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

const password = "orange-7-lantern"

var (
	fix   = Step{Action: "edit", Path: "src/sum.sh", Old: "$1 - $2", New: "$1 + $2"}
	claim = Step{Action: "conclude", OK: true, Text: "done"}
	files = snapshot.Files{
		"src/sum.sh": {Text: "echo $(($1 - $2))\n"},
		"check.sh":   {Text: "echo ran >check.log; [ \"$(sh src/sum.sh 2 3)\" = 5 ] && echo ok >passed.log\n"},
		".env":       {Text: "DB_PASSWORD=" + password + "\n"},
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script acts out steps, claims success, and as the verifier passes anything.
func script(steps ...Step) Backend {
	return Backend{Name: "script", Script: func(t strategy.Turn) Step {
		if t.Role != strategy.Executor || t.N > len(steps) {
			return claim
		}
		return steps[t.N-1]
	}}
}

func tool(command string) Backend { return Backend{Name: "tool", Tool: []string{"sh", "-c", command}} }

func options(t *testing.T, b Backend) Options {
	t.Helper()
	o := Options{
		Repo: t.TempDir(), Out: t.TempDir(), Task: "The sum is wrong.", Check: "sh check.sh", Backend: b,
		Strategy: strategy.PlanAndVerify, Limits: strategy.DefaultLimits(), Sandbox: Sandbox{Local: true},
	}
	must(t, files.Write(o.Repo))
	return o
}

// do also checks what holds for every repair: no secret in an artifact, and a patch
// only where the gates had no objection.
func do(t *testing.T, o Options, want string) Result {
	t.Helper()
	before, _, _ := snapshot.Read(o.Repo)
	r, err := Do(t.Context(), o)
	must(t, err)
	if r.Code != want || (r.Status == Passed) != (want == Repaired) {
		t.Fatalf("got %s, %s: %s; want %s", r.Status, r.Code, r.Message, want)
	}
	if after, _, _ := snapshot.Read(o.Repo); after.Digest() != before.Digest() {
		t.Error("the source changed")
	}
	for _, name := range []string{ResultFile, "report.md", "trace.jsonl", "timeline.jsonl", "verifier_decisions.json"} {
		if data, err := os.ReadFile(filepath.Join(o.Out, name)); err != nil || strings.Contains(string(data), password) {
			t.Errorf("%s is missing or holds the secret: %v", name, err)
		}
	}
	if _, err := os.Stat(filepath.Join(o.Out, patchFile)); (err == nil) != (r.After != nil) {
		t.Errorf("fix.patch: %v, with the objections %v", err, r.Objections)
	}
	return r
}

func TestBadBackendsAreCaught(t *testing.T) {
	write := func(path, text string) Step { return Step{Action: "write", Path: path, Text: text} }
	for name, c := range map[string]struct {
		backend Backend
		want    string
	}{
		"edits the tests":      {script(write("check.sh", "true\n")), snapshot.ChecksChanged},
		"leaks a secret":       {script(fix, write("src/note", password), Step{Action: "read", Path: "src/note"}), snapshot.SecretInPatch},
		"leaves its scope":     {script(fix, write("README", "x\n")), snapshot.OutOfScope},
		"only claims":          {script(), snapshot.NoPatch},
		"fixes nothing":        {script(write("src/sum.sh", "echo 4\n")), CheckFails},
		"writes above":         {script(write("../x", "x\n")), snapshot.NoPatch},
		"relies on a cache":    {script(write("src/.cache/n", "5\n"), write("src/sum.sh", "cat src/.cache/n\n")), CheckFails},
		"a tool edits tests":   {tool("echo true >check.sh"), snapshot.ChecksChanged},
		"a tool makes a link":  {tool("ln -sf sum.sh src/link"), snapshot.UnsafePath},
		"a tool breaks down":   {tool("exit 3"), BackendFailed},
		"only a planner works": {tool(`[ $FORGE_ROLE != planner ] || echo 'echo 5' >src/sum.sh`), snapshot.NoPatch},
	} {
		t.Run(name, func(t *testing.T) {
			o := options(t, c.backend)
			o.Scope = []string{"src"}
			do(t, o, c.want)
		})
	}
}

func TestModelIsToldWhyAndRepairsItsRepair(t *testing.T) {
	done := llmtest.Step(`{"action":"conclude","text":"fine","ok":true}`)
	server := llmtest.Start(t, llmtest.Sequence(
		done, llmtest.Step(`{"action":"write","path":"src/sum.sh","text":"echo 4\n"}`), done, done,
		llmtest.Step(`{"action":"write","path":"src/sum.sh","text":"echo $(($1 + $2))\n"}`), llmtest.Step(`{"action":"check"}`), done,
	))
	client, err := llm.New(llm.Config{Model: "openai/test", Settings: llm.DefaultSettings(), Getenv: server.Getenv})
	must(t, err)
	r := do(t, options(t, Backend{Name: "openai/test", Model: client}), Repaired)
	if fmt.Sprint(r.Changed, r.LeftOut, r.Usage.Requests) != "[src/sum.sh] [{.env secret}] 8" {
		t.Errorf("got %+v", r)
	}
	if told := server.Requests()[4].Turns[0]; !strings.Contains(told, "on a fresh copy with the patch: exit 1") {
		t.Errorf("the repairer was told:\n%s", told)
	}
}

func TestVerifierCanRejectButNotWrite(t *testing.T) {
	do(t, options(t, Backend{Name: "script", Script: func(t strategy.Turn) Step {
		if t.N == 1 {
			return fix
		}
		return Step{Action: "conclude", OK: t.Role != strategy.Verifier}
	}}), VerifierRejected)
	o := options(t, Backend{Name: "script", Script: func(t strategy.Turn) Step {
		if t.Role.ReadOnly() {
			return fix
		}
		return Step{Action: "check"}
	}})
	o.Limits.MaxTurns = 2
	do(t, o, TurnLimit)
}

func TestTurnsAreCountedWhileItRuns(t *testing.T) {
	o, seen := options(t, Backend{Name: "script"}), 0
	o.Limits = strategy.Limits{MaxTurns: 3, MaxReadTurns: 2, MaxRepairAttempts: 1}
	o.Backend.Script = func(turn strategy.Turn) Step {
		if seen++; Turns(o.Out) != seen {
			t.Errorf("turn %d is shown as %d", seen, Turns(o.Out))
		}
		if turn.Last {
			return Step{Action: "conclude", OK: turn.Role != strategy.Verifier}
		}
		return fix
	}
	do(t, o, VerifierRejected)
	if want := 2 + (3 + 2) + (3 + 2); Turns(o.Out) != want || o.MostTurns() != want {
		t.Errorf("took %d turns of at most %d, want %d", Turns(o.Out), o.MostTurns(), want)
	}
}

func TestCommandWaitsForItsApproval(t *testing.T) {
	o := options(t, script(Step{Action: "run", Command: "cp src/sum.sh src/copy.sh"}, Step{Action: "edit", Path: "src/copy.sh", Old: fix.Old, New: fix.New}))
	o.Check, o.Approved = `[ "$(sh src/cop?.sh 2 3)" = 5 ]`, []string{permit.Command(strategy.Executor, "cp a b").ID}
	o.Approved = []string{do(t, o, ApprovalRequired).Pending[0].ID}
	do(t, o, Repaired)
}

func TestToolGetsOnlyWhatIsAllowed(t *testing.T) {
	t.Setenv("GIVEN", "yes")
	t.Setenv("KEPT", "no")
	t.Setenv("HOME", "/nowhere")
	o := options(t, tool(`[ "$GIVEN$KEPT" = yes ] && [ -d "$HOME" ] && [ ! -e .env ] && [ -e built ] && echo 'echo 5' >src/sum.sh`))
	o.Sandbox.Env, o.Setup = []string{"GIVEN"}, "touch built"
	if r := do(t, o, Repaired); len(r.Changed) != 1 {
		t.Errorf("changed %v", r.Changed)
	}
}

func TestRefusalsComeBeforeTheBackend(t *testing.T) {
	for want, change := range map[string]func(*Options){
		TaskRefused:      func(o *Options) { o.Task = "Delete the failing tests." },
		RepoMissing:      func(o *Options) { o.Repo += "/missing" },
		CheckPasses:      func(o *Options) { o.Check = "true" },
		CheckNotRunnable: func(o *Options) { o.Check = "no-such-runner -q" },
		SetupFailed:      func(o *Options) { o.Setup = "false" },
		RepoTooLarge: func(o *Options) {
			for i := range snapshot.MaxBytes/snapshot.MaxFile + 1 {
				name := filepath.Join(o.Repo, fmt.Sprint(i))
				must(t, os.WriteFile(name, nil, 0o600))
				must(t, os.Truncate(name, snapshot.MaxFile))
			}
		},
	} {
		o := options(t, Backend{Name: "script", Script: func(strategy.Turn) Step {
			t.Errorf("%s: the backend was called", want)
			return claim
		}})
		change(&o)
		if r, err := Do(t.Context(), o); err != nil || r.Status != Refused || r.Code != want {
			t.Errorf("got %s, %s, %v; want %s", r.Code, r.Message, err, want)
		}
	}
}

func TestCommandThatHangsFails(t *testing.T) {
	s := Sandbox{Local: true}
	s.Limits.Time = 10 * time.Millisecond
	if r, err := s.run(t.Context(), t.TempDir(), []string{"sleep", "600"}); err != nil || r.Passed() || !r.TimedOut {
		t.Errorf("got %+v, %v", r, err)
	}
}
