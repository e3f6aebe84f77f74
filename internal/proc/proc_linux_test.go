package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// shell starts a script and returns once it has printed a line. Every process of
// the script holds the returned pipe open, so its end means that all are dead.
func shell(t *testing.T, script string) (*Tree, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = w
	tree, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Kill(); _ = r.Close() })
	_ = w.Close()
	_ = r.SetReadDeadline(time.Now().Add(30 * time.Second))
	var word string
	if _, err := fmt.Fscanln(r, &word); err != nil {
		t.Fatal(err)
	}
	return tree, r
}

func TestKillEndsTheWholeTree(t *testing.T) {
	const child = `sh -c 'echo up; exec sleep 60'`
	for name, script := range map[string]string{
		"a child":                      child + ` & wait`,
		"an orphan":                    child + ` &`,
		"an orphan in its own session": `setsid ` + child + ` &`,
		"a session with no variables":  `env -i PATH="$PATH" setsid ` + child + ` & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			tree, output := shell(t, script)
			tree.Kill()
			if _, err := io.ReadAll(output); err != nil {
				t.Errorf("a process still holds the pipe: %v", err)
			}
		})
	}
}

func TestKillSparesOtherTrees(t *testing.T) {
	first, _ := shell(t, `echo up; sleep 60`)
	second, output := shell(t, `trap 'echo bye; exit 3' TERM; echo up; while :; do sleep 0.05; done`)
	first.Kill()
	second.Stop(time.Minute)
	var exit *exec.ExitError
	if err := second.Wait(); !errors.As(err, &exit) || exit.ExitCode() != 3 {
		t.Errorf("the second tree ended with %v, want its own exit status 3", err)
	}
	if rest, _ := io.ReadAll(output); string(rest) != "bye\n" {
		t.Errorf("the second tree printed %q, want bye", rest)
	}
}

func TestStopKillsACommandThatIgnoresIt(t *testing.T) {
	tree, _ := shell(t, `trap '' TERM; echo up; sleep 60`)
	tree.Stop(10 * time.Millisecond)
	if err := tree.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("ended with %v, want a kill", err)
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := &Tail{Max: 5}
	for _, part := range []string{"0123456789", "é", "abcd"} {
		_, _ = io.WriteString(tail, part)
	}
	if got := tail.String(); got != "abcd" {
		t.Errorf("got %q, want abcd without the split character", got)
	}
	if _, _ = io.WriteString(tail, "secret ok"); tail.String() != "ok" {
		t.Errorf("got %q, want ok without the split word", tail)
	}
}
