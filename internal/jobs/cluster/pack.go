package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/trial"
)

// pack returns the archive of inputs for some trials of a run, and how many files it holds.
// Secrets that are named by ${env:NAME} stay references. The folder store, which
// may lie in the project, is left out.
func pack(run string, o experiments.Options, trials []trial.Key, store string) (archived []byte, files int, err error) {
	m := manifest{
		Version: archiveVersion, Forge: version.String(), Rules: trial.CurrentRules,
		Run: run, Trials: trials, Mutations: o.Mutations, Wordings: o.Wordings,
		Repeats: o.Trials, Seed: o.Seed, Screenshots: o.Screenshots, Isolation: o.Isolation, RetryErrors: o.RetryErrors,
	}
	p := packer{seen: map[string]bool{}}
	p.store, _ = os.Stat(store) // a bucket is in no project
	if m.PolicyDir, err = filepath.Abs(o.Agent.Policy.Dir); err != nil {
		return nil, 0, err
	}
	if m.Policy, err = p.addPolicy(o.Agent.Policy, m.PolicyDir); err != nil {
		return nil, 0, fmt.Errorf("the policy's files: %w", err)
	}
	for _, t := range o.Tasks {
		packed, err := p.addTask(t)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", t.Source, err)
		}
		m.Tasks = append(m.Tasks, packed)
	}
	archived, err = p.archive(m)
	return archived, len(p.files), err
}

type packer struct {
	store fs.FileInfo
	// Links come last, so that one never stands in the way of a file.
	folders, files, links []string
	seen                  map[string]bool
	size                  int64
}

func (p *packer) addTask(t benchmarks.Task) (packed packedTask, err error) {
	if mounts.Builtin(t.Source) {
		return packedTask{t.Source, t}, nil
	}
	if t.Source, err = filepath.Abs(t.Source); err != nil {
		return packed, err
	}
	t.Files = slices.Clone(t.Files)
	names := []*string{&t.Site.Dir, &t.Site.Workdir, &t.Site.CA}
	if t.Site.Login != nil {
		t.Site.Login = new(*t.Site.Login)
		names = append(names, &t.Site.Login.State)
	}
	for i := range t.Files {
		names = append(names, &t.Files[i].Path)
	}
	for _, name := range names {
		*name = relative(filepath.Dir(t.Source), *name)
	}
	for _, path := range slices.DeleteFunc(slices.Concat(mounts.OfTask(t), mounts.Workdir(t)), fromWorkerVariable) {
		// A site's server follows no link out of its folder.
		if err := p.add(path, t.Site.Dir == "" || path != t.Path(t.Site.Dir)); err != nil {
			return packed, err
		}
	}
	return packedTask{t.Source, t}, nil
}

// addPolicy takes the listed files, and those that the command names by a
// relative path. Any other absolute path is a program on the receiving machine.
func (p *packer) addPolicy(policy agent.Policy, dir string) (agent.Policy, error) {
	policy.Dir = dir
	policy.Files, policy.Command = slices.Clone(policy.Files), slices.Clone(policy.Command)
	for i, name := range policy.Files {
		policy.Files[i] = relative(dir, name)
	}
	paths := mounts.OfPolicy(policy)
	for i, word := range policy.Command {
		if filepath.IsAbs(word) {
			within := func(listed string) bool { return file.Within(listed, word) }
			if !slices.ContainsFunc(paths, within) && (!within(dir) || mounts.TooWide(dir)) {
				continue
			}
			word = "./" + relative(dir, word)
		}
		path := filepath.Join(dir, word)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() &&
			!slices.ContainsFunc(strings.Split(word, "/"), hidden) {
			paths = append(paths, path)
			policy.Command[i] = word
		}
	}
	for _, path := range paths {
		if err := p.add(path, true); err != nil {
			return policy, err
		}
	}
	return policy, nil
}

// hidden names such as .env and .git are where secrets are kept.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") && !slices.Contains([]string{".", "..", ".well-known"}, name)
}

// add takes a file, or a folder's content. With copyLinked, a relative link to a file
// outside the folder becomes a copy of that file.
func (p *packer) add(root string, copyLinked bool) error {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return p.addFile(root, info)
	case p.seen[root+"/"]:
		return nil
	case mounts.TooWide(root):
		return fmt.Errorf("%s holds your home or the temporary folder, and is not sent to workers; name a folder of its own", root)
	}
	p.seen[root+"/"] = true
	// The slash lets the root itself be a link.
	return filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path = filepath.Clean(path)
		info, err := os.Stat(path)
		switch {
		case path != root && p.leftOut(path, strings.TrimPrefix(path, root), info):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case entry.IsDir():
			p.folders = append(p.folders, path)
		case entry.Type().IsRegular() && err != nil:
			return err
		case entry.Type().IsRegular(), copyLinked && err == nil && info.Mode().IsRegular() && leadsOut(root, path):
			return p.addFile(path, info)
		case entry.Type()&fs.ModeSymlink != 0:
			p.links = append(p.links, path)
		}
		return nil
	})
}

// leftOut reports whether a path is not sent. inside is its part below the folder
// that is being added.
func (p *packer) leftOut(path, inside string, info fs.FileInfo) bool {
	name := filepath.Base(path)
	// Installed packages need their .bin and .pnpm.
	return hidden(name) && !strings.Contains(inside, "/node_modules/") || name == "__pycache__" ||
		info != nil && info.IsDir() && (os.SameFile(info, p.store) || isRun(path))
}

func isRun(dir string) bool {
	_, err := runfolder.Open(dir)
	return err == nil
}

func leadsOut(root, link string) bool {
	target, err := os.Readlink(link)
	return err == nil && !filepath.IsAbs(target) && !file.Within(root, filepath.Join(filepath.Dir(link), target))
}

func (p *packer) addFile(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no regular file", path)
	}
	if p.seen[path] {
		return nil
	}
	p.seen[path] = true
	p.files = append(p.files, path)
	p.size += info.Size()
	if p.size > maxSize {
		return fmt.Errorf("with %s, the files for the workers exceed %d MB; install the large ones on the workers", path, maxSize>>20)
	}
	return nil
}

func (p *packer) archive(m manifest) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	write := func(h tar.Header, content []byte) error {
		h.Name, h.Size = strings.TrimPrefix(h.Name, "/"), int64(len(content))
		if err := archive.WriteHeader(&h); err != nil {
			return err
		}
		_, err := archive.Write(content)
		return err
	}
	encoded, err := json.Marshal(m)
	err = errors.Join(err, write(tar.Header{Name: manifestFile, Mode: 0o600}, encoded))
	for _, path := range p.folders {
		err = errors.Join(err, write(tar.Header{Name: path, Typeflag: tar.TypeDir, Mode: 0o700}, nil))
	}
	for _, path := range p.files {
		info, statErr := os.Stat(path)
		content, readErr := os.ReadFile(path)
		if statErr != nil || readErr != nil {
			return nil, errors.Join(statErr, readErr)
		}
		err = errors.Join(err, write(tar.Header{Name: path, Mode: int64(info.Mode().Perm())}, content))
	}
	for _, path := range p.links {
		target, readErr := os.Readlink(path)
		err = errors.Join(err, readErr, write(tar.Header{Name: path, Typeflag: tar.TypeSymlink, Linkname: target}, nil))
	}
	err = errors.Join(err, archive.Close(), zipped.Close())
	return out.Bytes(), err
}
