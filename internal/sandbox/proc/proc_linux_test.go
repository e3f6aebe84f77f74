package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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

// escapes start a child that prints a line once it has left its parent behind.
func escapes() map[string]string {
	const child = `sh -c 'echo up; exec sleep 60'`
	const bare = `setsid env -i PATH="$PATH" `
	return map[string]string{
		"a child":                      child + ` & wait`,
		"an orphan":                    `(` + child + ` &); sleep 60`,
		"a session with no variables":  bare + child + ` & wait`,
		"an orphan with no variables":  `(` + bare + child + ` &); sleep 60`,
		"an orphan that ignores TERM":  `trap '' TERM HUP; (` + bare + child + ` &); sleep 60`,
		"a child of a stopped watcher": `(` + bare + `sh -c "sleep 0.2; kill -STOP $PPID; echo up; exec sleep 60" &); sleep 60`,
	}
}

func requireGone(t *testing.T, output io.Reader) {
	t.Helper()
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("a process still holds the pipe: %v", err)
	}
}

func TestKillEndsTheWholeTree(t *testing.T) {
	for name, script := range escapes() {
		t.Run(name, func(t *testing.T) {
			tree, output := shell(t, script)
			members := tree.Members()
			if !slices.Contains(members, tree.PID()) || len(members) < 2 {
				t.Errorf("the members are %v, want the command %d and its child", members, tree.PID())
			}
			tree.Kill()
			requireGone(t, output)
		})
	}
}

func TestTreeEndsWithItsCommand(t *testing.T) {
	tree, output := shell(t, `(setsid env -i /bin/sleep 60 &); echo up`)
	if err := tree.Wait(); err != nil {
		t.Error(err)
	}
	requireGone(t, output)
}

// TestOwner is the process that TestTreeEndsWithAKilledOwner kills.
func TestOwner(t *testing.T) {
	script := os.Getenv("OWNER_SCRIPT")
	if script == "" {
		return
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = os.Stdout
	var o Options
	if os.Getenv("OWNER_TIDY") != "" {
		o = Options{Grace: time.Minute, Cleanup: exec.Command("touch", os.Getenv("OWNER_TIDY"))}
	}
	tree, err := o.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	_ = tree.Wait()
}

// killOwner has another process start a script, and kills that process's group once
// the script has printed a line. It returns the rest of the output.
func killOwner(t *testing.T, script string, variables ...string) *os.File {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	owner := exec.Command(os.Args[0], "-test.run=^TestOwner$")
	owner.Env = slices.Concat(os.Environ(), variables, []string{"OWNER_SCRIPT=" + script})
	owner.Stdout, owner.SysProcAttr = w, &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(owner.Start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	_ = r.SetReadDeadline(time.Now().Add(30 * time.Second))
	_, err = fmt.Fscanln(r, new(string))
	if err := errors.Join(err, syscall.Kill(-owner.Process.Pid, syscall.SIGKILL)); err != nil {
		t.Fatal(err)
	}
	_ = owner.Wait()
	return r
}

func TestTreeEndsWithAKilledOwner(t *testing.T) {
	for name, script := range escapes() {
		t.Run(name, func(t *testing.T) { requireGone(t, killOwner(t, script)) })
	}
}

func TestKilledOwnersCommandMayTidyUp(t *testing.T) {
	cleaned := filepath.Join(t.TempDir(), "cleaned")
	output := killOwner(t, `trap 'echo bye; exit' TERM; echo up; while :; do sleep 0.05; done`, "OWNER_TIDY="+cleaned)
	if rest, _ := io.ReadAll(output); string(rest) != "bye\n" {
		t.Errorf("the command printed %q, want bye", rest)
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(cleaned); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("the cleanup never ran")
		}
	}
}

func TestEndingsPassThrough(t *testing.T) {
	for script, want := range map[string]string{
		"exit 0":                     "<nil>",
		"exit 7":                     "exit status 7",
		"kill -KILL $$":              "signal: killed",
		"kill -TERM 0":               "signal: terminated",
		"ulimit -c 0; kill -SEGV $$": "signal: segmentation fault",
	} {
		tree, _ := shell(t, "echo up; "+script)
		if got := fmt.Sprint(tree.Wait()); got != want {
			t.Errorf("%s ended with %s, want %s", script, got, want)
		}
	}
}

func TestCommandGetsItsOwnInputsAndNoMore(t *testing.T) {
	var out strings.Builder
	cmd := exec.Command("sh", "-c", `cat; printf '%s|%s|%s|' "$1" "$A" "$GOMAXPROCS"; pwd; ls /proc/$$/fd; exit`, "sh", "a\n\xff")
	cmd.Env, cmd.Dir = []string{"A=b c", "PATH=" + os.Getenv("PATH")}, "/"
	cmd.Stdin, cmd.Stdout = strings.NewReader("in|"), &out
	tree, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	files, _ := exec.Command("sh", "-c", "ls /proc/$$/fd; exit").Output() // the test may have inherited some
	want := "in|a\n\xff|b c||/\n" + string(files)
	if err := tree.Wait(); err != nil || out.String() != want {
		t.Errorf("got %q and %v, want %q", out.String(), err, want)
	}
	if _, err := Start(exec.Command("/no/such/program")); err == nil || !strings.Contains(err.Error(), "/no/such/program: no such file") {
		t.Errorf("a missing program gave %v", err)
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
	if got := tail.String(); got != "[cut]\nabcd" {
		t.Errorf("got %q, want abcd without the split character", got)
	}
	if _, _ = io.WriteString(tail, "secret ok"); tail.String() != "[cut]\nok" {
		t.Errorf("got %q, want ok without the split word", tail)
	}
}
