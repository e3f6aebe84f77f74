package incontainer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// given lists the files and folders on the command line, but for Out.
func (e *Evaluation) given() (paths mounts.Mounts) {
	for _, name := range e.TaskNames {
		if !mounts.Builtin(name) {
			_, path := mounts.Split(name)
			paths = append(paths, path)
		}
	}
	for _, path := range []string{agents.File(e.Agent, e.Policy), e.Wordings, e.Base} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return append(paths, e.Mounts...)
}

// paths lists all that the evaluation reads.
func (e *Evaluation) paths() ([]string, error) {
	paths, err := e.Mounts.OfAgent(e.Policy)
	if err != nil {
		return nil, err
	}
	given := e.given()
	for _, task := range e.Tasks {
		var withheld string
		resolved, _, err := task.Resolve(func(name string) (string, bool) {
			if !slices.Contains(e.Pass, name) {
				withheld = name
				return "", false
			}
			return os.LookupEnv(name)
		})
		if withheld != "" {
			return nil, fmt.Errorf("%s uses ${env:%s}, and a container gets no variable unasked; pass --allow-env %[2]s", task.Source, withheld)
		} else if err != nil {
			return nil, err
		}
		named := append(mounts.OfTask(resolved), mounts.Workdir(resolved)...)
		if err := given.RequireNear(filepath.Dir(task.Source), named); err != nil {
			return nil, fmt.Errorf("%s: %w", task.Source, err)
		}
		paths = append(paths, named...)
	}
	if info, err := os.Lstat(audit.File); err == nil && info.Mode().IsRegular() {
		paths = append(paths, audit.File)
	}
	return slices.Concat(paths, given), nil
}

// mounts puts the inputs at their own paths, read-only, around a working folder
// dir that is otherwise empty. blanks is a folder for what covers private files.
func (e *Evaluation) mounts(dir, blanks string) ([]container.Mount, error) {
	paths, err := e.paths()
	if err != nil {
		return nil, err
	}
	shown, err := sandbox.Inputs(paths)
	noFile, noFolder := filepath.Join(blanks, "file"), filepath.Join(blanks, "folder")
	if err := errors.Join(err, os.WriteFile(noFile, nil, 0o444), os.Mkdir(noFolder, 0o555)); err != nil {
		return nil, err
	}
	var all []container.Mount
	if dir != "/" && dir != "/tmp" && !slices.ContainsFunc(shown, func(in sandbox.Input) bool { return file.Within(in.Path, dir) }) {
		all = append(all, container.Mount{Target: dir})
	}
	for _, in := range shown {
		if mounts.TooWide(in.Real) {
			return nil, fmt.Errorf("%s holds your home or the temporary folder, which a container never gets; name the files in it, or move them to a folder of their own", in.Real)
		}
		if info, err := os.Stat(in.Real); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is neither a file nor a folder, so it is not mounted", in.Path)
		}
		all = append(all, container.Mount{Source: in.Real, Target: in.Path})
		private, err := in.Private(nil)
		if err != nil {
			return nil, err
		}
		for _, real := range private {
			mask := container.Mount{Source: noFile}
			if info, err := os.Stat(real); err == nil && info.IsDir() {
				mask.Source = noFolder
			}
			mask.Target, _ = in.Locate(real)
			all = append(all, mask)
		}
	}
	return all, nil
}

// openOut makes the run folder, and sees to it that no other folder becomes writable.
func openOut(dir string, resume bool) (container.Mount, error) {
	if !resume || !runfolder.Exists(dir) {
		if err := runfolder.RequireEmpty(dir); err != nil {
			return container.Mount{}, err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return container.Mount{}, err
	}
	out, err := sandbox.Inputs([]string{dir})
	if err != nil {
		return container.Mount{}, err
	}
	return container.Mount{Source: out[0].Real, Target: out[0].Path, Writable: true}, nil
}

// closeOut makes the run folder safe to open on the host. forge writes only plain
// files, and a link among them would lead a later command to the host's own.
func closeOut(dir string) error {
	if os.Remove(dir) == nil {
		return nil // the run never started
	}
	var planted []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Chmod(path, info.Mode().Perm()|0o700)
		case !info.Mode().IsRegular() || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0:
			planted = append(planted, path)
			return os.Remove(path)
		}
		return nil
	})
	if err == nil && planted != nil {
		return &runfolder.Altered{File: planted[0], Problem: fmt.Sprintf("the container put a link or special file in the run folder (%d in all, now removed); do not trust this run", len(planted))}
	}
	return err
}
