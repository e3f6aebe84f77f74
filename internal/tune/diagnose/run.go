// Package diagnose replays and diagnoses the trials of a run folder. It joins
// package rca, which reasons, to the lab, which plays.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// Run is a run folder whose evidence has been verified.
type Run struct {
	*runfolder.Folder
	// Rows are its results, in the plan's order.
	Rows []trial.Result

	replays runfolder.Replays
}

// Open verifies a run. If its evidence was altered, the error is a
// [*runfolder.Altered]. The folder of a comparison stands for its candidate.
func Open(ctx context.Context, dir string) (*Run, error) {
	if runfolder.IsAB(dir) {
		dir = runfolder.Arms(dir)[1]
	}
	verified, err := runfolder.Verify(ctx, dir)
	if _, altered := errors.AsType[*runfolder.Altered](err); altered {
		return nil, fmt.Errorf("%s fails verification, so its trials cannot be trusted: %w", dir, err)
	} else if err != nil {
		return nil, err
	}
	folder, err := runfolder.Open(dir)
	if err != nil {
		return nil, err
	}
	folder.FindSources()
	return &Run{Folder: folder, Rows: verified.Rows, replays: folder.Replays()}, nil
}

// find returns the ID of the trial that a name stands for: the ID itself, or the
// path of the trial's folder.
func (r *Run) find(name string) (string, error) {
	var ids []string
	for _, row := range r.Rows {
		ids = append(ids, row.Trial)
	}
	if id := filepath.Base(name); slices.Contains(ids, id) {
		return id, nil
	}
	near := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, name) })
	if len(near) == 0 {
		near = ids
	}
	return "", fmt.Errorf("%s has no trial %.80q; %s", r.Dir, name, yamlfile.Suggest(name, near[:min(len(near), 2000)]))
}
