package plan

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
)

// FindSources makes the plan's paths lead to their files from the working folder. They are
// stored as the user gave them, and so from the folder that the run was made in. dir is where
// the run is now. The plan must not be stored afterwards.
func (p *Plan) FindSources(dir string) {
	if paths := p.relativePaths(); len(paths) > 0 {
		project := p.findProject(dir)
		for _, path := range paths {
			*path = filepath.Join(project, *path)
		}
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if !file.Exists(task.Source) {
			if found := task.find(); found != "" {
				task.Source = found
			}
		}
		task.Task.Source = task.Source
	}
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "builtin:")
}

func (p *Plan) relativePaths() []*string {
	paths := []*string{&p.PolicySource}
	for i := range p.Tasks {
		paths = append(paths, &p.Tasks[i].Source)
	}
	if view := p.Boundary.View; view != nil {
		for _, list := range [][]string{view.Mounts, view.Hidden} {
			for i := range list {
				paths = append(paths, &list[i])
			}
		}
	}
	return slices.DeleteFunc(paths, func(path *string) bool { return !isRelative(*path) })
}

// findProject returns the nearest folder that has the plan's files, or else the working folder.
// It may be above the run, or above or below the working folder. The working folder itself
// wins even if its tasks have changed; of the others, one with an unchanged task does.
func (p *Plan) findProject(dir string) string {
	project, best := ".", p.likenessOf(".")
	for _, folders := range []iter.Seq[string]{file.Above(dir), file.Above("."), file.Folders(".")} {
		if best > hasNothing {
			break
		}
		for folder := range folders {
			if found := p.likenessOf(folder); found > best {
				project, best = file.Relative(folder), found
			}
			if best == hasSameFiles {
				break
			}
		}
	}
	return project
}

// How much a folder is like the one that a run was made in.
const (
	hasNothing = iota
	hasChangedTask
	hasSameFiles
)

func (p *Plan) likenessOf(folder string) int {
	likeness, named := hasNothing, false
	for _, task := range p.Tasks {
		if !isRelative(task.Source) {
			continue
		}
		named = true
		path := filepath.Join(folder, task.Source)
		if !file.Exists(path) {
			continue
		}
		loaded, _ := benchmarks.Load(path) // a file that is no task says nothing of the folder
		for _, now := range loaded {
			if now.Digest() == task.Digest {
				return hasSameFiles
			} else if now.ID == task.ID {
				likeness = hasChangedTask
			}
		}
	}
	missing := func(path *string) bool { return !file.Exists(folder, *path) }
	if !named && !slices.ContainsFunc(p.relativePaths(), missing) {
		return hasSameFiles
	}
	return likeness
}
