package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/forge/forge/internal/agents/llm/llmtest"
)

func TestServedRepairGivesItsPatch(t *testing.T) {
	model := llmtest.Start(t, llmtest.Sequence(
		llmtest.Step(`{"action":"edit","path":"answer","old":"41","new":"42"}`), llmtest.Step(`{"action":"conclude","text":"done","ok":true}`),
	))
	t.Setenv("OPENAI_BASE_URL", model.URL)
	t.Setenv("OPENAI_API_KEY", llmtest.Key)
	s := &service{t: t, root: t.TempDir(), data: t.TempDir(), tmp: t.TempDir()}
	s.must(os.WriteFile(filepath.Join(s.root, "answer"), []byte("41\n"), 0o644))
	s.must(os.WriteFile(filepath.Join(s.root, "check.sh"), []byte("grep -q 42 answer\n"), 0o644))
	s.start()
	defer s.stop(syscall.SIGTERM)
	job := "/" + s.call("POST", "", `{"kind":"repair","repo":".","task":"It is one short.","check_file":"check.sh","agent":"openai/test","sandbox":"local",
		"max_cost":5,"input_price":1,"output_price":2}`).ID
	if j := s.await(job, "queued started succeeded"); j.ExitCode != 0 || j.Progress.Done != 2 || j.Progress.Planned != 30 {
		t.Fatalf("got %+v", j)
	}
	for _, a := range s.call("GET", job+"/artifacts", "").Artifacts {
		if strings.HasSuffix(a.Path, "fix.patch") && strings.HasSuffix(string(s.fetch("GET", job+"/artifacts/"+a.Path, "")), "-41\n+42\n") {
			return
		}
	}
	t.Error("no artifact is the patch")
}
