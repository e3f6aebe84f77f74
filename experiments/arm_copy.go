package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// armCopy is one arm's own copy of the project around a policy. It is made once,
// so installed packages cost no trial anything, and each trial's copy links to it
// in place of the originals. So what one arm writes, the other never reads.
type armCopy struct {
	// policy leads to the copy.
	policy agent.Policy
	root   *scratch.Dir
	// small lists the unlisted folders beside the policy that each trial copies too.
	small []string
	// scripts are those that the command names by an absolute path, from its folder.
	scripts []string
	// watched holds the files that must not change, as they were at the start.
	watched map[string]fs.FileInfo
}

// newArmCopy copies the project of a policy. others are the folders of the
// policies that it is compared with. The caller must call remove.
func newArmCopy(ctx context.Context, policy agent.Policy, others ...string) (*armCopy, error) {
	c := &armCopy{policy: policy, watched: map[string]fs.FileInfo{}}
	if len(policy.Command) == 0 {
		return c, nil
	}
	c.policy.Dir = cmp.Or(policy.Dir, ".")
	home, err := file.Real(c.policy.Dir)
	if err != nil {
		return nil, err
	}
	c.small = smallFolders(home)
	project, err := findProject(ctx, home, others)
	if err != nil || project == nil {
		return c, err
	}
	if c.root, err = scratch.New(); err != nil {
		return nil, err
	}
	if err := c.copy(ctx, project, home); err != nil {
		c.remove()
		return nil, fmt.Errorf("%s could not be copied for an arm of its own: %w", project.dir, err)
	}
	return c, nil
}

// remove deletes the copy, if there is one.
func (c *armCopy) remove() {
	if c != nil && c.root != nil {
		_ = c.root.Remove() // what is left goes with a later sweep
	}
}

// forTrial is [copyPolicy] for one trial of the arm.
func (c *armCopy) forTrial() (own agent.Policy, remove func(), err error) {
	policy := c.policy
	policy.Files = slices.Clone(policy.Files)
	for _, name := range slices.Concat(c.small, c.scripts) {
		if _, err := os.Stat(filepath.Join(policy.Dir, name)); err == nil {
			policy.Files = append(policy.Files, name)
		}
	}
	own, remove, err = copyPolicy(policy)
	own.Files = own.Files[:min(len(own.Files), len(c.policy.Files))]
	return own, remove, err
}

// check reports a change to a file that is too large to copy, which the arms share,
// or to the arm's copy of a file that the policy lists.
func (c *armCopy) check() error {
	for path, was := range c.watched {
		if now, err := os.Stat(path); err != nil || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return fmt.Errorf("%s has changed since the comparison began", strings.TrimPrefix(path, c.root.Path))
		}
	}
	return nil
}

func (c *armCopy) copy(ctx context.Context, p *project, home string) error {
	root := c.root.Path
	// All that is around the project is linked to, and its own link makes way for the copy.
	around := linkTree{root: root, needed: map[string][]string{}}
	around.need(p.dir)
	if err := cmp.Or(around.folder("/", false), os.Remove(filepath.Join(root, p.dir))); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	var err error
	for _, e := range p.entries {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		switch target := filepath.Join(root, e.path); {
		case e.linked:
			err = os.Symlink(e.path, target)
		case e.info.IsDir():
			err = os.Mkdir(target, 0o700)
		default:
			group.Go(func() error { return p.copyEntry(e, root) })
		}
		if e.linked && e.info.Mode().IsRegular() {
			c.watched[e.path] = e.info
		}
	}
	if err := cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	return c.relocate(p.dir, home)
}

func (p *project) copyEntry(e entry, root string) error {
	target := filepath.Join(root, e.path)
	if !e.info.Mode().IsRegular() {
		to, err := os.Readlink(e.path)
		if err != nil {
			return err
		}
		real, err := filepath.EvalSymlinks(e.path)
		if err == nil && filepath.IsAbs(to) && file.Within(p.dir, real) {
			to = filepath.Join(root, real)
		}
		return os.Symlink(to, target)
	}
	err := copyFile(e.path, target, e.info.Mode())
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return os.Symlink(e.path, target) // it is another user's, or gone by now
	} else if err != nil {
		return err
	}
	// Python compiles a module again if its time differs.
	return os.Chtimes(target, e.info.ModTime(), e.info.ModTime())
}

// relocate points the policy at the copy: its folder, its listed files, and the
// code that its command names by an absolute path.
func (c *armCopy) relocate(project, home string) error {
	policy := &c.policy
	policy.Files, policy.Command = slices.Clone(policy.Files), slices.Clone(policy.Command)
	moved := func(path string) string {
		// The last part stays, since a virtual environment's python is a link.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && file.Within(project, dir) {
			return filepath.Join(c.root.Path, dir, filepath.Base(path))
		}
		return path
	}
	files, err := mounts.CommandFiles(policy.Dir, policy.Command)
	if err != nil {
		return err
	}
	var own []string
	for _, named := range files {
		if named.Code {
			own = append(own, named.Path)
		}
	}
	named, err := filepath.Abs(policy.Dir)
	if err != nil {
		return err
	}
	policy.Dir = filepath.Join(c.root.Path, home)
	for i, name := range policy.Files {
		path := filepath.Clean(file.From(named, name))
		if filepath.IsAbs(name) {
			policy.Files[i] = moved(path)
		}
		own = append(own, path)
		c.watch(moved(path))
	}
	for i, argument := range policy.Command {
		flag, path := splitFlag(argument)
		isOwn := slices.ContainsFunc(own, func(listed string) bool { return file.Within(listed, path) })
		if filepath.IsAbs(path) && (isOwn || i == 0) {
			path = moved(filepath.Clean(path))
			policy.Command[i] = flag + path
			if filepath.Dir(path) == policy.Dir {
				c.scripts = append(c.scripts, filepath.Base(path))
			}
		}
	}
	return nil
}

// watch adds the files of a listed path, less the folders that running changes.
func (c *armCopy) watch(listed string) {
	// What cannot be read here is reported when a trial copies it.
	_ = filepath.WalkDir(listed, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != listed && (staysShared(path) || entry.Name() == "__pycache__") {
			return filepath.SkipDir
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			c.watched[path] = info
		}
		return nil
	})
}
