package viewer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// Find turns arguments into run folders. Each is a run folder or its report, the
// folder of a comparison, or a baseline's name. None means the latest run.
func Find(args []string) ([]string, error) {
	if len(args) == 0 {
		dir, err := latest()
		if err != nil {
			return nil, err
		}
		args = []string{dir}
	}
	var dirs []string
	for _, arg := range args {
		source, err := history.Log{}.Resolve(arg)
		if err != nil {
			return nil, err
		}
		dir := filepath.Clean(source.Path)
		info, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("there is no run at %s: %w", arg, errors.Unwrap(err))
		}
		if !info.IsDir() && filepath.Base(dir) == report.HTMLFile {
			dir = filepath.Dir(dir)
		} else if !info.IsDir() {
			return nil, fmt.Errorf("%s is a file; name a run's folder, or compare plain result files with forge gate", arg)
		}
		switch arms := runfolder.Arms(dir); {
		case runfolder.IsAB(dir):
			dirs = append(dirs, arms[:]...)
		case runfolder.Exists(dir):
			if source.Seal != "" && !sealed(dir, source.Seal) {
				return nil, &runfolder.Altered{File: dir, Problem: "these are not the results that were named " + arg}
			}
			dirs = append(dirs, dir)
		default:
			return nil, fmt.Errorf("%s is not a run folder: it has no plan.json; name the folder that forge evaluate or forge ab wrote", arg)
		}
	}
	return dirs, nil
}

func sealed(dir, seal string) bool {
	folder, err := runfolder.Open(dir)
	if err != nil {
		return false
	}
	found, err := folder.Seal()
	return err == nil && found == seal
}

// latest looks in the default place, which has the runs that are still going,
// and in the history, which has those that went elsewhere.
func latest() (string, error) {
	candidates, _ := filepath.Glob(runfolder.DefaultDir("*")) // the pattern is well formed
	entries, _ := history.Log{}.Entries()                     // a damaged line hides only its own run
	for _, e := range entries {
		if e.Kind == history.Run {
			candidates = append(candidates, filepath.FromSlash(e.Path))
		}
	}
	var found string
	var newest time.Time
	for _, dir := range candidates {
		for _, run := range []string{dir, runfolder.Arms(dir)[0]} {
			if info, err := os.Stat(filepath.Join(run, plan.File)); err == nil && !info.ModTime().Before(newest) {
				found, newest = dir, info.ModTime()
			}
		}
	}
	if found == "" {
		return "", errors.New("this folder has no run yet; make one with forge evaluate, or name one")
	}
	return found, nil
}
