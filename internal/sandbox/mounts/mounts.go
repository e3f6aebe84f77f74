// Package mounts lists the files that tasks, policies and commands name, for whatever
// must mount them, digest them or keep them within bounds.
package mounts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
)

// Builtin reports whether a task's name or source is that of an embedded task.
func Builtin(name string) bool { return name == "builtin" || strings.HasPrefix(name, "builtin:") }

// Split parts the name of a task that is not built in into the prefix that says
// how to read it, if it has one, and its path.
func Split(name string) (prefix, path string) {
	path = strings.TrimPrefix(name, "miniwob:")
	return name[:len(name)-len(path)], path
}

// OfTask lists what a resolved task has forge read.
func OfTask(t benchmarks.Task) []string {
	names := []string{t.Site.Dir, t.Site.CA, t.Site.StateFile()}
	if t.Site.MiniWoB != "" {
		names = append(names, t.Site.MiniWoB, filepath.Join(t.Site.MiniWoB, "..", ".."))
	}
	for _, upload := range t.Files {
		names = append(names, upload.Path)
	}
	paths := slices.DeleteFunc(names, func(name string) bool { return name == "" })
	for i, name := range paths {
		paths[i] = t.Path(name)
	}
	return paths
}

// Workdir lists the folder of a task's commands, if it has any.
func Workdir(t benchmarks.Task) []string {
	if len(t.Commands()) == 0 {
		return nil
	}
	return []string{t.Path(t.Site.Workdir)}
}

// OfPolicy lists a policy's files.
func OfPolicy(p agent.Policy) []string {
	var paths []string
	for _, name := range p.Files {
		paths = append(paths, file.From(p.Dir, name))
	}
	return paths
}

// Mounts are the paths that the user has named for a sandbox. They vouch for all
// that is below them.
type Mounts []string

// OfAgent lists what a policy's command needs: the policy's files, and the first
// word of the command that is a file of the user's, as in "python agent.py".
func (m Mounts) OfAgent(p agent.Policy) ([]string, error) {
	paths := OfPolicy(p)
	if err := m.RequireNear(p.Dir, paths); err != nil {
		return nil, fmt.Errorf("the policy's files: %w", err)
	}
	command, err := find(p.Dir, p.Command)
	if err != nil {
		return nil, err
	}
	for i, word := range p.Command {
		path, err := filepath.Abs(from(p.Dir, word))
		_, found := command.found[path]
		if err != nil || !found && !command.written[path] || strings.HasPrefix(filepath.Base(path), ".") {
			continue
		}
		// A policy without a folder was typed by the user.
		if p.Dir == "" || m.RequireNear(p.Dir, []string{path}) == nil {
			paths = append(paths, path)
		}
		if i > 0 {
			break
		}
	}
	return paths, nil
}

// RequireNear refuses a path that a file in dir must not get mounted just by
// naming it: one that lies neither below dir nor below the working folder. A
// folder that holds the user's home, or is the temporary one, vouches for nothing.
func (m Mounts) RequireNear(dir string, paths []string) error {
	var bases []string
	for _, base := range []string{cmp.Or(dir, "."), "."} {
		if real, err := file.Real(base); err == nil && !TooWide(real) {
			bases = append(bases, real)
		}
	}
	for _, mount := range m {
		real, err := file.Real(mount)
		if err != nil {
			return fmt.Errorf("--mount: %w", err)
		}
		bases = append(bases, real)
	}
	for _, path := range paths {
		real, err := file.Real(path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(bases, func(base string) bool { return file.Within(base, real) }) {
			return fmt.Errorf("%s is outside the project, so it is not mounted unasked; move it into the project's folder, or name it with --mount", real)
		}
	}
	return nil
}

// TooWide reports whether a real path holds the user's home or the temporary folder.
func TooWide(real string) bool {
	home, _ := os.UserHomeDir() // without a home there is none to protect
	return real == "/" || slices.ContainsFunc([]string{home, os.TempDir()}, func(private string) bool {
		private, err := filepath.EvalSymlinks(private)
		return err == nil && file.Within(real, private)
	})
}
