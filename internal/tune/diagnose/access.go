package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/text/escape"
)

// checkAccess refuses, before any is played, trials that would read a file or send
// a variable without permission. What else keeps one from playing is in its diagnosis.
func (r *Run) checkAccess(ids []string, config lab.Config) error {
	if config.Trust {
		return nil
	}
	checked := map[string]bool{}
	for _, row := range r.Rows {
		// Trials of one task differ only in which of its own variables the agent typed.
		if checked[row.Task] && len(r.Plan.Policy.Env) == 0 || !slices.Contains(ids, row.Trial) {
			continue
		}
		checked[row.Task] = true
		s, err := r.load(row.Trial)
		if err != nil {
			return err
		}
		err = s.checkAccess(config)
		if _, denied := errors.AsType[*mounts.Denied](err); denied {
			return fmt.Errorf("%w (--rules-only plays nothing, and needs no such flag)", err)
		}
	}
	return nil
}

// checkAccess allows nothing on a run's own word, since anyone can write a run folder.
func (s *storedTrial) checkAccess(config lab.Config) error {
	resolved, _, err := config.Resolve(s.task, s.typed...)
	if err != nil || config.Trust || !s.noFile {
		return err
	}
	if mounts.CheckFilesUnder(resolved, cmp.Or(config.Root, ".")) == nil {
		return nil
	}
	return mounts.DenyWithoutFile(s.task)
}

// accessFlags is what a replay of the trial must be allowed, other than a command.
func (s *storedTrial) accessFlags() string {
	resolved, named, err := s.task.Resolve(os.LookupEnv)
	if err != nil || len(s.task.Commands()) > 0 {
		return ""
	}
	names := slices.AppendSeq(slices.Clone(s.typed), maps.Keys(named))
	slices.Sort(names)
	switch {
	case s.checkAccess(lab.Config{AllowEnv: names}) != nil:
		return " --trust"
	case len(names) > 0 && mounts.OffMachine(resolved) != "":
		return " --allow-env " + escape.Shell(strings.Join(slices.Compact(names), ","))
	}
	return ""
}
