package experiments

import (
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
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// maxUnlisted bounds an unlisted file in the policy's folder that is still copied.
// Such files are copied because Python and Node look for a script's neighbours
// where a link leads, and so would find the originals.
const maxUnlisted = 1 << 20

// copyPolicy gives one trial a policy that shares nothing writable with the given one,
// so that what the agent writes is gone before the next. If the policy has a command
// or lists files, its Dir, Files and Command lead to copies, which last until remove.
func copyPolicy(policy agent.Policy) (own agent.Policy, remove func(), err error) {
	encoded, err := json.Marshal(policy)
	if err == nil {
		err = json.Unmarshal(encoded, &own)
	}
	own.Dir = policy.Dir
	if err != nil || len(policy.Files) == 0 && (len(policy.Command) == 0 || policy.Dir == "") {
		return own, func() {}, err
	}
	root, err := scratch.New()
	if err != nil {
		return own, nil, err
	}
	remove = func() { _ = root.Remove() } // what is left goes with a later sweep
	if err := relocate(&own, root.Path); err != nil {
		remove()
		return own, nil, fmt.Errorf("the policy's files could not be copied: %w", err)
	}
	return own, remove, nil
}

func relocate(policy *agent.Policy, root string) error {
	named, err := filepath.Abs(policy.Dir)
	if err != nil {
		return err
	}
	home, err := filepath.EvalSymlinks(named)
	if err != nil {
		return err
	}
	l := linkTree{root: root, home: home, listed: map[string]bool{}, needed: map[string][]string{}}
	l.need(home)
	for i, name := range policy.Files {
		path := filepath.Join(home, name)
		if filepath.IsAbs(name) {
			path = l.canonical(name, named)
			policy.Files[i] = filepath.Join(root, path)
		}
		l.listed[path] = true
		l.need(path)
	}
	for i, argument := range policy.Command {
		flag, path := splitFlag(argument)
		if filepath.IsAbs(path) && l.covers(l.canonical(path, named)) {
			policy.Command[i] = flag + filepath.Join(root, l.canonical(path, named))
		}
	}
	policy.Dir = filepath.Join(root, home)
	return l.folder(string(filepath.Separator), false)
}

// splitFlag parts "--flag=" from its value. Any other argument is all value.
func splitFlag(argument string) (flag, value string) {
	if at := strings.IndexByte(argument, '='); at > 0 && argument[0] == '-' {
		return argument[:at+1], argument[at+1:]
	}
	return "", argument
}

// linkTree is the file system as one trial sees it, under root. Its paths are
// those of the originals, and home is the policy's folder.
//
// A command also needs what lies around its files: node_modules in a parent folder,
// a virtual environment, a sibling package. So all that is not copied is a link: to
// the [armCopy] within the project, and to the original outside it.
type linkTree struct {
	root, home string
	listed     map[string]bool
	// needed lists, by folder, the entries on the way to home and the listed files.
	needed map[string][]string
}

// canonical spells a path under the policy's folder as home does.
func (l linkTree) canonical(path, named string) string {
	if inside, ok := file.Below(named, path); ok {
		return filepath.Join(l.home, inside)
	}
	return filepath.Clean(path)
}

func (l linkTree) need(path string) {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		l.needed[parent] = append(l.needed[parent], filepath.Base(path))
	}
}

// covers reports whether a path is listed, or inside a folder that is.
func (l linkTree) covers(path string) bool {
	return l.listed[path] || filepath.Dir(path) != path && l.covers(filepath.Dir(path))
}

func (l linkTree) folder(dir string, copying bool) error {
	if err := os.MkdirAll(filepath.Join(l.root, dir), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	// A folder on the way may be open to pass through, and closed to reading.
	if err != nil && (copying || !errors.Is(err, fs.ErrPermission)) {
		return err
	}
	names := slices.Clone(l.needed[dir])
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := l.entry(filepath.Join(dir, name), copying); err != nil {
			return err
		}
	}
	return nil
}

func (l linkTree) entry(path string, copying bool) error {
	target := filepath.Join(l.root, path)
	inHome := filepath.Dir(path) == l.home
	onTheWay := l.needed[path] != nil || path == l.home
	if !copying && !inHome && !onTheWay && !l.listed[path] {
		return os.Symlink(path, target)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && l.listed[path]:
		return err
	case err != nil:
	case info.Name() == "__pycache__":
		return nil
	case info.IsDir() && (l.listed[path] || copying && !staysShared(path)):
		return l.folder(path, true)
	case onTheWay:
		return l.folder(path, false)
	case info.Mode().IsRegular() && (l.listed[path] || copying):
		return copyFile(path, target, info.Mode())
	case info.Mode().IsRegular() && info.Size() <= maxUnlisted:
		// An unlisted file may be another user's, or gone by now.
		err := copyFile(path, target, info.Mode())
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Symlink(path, target)
}

// staysShared reports whether a folder inside a listed one stays a link: installed
// packages, a hidden folder, or a link, which could lead in a circle.
func staysShared(dir string) bool {
	_, notLink := os.Readlink(dir)
	return mounts.Installed(dir) || strings.HasPrefix(filepath.Base(dir), ".") || notLink == nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if mode&0o111 != 0 {
		// A process that another trial forks meanwhile would hold the copy open for
		// writing, and it could then not be executed.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
