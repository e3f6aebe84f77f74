package runfolder

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/remote"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/text/match"
)

// FindSources is [plan.Plan.FindSources] for a run that is opened to be played again.
func (f *Folder) FindSources() {
	f.Plan.FindSources(f.Dir)
	for _, task := range f.Plan.Tasks {
		f.tasks[task.ID] = task
	}
}

// Find returns the folder of the run with this id. It looks in dir, which is where the run was
// last known to be, then beside it, and then in the working folder and all below it.
func Find(id, dir string) (string, error) {
	likely := []string{dir}
	entries, _ := os.ReadDir(filepath.Join(dir, "..")) // what cannot be listed holds no run
	for _, entry := range entries {
		likely = append(likely, filepath.Join(dir, "..", entry.Name()))
	}
	holdsRun := func(folder string) bool {
		p, err := plan.Read(folder)
		return err == nil && p.Run == id
	}
	for _, place := range likely {
		for _, folder := range []string{place, Arms(place)[0], Arms(place)[1]} {
			if holdsRun(folder) {
				return folder, nil
			}
		}
	}
	for folder := range file.Folders(".") {
		if holdsRun(folder) {
			return folder, nil
		}
	}
	problem := "holds no run"
	if _, err := Open(dir); err == nil || IsAB(dir) {
		problem = "holds another run"
	} else if _, altered := errors.AsType[*Altered](err); altered {
		return "", err
	}
	return "", fmt.Errorf("%s %s, and the run %.80q is neither beside it nor below the working folder; "+
		"name the folder that it is in now", dir, problem, id)
}

// Replays words the commands that replay a run's trials. It is safe for concurrent use.
type Replays struct {
	folder *Folder
	// needs holds each task's, by its id.
	needs map[string]func() access
}

// Replays needs the run's sources to have been found.
func (f *Folder) Replays() Replays {
	r := Replays{f, map[string]func() access{}}
	for id, task := range f.tasks {
		r.needs[id] = sync.OnceValue(func() access { return accessOf(task.Task) })
	}
	return r
}

// Arguments returns what follows "forge replay RUN" for a trial with these events. They hold
// the run's id, so that they replay no other run, and all that the trial must be allowed.
func (r Replays) Arguments(id string, events []byte) string {
	name := id
	if strings.HasPrefix(id, "-") {
		name = trialsDir + "/" + id // or it would be read as a flag
	}
	arguments := escape.Shell(name) + " --run " + escape.Shell(r.folder.Plan.Run)
	needs, planned := r.needs[r.folder.planned[id].TaskID()]
	if !planned {
		return arguments
	}
	a := needs()
	names := slices.Concat(a.variables, typedVariables(r.folder.Plan.Policy.Env, events))
	switch {
	case a.trust:
		return arguments + " --trust"
	case a.offMachine && len(names) > 0:
		slices.Sort(names)
		return arguments + " --allow-env " + escape.Shell(strings.Join(slices.Compact(names), ","))
	}
	return arguments
}

// Command is the whole command for a trial, with the run's folder as it was given.
func (r Replays) Command(id string) string {
	events, _ := os.ReadFile(r.folder.path(trialsDir, id, eventsFile)) // the replay says what is missing
	return "forge replay " + escape.Shell(r.folder.Dir) + " " + r.Arguments(id, events)
}

// access is what a task must be allowed.
type access struct {
	trust bool
	// variables need --allow-env if the task has a way off this machine.
	variables  []string
	offMachine bool
}

var variableInTask = regexp.MustCompile(`\$\{(?:env|totp):(\w+)\}`)

func accessOf(task benchmarks.Task) access {
	resolved, named, err := task.Resolve(os.LookupEnv)
	a := access{variables: slices.Collect(maps.Keys(named))}
	if err != nil {
		// The variables are not set here. An address in one may then lead anywhere.
		resolved = task
		text, _ := line(task) // it was read from JSON
		for _, found := range variableInTask.FindAllSubmatch(text, -1) {
			a.variables = append(a.variables, string(found[1]))
		}
	}
	browser := remote.Named("")
	a.offMachine = mounts.OffMachine(resolved) != "" || browser != "" && !match.OnThisMachine(browser)
	a.trust = len(task.Commands()) > 0 || mounts.CheckFiles(resolved, "") != nil
	if !file.Exists(task.Source) && mounts.CheckFilesUnder(resolved, ".") != nil {
		a.trust = true // without its file, it has no folder of its own
	}
	return a
}

// typedVariables returns those of the agent's variables that its actions hold.
func typedVariables(names []string, events []byte) (typed []string) {
	for _, name := range names {
		marker := []byte("${env:" + name + "}")
		for event := range bytes.Lines(events) {
			isStep := bytes.Contains(event, []byte(`"type":"action"`)) || bytes.Contains(event, []byte(`"type":"result"`))
			if isStep && bytes.Contains(event, marker) {
				typed = append(typed, name)
			}
		}
	}
	return typed
}
