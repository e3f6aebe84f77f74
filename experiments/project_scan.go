package experiments

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// size is an amount to copy.
type size struct{ entries, bytes int64 }

func (s size) plus(other size) size { return size{s.entries + other.entries, s.bytes + other.bytes} }

func (s size) over(limit size) bool { return s.entries > limit.entries || s.bytes > limit.bytes }

var (
	// maxProject bounds what is copied for an arm, and maxPerTrial the unlisted
	// folders that are copied again for each trial.
	maxProject  = size{entries: 300_000, bytes: 2 << 30}
	maxPerTrial = size{entries: 200, bytes: 4 << 20}

	errTooLarge = errors.New("too large to copy")
)

// maxFile bounds a file that is copied for an arm. A larger one, such as a model's
// weights, is shared and watched.
const maxFile = 32 << 20

// project is a folder's content, with each folder before what it holds.
type project struct {
	dir     string
	entries []entry
	size    size
}

type entry struct {
	path string
	info fs.FileInfo
	// linked says that the copy only links to it.
	linked bool
}

// findProject scans the outermost folder around home that can be copied, of the
// repository, the working folder and the one that holds the other policies too. It
// returns nil if home itself is no project's folder.
func findProject(ctx context.Context, home string, others []string) (*project, error) {
	working, _ := file.Real(".") // without one, the other folders remain
	dirs := []string{home}
	for dir := filepath.Dir(home); !tooWide(dir); dir = filepath.Dir(dir) {
		inner := dirs[len(dirs)-1]
		addsPolicy := slices.ContainsFunc(others, func(other string) bool {
			real, err := file.Real(other)
			return err == nil && file.Within(dir, real) && !file.Within(inner, real)
		})
		if file.Exists(dir, ".git") || dir == working || addsPolicy {
			dirs = append(dirs, dir)
		}
	}
	if tooWide(home) {
		return nil, nil
	}
	for _, dir := range slices.Backward(dirs) {
		if p, err := scanProject(ctx, dir, maxProject); !errors.Is(err, errTooLarge) {
			return p, err
		}
	}
	return nil, fmt.Errorf("each arm gets a copy of its policy's folder, and %s has over %d files or %d GB; "+
		"move the policy and its agent to a folder of their own, or use --sandbox bubblewrap",
		home, maxProject.entries, maxProject.bytes>>30)
}

// tooWide reports whether a folder is the machine's or the user's, not a project's.
func tooWide(dir string) bool {
	user, _ := os.UserHomeDir() // without a home there is none to spare
	user, err := filepath.EvalSymlinks(user)
	return dir == filepath.Dir(dir) || dir == "/tmp" || isTemporary(dir) || err == nil && file.Within(dir, user)
}

func isTemporary(dir string) bool {
	temporary, err := filepath.EvalSymlinks(os.TempDir())
	return err == nil && dir == temporary
}

// notCopied reports whether a folder is git's or forge's, and so not the agent's.
func notCopied(dir string) bool {
	name := filepath.Base(dir)
	return name == ".git" || name == runfolder.WorkDir || file.Exists(dir, "trials") && runfolder.Exists(dir)
}

func scanProject(ctx context.Context, dir string, limit size) (*project, error) {
	p := &project{dir: dir}
	temporary, _ := filepath.EvalSymlinks(os.TempDir()) // the copies go there
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil && len(p.entries) > 0 {
			p.entries[len(p.entries)-1].linked = true // a folder that cannot be listed
			return filepath.SkipDir
		} else if err != nil {
			return err
		}
		info, err := d.Info()
		if errors.Is(err, fs.ErrNotExist) && d.IsDir() {
			return filepath.SkipDir
		} else if err != nil {
			return nil // it is gone by now
		}
		e := entry{path: path, info: info}
		cost := size{entries: 1}
		switch {
		case d.IsDir():
			e.linked = path != dir && (path == temporary || notCopied(path))
		case d.Type().IsRegular() && info.Size() <= maxFile:
			cost.bytes = info.Size()
		default:
			e.linked = d.Type() != fs.ModeSymlink
		}
		p.entries = append(p.entries, e)
		p.size = p.size.plus(cost)
		switch {
		case p.size.over(limit):
			return errTooLarge
		case e.linked && d.IsDir():
			return filepath.SkipDir
		}
		return ctx.Err()
	})
	return p, err
}

// smallFolders lists the folders in home that are cheap enough to copy for each trial.
func smallFolders(home string) (names []string) {
	entries, _ := os.ReadDir(home) // what cannot be listed is not copied
	var total size
	for _, d := range entries {
		dir := filepath.Join(home, d.Name())
		private := strings.HasPrefix(d.Name(), ".") && tooWide(home)
		if !d.IsDir() || private || notCopied(dir) || mounts.Installed(dir) || isTemporary(dir) || d.Name() == "__pycache__" {
			continue
		}
		p, err := scanProject(context.Background(), dir, maxPerTrial)
		isLinked := func(e entry) bool { return e.linked }
		if err != nil || total.plus(p.size).over(maxPerTrial) || slices.ContainsFunc(p.entries, isLinked) {
			continue
		}
		names = append(names, d.Name())
		total = total.plus(p.size)
	}
	return names
}
