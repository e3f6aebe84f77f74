package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/executor"
)

// person works the browser of "forge record" with real input events, over a
// connection that forge knows nothing of.
type person struct {
	t        *testing.T
	page     *rod.Page
	forge    *exec.Cmd
	terminal io.Writer
	progress *bufio.Scanner
	output   bytes.Buffer
}

// startRecording runs forge record in dir, and returns once it is watching.
func startRecording(t *testing.T, dir string, args ...string) *person {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	browser, err := executor.Find("")
	check(err)
	wrapper := filepath.Join(t.TempDir(), "browser")
	script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >\"$0.args\"\nexec '%s' --headless --remote-debugging-port=0 \"$@\"\n", browser)
	check(os.WriteFile(wrapper, []byte(script), 0o700))

	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	p := &person{t: t, forge: exec.CommandContext(ctx, "forge", append([]string{"record", "--browser", wrapper}, args...)...)}
	p.forge.Dir, p.forge.Stdout = dir, &p.output
	p.terminal, err = p.forge.StdinPipe()
	check(err)
	progress, err := p.forge.StderrPipe()
	check(err)
	p.progress = bufio.NewScanner(progress)
	check(p.forge.Start())
	p.await("Recording.")

	flags, err := os.ReadFile(wrapper + ".args")
	check(err)
	profile := regexp.MustCompile(`--user-data-dir=(\S+)`).FindSubmatch(flags)[1]
	socket, err := os.ReadFile(filepath.Join(string(profile), "DevToolsActivePort"))
	check(err)
	client := rod.New().Context(ctx).NoDefaultDevice().ControlURL("ws://127.0.0.1:" + strings.Join(strings.Fields(string(socket)), ""))
	p.page = client.WithPanic(func(cause any) { t.Fatal(cause) }).MustConnect().MustPages().MustFindByURL("^http")
	return p
}

// await reads forge's progress up to a line that starts with text.
func (p *person) await(text string) {
	p.t.Helper()
	var said []string
	for p.progress.Scan() {
		if said = append(said, p.progress.Text()); strings.HasPrefix(strings.TrimSpace(p.progress.Text()), text) {
			return
		}
	}
	p.t.Fatalf("forge never said %q, only %q", text, said)
}

func (p *person) point(selector string) {
	p.t.Helper()
	p.page.MustElement(selector).MustHover()
}

func (p *person) click(selector string) {
	p.t.Helper()
	p.point(selector)
	p.page.Mouse.MustClick("left")
	p.await("click")
}

// write clicks into a field, and strikes a key for each character.
func (p *person) write(selector, text string) {
	p.t.Helper()
	p.click(selector)
	p.page.Keyboard.MustType(keysOf(text)...)
	p.await("type")
}

// back uses the browser's own button, which the page knows nothing of.
func (p *person) back() { p.traverse(-1, "back") }

func (p *person) traverse(by int, step string) {
	p.t.Helper()
	// Going back sooner than a person could counts as the page's own doing.
	time.Sleep(400 * time.Millisecond)
	history, err := proto.PageGetNavigationHistory{}.Call(p.page)
	if err == nil {
		err = proto.PageNavigateToHistoryEntry{EntryID: history.Entries[history.CurrentIndex+by].ID}.Call(p.page)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.await(step)
}

func keysOf(text string) (keys []input.Key) {
	for _, r := range text {
		keys = append(keys, input.Key(r))
	}
	return keys
}

// finish types a line at forge's terminal, and returns all that it then printed.
func (p *person) finish(line string) string {
	p.t.Helper()
	fmt.Fprintln(p.terminal, line)
	return p.wait()
}

func (p *person) wait() string {
	p.t.Helper()
	var rest strings.Builder
	for p.progress.Scan() {
		fmt.Fprintln(&rest, p.progress.Text())
	}
	if err := p.forge.Wait(); err != nil {
		p.t.Errorf("forge record: %v\n%s%s", err, &rest, &p.output)
	}
	return rest.String() + p.output.String()
}
