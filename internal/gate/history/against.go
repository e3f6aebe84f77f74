package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// Base verifies the run folder or baseline of this name, with its added repeats. With
// seals, it is taken as it was when it had just those parts.
func (l Log) Base(ctx context.Context, name string, seals []string) (runfolder.Base, error) {
	source, err := l.Resolve(name)
	if err != nil {
		return runfolder.Base{}, err
	}
	if info, err := os.Stat(source.Path); err == nil && !info.IsDir() {
		return runfolder.Base{}, fmt.Errorf("%s is a plain result file, which holds no tasks or settings; name a run folder", source.Path)
	}
	base, err := runfolder.VerifyBase(ctx, source.Path, seals)
	if err == nil && source.Seal != "" && source.Seal != base.Parts[0].Seal {
		err = &runfolder.Altered{File: source.Path, Problem: "these are not the results that were named " + name}
	}
	return base, err
}

// ErrBaseNotFound says that a candidate's base is in none of the likely places.
var ErrBaseNotFound = errors.New("its base was not found")

// FindBase looks for the base that the run in dir was played against: where its verdict
// says, beside the run, and wherever the history has seen it.
func (l Log) FindBase(dir string, against *plan.Against) (string, error) {
	var verdict struct{ Base gate.Source }
	if data, err := os.ReadFile(filepath.Join(dir, gate.VerdictFile)); err == nil {
		_ = json.Unmarshal(data, &verdict) // it is only a hint, and is checked with the rest
	}
	places := []string{verdict.Base.Path}
	parent := filepath.Join(dir, "..")
	siblings, _ := os.ReadDir(parent) // what cannot be listed holds no base
	for _, sibling := range siblings {
		places = append(places, filepath.Join(parent, sibling.Name()))
	}
	entries, _ := l.Entries() // damage is for readers to report
	for _, e := range slices.Backward(entries) {
		if e.Run == against.Run {
			places = append(places, file.From(l.Project, filepath.FromSlash(e.Path)))
		}
	}
	for _, place := range places {
		if p, err := plan.Read(place); err == nil && p.Run == against.Run {
			return place, nil
		}
	}
	return "", fmt.Errorf("%s was played against the run %s, and %w; name the base's folder before it", dir, against.Run, ErrBaseNotFound)
}
