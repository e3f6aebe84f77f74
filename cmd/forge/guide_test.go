//go:build all

package main

import (
	"bufio"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

const guideAddress = "http://127.0.0.1:3000"

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	// A block whose first line is a comment with a path is a file that the reader writes.
	namedFile = regexp.MustCompile(`^# (\S+/\S+)\n`)
	repeats   = regexp.MustCompile(`--trials \d+`)
)

// guideResults is what each command of the guide must print, by words that only it has.
var guideResults = []struct {
	words, want string
	status      int
}{
	{"forge doctor", "(?i)ready|browser", 0},
	{"forge init", "created", 0},
	{"forge audit", "1 task|buy-milk", 0},
	{"forge evaluate --against", "INCONCLUSIVE", 3},
	{"forge evaluate --add-to", "base", 0},
	{"--out first", "(?i)learn", 0},
	{"--out base", `of \d+ trials passed`, 0},
	{"forge evaluate tasks/", "3 of 3 trials passed", 0},
	{"forge record --from", "solved/buy-milk.yaml", 0},
	{"forge rca", "confirmed", 0},
	{"rm -r", "", 0},
	{"cp ", "", 0},
}

// TestAllGuide follows the guide as a reader would, on the app that it describes: it
// writes the files that the pages show, and runs their commands in order. To save
// time, each --trials is lowered to 1, and one mutation stands for the core eight.
func TestAllGuide(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../../docs/guide/*.md")
	if err != nil || len(pages) == 0 || len(pages) > 6 {
		t.Fatalf("the guide has %d pages: %v", len(pages), err)
	}
	app := httptest.NewServer(notesApp())
	defer app.Close()
	dir := t.TempDir()
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), guideAddress, app.URL), -1) {
			language, code := block[1], block[2]
			if name := namedFile.FindStringSubmatch(code); name != nil {
				if err := os.WriteFile(filepath.Join(dir, name[1]), []byte(code), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if language == "sh" {
				for command := range strings.Lines(code) {
					followGuide(t, dir, strings.TrimSpace(command))
				}
			}
		}
	}
}

func followGuide(t *testing.T, dir, command string) {
	t.Helper()
	words, err := shell.Fields(command, nil)
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	switch {
	case command == "forge demo": // It has a test of its own.
	case strings.HasPrefix(command, "forge record http"):
		p := startRecording(t, dir, words[2:]...)
		p.write("[name=title]", "Buy milk")
		p.click("main > form button")
		if said := p.finish(""); !strings.Contains(said, "PASSED") {
			t.Fatalf("%s:\n%s", command, said)
		}
	case strings.HasPrefix(command, "forge view"):
		viewReport(t, dir, words[1:])
	default:
		runGuideCommand(t, dir, command)
	}
}

func runGuideCommand(t *testing.T, dir, command string) {
	t.Helper()
	python, err := filepath.Abs("../../.tools/examples-venv/bin")
	if err != nil {
		t.Fatal(err)
	}
	shorter := strings.ReplaceAll(repeats.ReplaceAllString(command, "--trials 1"), "--mutations core", "--mutations change-label")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", shorter)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+python+":"+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	t.Logf("$ %s\n%s", command, output)
	for _, result := range guideResults {
		if !strings.Contains(command, result.words) {
			continue
		}
		if cmd.ProcessState.ExitCode() != result.status || !regexp.MustCompile(result.want).Match(output) {
			t.Fatalf("%s: %v; want status %d and %q", command, err, result.status, result.want)
		}
		return
	}
	t.Fatalf("guideResults does not say what %q must print", command)
}

func viewReport(t *testing.T, dir string, args []string) {
	t.Helper()
	viewer := exec.CommandContext(t.Context(), "forge", append(args, "--no-open")...)
	viewer.Dir = dir
	output, err := viewer.StdoutPipe()
	if err == nil {
		err = viewer.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = viewer.Process.Signal(os.Interrupt) // how it ends is not tested here
		_ = viewer.Wait()
	}()
	line, _ := bufio.NewReader(output).ReadString('\n')
	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
	if err != nil {
		t.Fatalf("forge view said %q: %v", line, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the report's page answers %s", response.Status)
	}
}

func notesApp() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><html lang="en"><title>Notes</title><main><h1>Notes</h1>
			<form method="post" action="/notes"><label>Title <input name="title"></label> <button>Add note</button></form>
			<ul><li>Water the plants <form method="post" action="/notes/1/delete"><button>Delete</button></form>
			<li>Renew the passport <form method="post" action="/notes/2/delete"><button>Delete</button></form></ul></main>`)
	})
	mux.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>Notes</title><p>Added %s.</p>`, html.EscapeString(r.FormValue("title")))
	})
	return mux
}
