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
	"syscall"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/trial"
)

// Unpack writes a parcel's files below dir. It returns the run's options, whose
// agent is only a policy, and the trials to play. No task that it returns names
// a file outside dir, unless through a variable.
func Unpack(parcel []byte, dir string) (o experiments.Options, trials []trial.Key, err error) {
	if dir, err = file.Real(dir); err != nil {
		return o, nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return o, nil, err
	}
	defer root.Close()
	zipped, err := gzip.NewReader(bytes.NewReader(parcel))
	if err != nil {
		return o, nil, fmt.Errorf("the inputs are no parcel: %w", err)
	}
	// The headers and the list of trials come on top of the files.
	archive := tar.NewReader(io.LimitReader(zipped, 2*maxSize))
	l, err := readLabel(archive)
	if err != nil {
		return o, nil, err
	}
	if err := errors.Join(extract(archive, root), root.MkdirAll("./"+l.PolicyDir, 0o700)); err != nil {
		return o, nil, fmt.Errorf("the inputs could not be unpacked: %w", err)
	}
	o = experiments.Options{
		Mutations: l.Mutations, Wordings: l.Wordings, Trials: l.Repeats, Seed: l.Seed, Screenshots: l.Screenshots, Isolation: l.Isolation,
	}
	o.Agent.Policy = l.Policy
	o.Agent.Policy.Dir = filepath.Join(dir, l.PolicyDir)
	paths := mounts.OfPolicy(o.Agent.Policy)
	for _, t := range l.Tasks {
		if t.Task.Source = t.Source; !mounts.Builtin(t.Source) {
			t.Task.Source = filepath.Join(dir, t.Source)
		}
		o.Tasks = append(o.Tasks, t.Task)
		paths = append(paths, slices.DeleteFunc(mounts.OfTask(t.Task), ofReceiver)...)
	}
	for _, path := range paths {
		if real, err := file.Real(path); err != nil || !file.Within(dir, real) {
			return o, nil, fmt.Errorf("the inputs name %s, which did not come with them", path)
		}
	}
	return o, l.Trials, nil
}

func readLabel(archive *tar.Reader) (l label, err error) {
	if h, err := archive.Next(); err != nil || h.Name != labelFile {
		return l, errors.New("the inputs are no parcel: they do not start with " + labelFile)
	}
	// What another version wrote may not decode, and then that is the cause to name.
	err = json.NewDecoder(archive).Decode(&l)
	if l.Forge != "" && l.Forge != version.String() {
		return l, fmt.Errorf("the run was submitted by forge %s, and this is forge %s; run one version on all machines", l.Forge, version.String())
	}
	if err == nil && l.Version != format {
		err = fmt.Errorf("it has version %d, and this forge reads version %d", l.Version, format)
	}
	if err == nil && !l.Rules.Same(trial.CurrentRules) {
		return l, fmt.Errorf("the run is judged by rules version %d, and this forge judges by version %d; run one version on all machines",
			l.Rules.Version(), trial.CurrentRules)
	}
	if err != nil {
		return l, fmt.Errorf("%s: %w", labelFile, err)
	}
	return l, nil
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
