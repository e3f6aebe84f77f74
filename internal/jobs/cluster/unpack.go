package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/jobs/blob"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// unpack writes an archive's files below dir. It returns the run's options, whose
// agent is only a policy, and the trials to play. No task that it returns names
// a file outside dir, unless through a variable.
func unpack(archived []byte, dir string) (o experiments.Options, trials []trial.Key, err error) {
	if dir, err = file.Real(dir); err != nil {
		return o, nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return o, nil, err
	}
	defer root.Close()
	zipped, err := gzip.NewReader(bytes.NewReader(archived))
	if err != nil {
		return o, nil, fmt.Errorf("the inputs are no parcel: %w", err)
	}
	// The headers and the list of trials come on top of the files.
	archive := tar.NewReader(io.LimitReader(zipped, 2*maxSize))
	m, err := readManifest(archive)
	if err != nil {
		return o, nil, err
	}
	if err := errors.Join(extract(archive, root), root.MkdirAll("./"+m.PolicyDir, 0o700)); err != nil {
		return o, nil, fmt.Errorf("the inputs could not be unpacked: %w", err)
	}
	o = experiments.Options{
		Mutations: m.Mutations, Wordings: m.Wordings, Trials: m.Repeats, Seed: m.Seed, Screenshots: m.Screenshots,
		Isolation: m.Isolation, RetryErrors: m.RetryErrors,
	}
	o.Agent.Policy = m.Policy
	o.Agent.Policy.Dir = filepath.Join(dir, m.PolicyDir)
	paths := mounts.OfPolicy(o.Agent.Policy)
	for _, t := range m.Tasks {
		t.Task.Source = t.Source
		if !mounts.Builtin(t.Source) {
			t.Task.Source = filepath.Join(dir, t.Source)
		}
		o.Tasks = append(o.Tasks, t.Task)
		paths = append(paths, slices.DeleteFunc(mounts.OfTask(t.Task), fromWorkerVariable)...)
	}
	for _, path := range paths {
		if real, err := file.Real(path); err != nil || !file.Within(dir, real) {
			return o, nil, fmt.Errorf("the inputs name %s, which did not come with them", path)
		}
	}
	return o, m.Trials, nil
}

func readManifest(archive *tar.Reader) (m manifest, err error) {
	if h, err := archive.Next(); err != nil || h.Name != manifestFile {
		return m, errors.New("the inputs are no parcel: they do not start with " + manifestFile)
	}
	// What another version wrote may not decode, and then that is the cause to name.
	err = json.NewDecoder(archive).Decode(&m)
	if m.Forge != "" && m.Forge != version.String() {
		return m, fmt.Errorf("the run was submitted by forge %s, and this is forge %s; run one version on all machines",
			m.Forge, version.String())
	}
	switch {
	case err != nil:
		return m, fmt.Errorf("%s: %w", manifestFile, err)
	case m.Version != archiveVersion:
		return m, fmt.Errorf("%s: it has version %d, and this forge reads version %d", manifestFile, m.Version, archiveVersion)
	case !m.Rules.Same(trial.CurrentRules):
		return m, fmt.Errorf("the run is judged by rules version %d, and this forge judges by version %d; "+
			"run one version on all machines", m.Rules.Version(), trial.CurrentRules)
	}
	return m, nil
}

func extract(archive *tar.Reader, root *os.Root) error {
	for {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = root.MkdirAll(filepath.Dir(h.Name), 0o700)
		}
		if err != nil {
			return err
		}
		switch h.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(h.Name, 0o700)
		case tar.TypeSymlink:
			// A link that a task names has come as the file that it leads to.
			if err = root.Symlink(h.Linkname, h.Name); errors.Is(err, fs.ErrExist) {
				err = nil
			}
		default:
			err = extractFile(archive, root, h)
		}
		if err != nil {
			return err
		}
	}
}

func extractFile(content io.Reader, root *os.Root, h *tar.Header) error {
	// A process that another run's trial forks meanwhile would hold the file open
	// for writing, and it could then not be executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := root.OpenFile(h.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(h.Mode)&0o700|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// A run's inputs reach the workers as one archive, which a machine can unpack
// without any of the submitter's files.
//
// The archive is a gzipped tar file. Its first entry, parcel.json, holds the tasks,
// the policy and the settings. Every other entry has its absolute path on the
// sender's machine, less the first slash, so relative paths lead where they did.

const (
	// archiveVersion is the version of the archive's format.
	archiveVersion = 1
	manifestFile   = "parcel.json"
	// maxSize bounds the files, before compression.
	maxSize = blob.MaxSize
)

// manifest is the content of parcel.json.
type manifest struct {
	Version int `json:"version"`
	// Forge is the sender's version. Built-in apps and mutations are code, so
	// another version would play other trials.
	Forge string `json:"forge"`
	// Rules tell apart two builds that have no version.
	Rules trial.Rules `json:"rules_version"`
	// Run makes the archive this run's own, to be removed when it is over.
	Run string `json:"run"`

	Tasks       []packedTask    `json:"tasks"`
	Policy      agent.Policy    `json:"policy"`
	PolicyDir   string          `json:"policy_dir"`
	Mutations   []string        `json:"mutations"`
	Wordings    mutate.Wordings `json:"wordings"`
	Repeats     int             `json:"repeats"`
	Seed        uint64          `json:"seed"`
	Screenshots string          `json:"screenshots"`
	Isolation   string          `json:"isolation"`
	RetryErrors *int            `json:"retry_errors,omitempty"`

	Trials []trial.Key `json:"trials"`
}

type packedTask struct {
	Source string          `json:"source"`
	Task   benchmarks.Task `json:"task"`
}

// fromWorkerVariable reports whether a path comes from a variable, which has its value,
// and so its file, on the receiving machine.
func fromWorkerVariable(path string) bool { return strings.Contains(path, "${env:") }

// relative spells a path as seen from dir, which is absolute.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) && !fromWorkerVariable(path) {
		return rel
	}
	return path
}
