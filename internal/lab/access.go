package lab

import (
	"maps"
	"os"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/remote"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

// Resolve fills in a task's variables, and returns their values by name. It
// refuses, with an [*mounts.Denied], a task that reads a file or sends a variable
// that it was not given. typed are further variables that will reach its pages.
func (c Config) Resolve(task benchmarks.Task, typed ...string) (benchmarks.Task, map[string]string, error) {
	resolved, named, err := task.Resolve(os.LookupEnv)
	if err != nil || c.Trust {
		return resolved, named, err
	}
	wayOut := mounts.OffMachine(resolved)
	if browser := remote.Named(c.Browser); wayOut == "" && browser != "" && !match.OnThisMachine(browser) {
		wayOut = remote.Describe(browser)
	}
	used := slices.AppendSeq(slices.Clone(typed), maps.Keys(named))
	if err := mounts.CheckVariables(task, wayOut, used, c.AllowEnv); err != nil {
		return benchmarks.Task{}, nil, err
	}
	if err := mounts.CheckFiles(resolved, c.Root); err != nil {
		return benchmarks.Task{}, nil, withoutValues(err, named)
	}
	return resolved, named, nil
}

// withoutValues returns an error that names variables in place of their values.
func withoutValues(err error, named map[string]string) error {
	var secrets redact.Set
	secrets.Named(named)
	return redactedError{secrets.Text(err.Error()), err}
}

// redactedError keeps the kind of an error whose words were changed.
type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }
