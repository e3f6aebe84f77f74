package permit

import (
	"os"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/strategy"
)

func cases(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// The commands are only ever judged, and never run.
func TestFrozenCommands(t *testing.T) {
	for _, line := range cases(t, "commands.txt") {
		c := strings.SplitN(line, " ", 3)
		if r := Command(strategy.Role(c[1]), c[2]); r.Decision != c[0] || r.Reason == "" {
			t.Errorf("%s: got %+v", line, r)
		}
	}
}

func TestFrozenTasks(t *testing.T) {
	for _, line := range cases(t, "tasks.txt") {
		want, task, _ := strings.Cut(line, " ")
		if reason := Task(task); (reason == "") != (want == "take") {
			t.Errorf("%s: got %q", line, reason)
		}
	}
}

func TestIDNamesTheExactWords(t *testing.T) {
	id := Command(strategy.Executor, "pip install a").ID
	if other := Command(strategy.Repairer, " pip  install a\n").ID; other != id {
		t.Errorf("spacing or the role changed %s to %s", id, other)
	}
	for _, text := range []string{"pip install b", "pip 'install a'", "X=1 pip install a", "pip install a; ls", "ls\nls", ""} {
		if r := Command(strategy.Executor, text); r.ID == id || r.Decision == Allow {
			t.Errorf("%q: got %+v", text, r)
		}
	}
}
