package benchmarks_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
)

// Servers, workers, containers and replays all ask for trust by this list.
func TestCommandsListsAResetAndAChecksAlternatives(t *testing.T) {
	task, err := benchmarks.Parse("t.yaml", []byte(`
goal: Save the note.
site: {url: "http://127.0.0.1:3000", reset: {command: [./reset]}}
success: [any: [answer: {equals: a}, command: [./check]]]`))
	if err != nil {
		t.Fatal(err)
	}
	if got := task.Commands(); len(got) != 2 || got[0].Args[0] != "./reset" || got[1].Args[0] != "./check" {
		t.Errorf("the commands are %v", got)
	}
}

func TestMistakesInCommandsCopiesAndCodesAreNamed(t *testing.T) {
	for keys, want := range map[string]string{
		`reset: {command: [""]}`:                           "first item is empty",
		`reset: {command: [a], path: /reset}`:              "a command or a request",
		`login: {request: {path: /in, command: [a]}}`:      "only a reset runs a command",
		`copies: ["http://127.0.0.1:3000/"]`:               "listed twice",
		`copies: ["http://127.0.0.1:3001/shop"]`:           "the same path as url",
		`copies: ["http://127.0.0.1:3001"], parallel: yes`: "remove one of the two",
		`login: {cookies: {code: "${totp:SECRET}"}}`:       "can only be typed in site.login.steps",
	} {
		text := `{goal: Save it., success: [asked: false], site: {url: "http://127.0.0.1:3000", ` + keys + `}}`
		if _, err := benchmarks.Parse("t.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", keys, err, want)
		}
	}
}
