package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
)

// TaskNames finds the files of the plan's tasks on this machine, for [benchmarks.Load].
// The plan may come from another checkout, so a file is first looked for below the
// working folder, by as much of its old path as is there, and then around dir, which is
// the run's folder. A task is never taken from the plan itself, whose copy is redacted and
// lacks the files that it names.
func (p *Plan) TaskNames(dir string) ([]string, error) {
	names := make([]string, len(p.Tasks))
	project := sync.OnceValue(func() string { return p.findProject(dir) })
	for i, task := range p.Tasks {
		names[i] = task.find()
		if names[i] == "" && isRelative(task.Source) && file.Exists(project(), task.Source) {
			names[i] = filepath.Join(project(), task.Source)
		}
		if names[i] == "" {
			return nil, fmt.Errorf("the task %q was at %s, and is not there or below the working folder; name the tasks",
				task.ID, cmp.Or(task.Source, "no file"))
		}
	}
	return names, nil
}

// find prefers a file with the very task to one that has changed, which is then
// reported as such. A changed task here hides an unchanged one in another checkout.
func (t Task) find() string {
	if t.Source == "" || strings.HasPrefix(t.Source, "builtin:") {
		return t.Source
	}
	if isRelative(t.Source) && file.Exists(t.Source) {
		return t.Source
	}
	if here, err := os.Getwd(); err == nil && file.Exists(t.Source) {
		if relative, inside := file.Below(here, t.Source); inside {
			return relative
		}
	}
	var changed string
	parts := strings.Split(filepath.ToSlash(t.Source), "/")
	for i := range parts {
		name := filepath.Join(parts[i:]...)
		if !filepath.IsLocal(name) || !file.Exists(name) {
			continue
		}
		switch loaded, err := benchmarks.Load(name); {
		case err == nil && loaded[0].Digest() == t.Digest:
			return name
		case err != nil || loaded[0].ID == t.ID:
			changed = cmp.Or(changed, name)
		}
	}
	if changed == "" && file.Exists(t.Source) {
		return t.Source
	}
	return changed
}
