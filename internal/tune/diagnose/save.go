package diagnose

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
)

// Save writes a diagnosed trial's task into a folder as a regression task, with
// its data and its smallest failing stack of mutations fixed. It returns the
// file's path, and overwrites nothing.
func (r *Run) Save(d rca.Diagnosis, dir string) (string, error) {
	s, err := r.loadNamed(d.Trial)
	if err != nil {
		return "", err
	}
	if s.unplayable != nil {
		return "", s.unplayable
	}
	task := s.task
	if m := d.Minimal; m != nil && m.Mutation != d.Mutation {
		if task, err = s.taskOf(s.under(m.Mutation)); err != nil {
			return "", err
		}
	}
	name := strings.NewReplacer(".", "-", "~", "-", "+", "-").Replace(s.stored.Result.Trial)
	task.ID = "regression-" + name
	if task, err = task.Rebase(dir); err != nil {
		return "", err
	}
	text, err := task.YAML()
	if err != nil {
		return "", err
	}
	heading := fmt.Sprintf("# %s in trial %s of run %s.\n# %s\n",
		d.Cause, escape.Line(d.Trial), escape.Line(r.Plan.Run), escape.Line(d.Summary))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, task.ID+".yaml")
	err = file.Write(path, append([]byte(heading), text...), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already; remove it, or name another folder with --out", path)
	}
	return path, err
}
