// Package bench measures a repair backend on small repositories with known bugs.
package bench

import (
	_ "embed"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// Check is the check of every fixture.
const Check = "sh tests/check.sh"

const prelude = `failed=0
expect() {
	want=$1
	shift
	got=$(sh main.sh "$@" 2>&1)
	[ "$got" = "$want" ] || { echo "main.sh $*: got '$got', want '$want'"; failed=1; }
}
`

//go:embed fixtures.txtar
var archive []byte

// Fixture is a repository with one bug.
type Fixture struct {
	ID, Task string
	Files    snapshot.Files
	// fix is known to the scripted backend alone; it is not among the files.
	fix repair.Step
}

// Fixtures returns the built-in fixtures.
func Fixtures() (all []Fixture) {
	for _, file := range txtar.Parse(archive).Files {
		id, name, _ := strings.Cut(file.Name, "/")
		text := string(file.Data)
		if name == "" {
			head := strings.SplitN(text, "\n", 5)
			all = append(all, Fixture{
				ID: id, Task: head[0], fix: repair.Step{Action: "edit", Path: head[1], Old: head[2], New: head[3]},
				Files: snapshot.Files{"tests/check.sh": {Text: prelude + head[4] + "exit $failed\n"}},
			})
		} else {
			all[len(all)-1].Files[name] = snapshot.File{Text: text}
		}
	}
	return all
}

// Scripted is a backend that knows the fix. It tests the workflow, and no model.
func (f Fixture) Scripted() repair.Backend {
	return repair.Backend{Name: "scripted", Script: func(t strategy.Turn) repair.Step {
		steps := []repair.Step{f.fix, {Action: "check"}, {Action: "conclude", OK: true, Text: "Corrected " + f.fix.Path}}
		if t.Role.ReadOnly() {
			steps = []repair.Step{{Action: "read", Path: f.fix.Path},
				{Action: "conclude", OK: true, Text: "The line to correct is in " + f.fix.Path}}
		}
		return steps[min(t.N, len(steps))-1]
	}}
}
