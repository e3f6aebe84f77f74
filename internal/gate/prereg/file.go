package prereg

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/file"
)

// maxFileMB has room for the digests of 100,000 tasks.
const maxFileMB = 32

// Write stores the plan in a new file. A file that holds this very plan is left
// as it is, and any other is never overwritten.
func (p *Plan) Write(path string) error {
	if old, err := Read(path); err == nil && old.Fingerprint == p.Fingerprint {
		return nil
	}
	folder, folderErr := filepath.Abs(filepath.Dir(path))
	project, projectErr := filepath.Abs(p.Project)
	back, backErr := filepath.Rel(folder, project)
	stored := *p
	stored.Project = filepath.ToSlash(back)
	data, err := json.MarshalIndent(stored, "", "  ")
	if err := errors.Join(folderErr, projectErr, backErr, err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	err = file.Write(path, append(data, '\n'), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and is not this plan; name another file with --out", path)
	}
	return err
}

// Read reads a plan file and checks its fingerprint. The plan can run once it has
// had [Plan.Load].
func Read(path string) (*Plan, error) {
	data, err := file.Read(path, maxFileMB)
	if err != nil {
		return nil, err
	}
	var p Plan
	err = json.Unmarshal(data, &p)
	switch {
	case p.Version > version:
		return nil, fmt.Errorf("%s has version %d, and this forge reads version %d; upgrade forge", path, p.Version, version)
	case err != nil:
		return nil, fmt.Errorf("%s is not a plan that forge plan wrote: %w", path, err)
	case p.Order == "" || len(p.Tasks) == 0:
		return nil, fmt.Errorf("%s is not a plan that forge plan wrote", path)
	}
	if fingerprint, err := p.fingerprint(); err != nil || fingerprint != p.Fingerprint {
		return nil, fmt.Errorf("%s was edited, and no longer matches its fingerprint; freeze a new plan instead", path)
	}
	p.Project = filepath.Join(filepath.Dir(path), filepath.FromSlash(p.Project))
	return &p, nil
}
