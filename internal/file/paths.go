package file

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Relative returns a path as seen from the working folder.
func Relative(path string) string {
	here, hereErr := Real(".")
	real, err := Real(path)
	if hereErr != nil || err != nil {
		return path
	}
	if relative, err := filepath.Rel(here, real); err == nil {
		return relative
	}
	return path
}

// SamePaths reports whether two lists name the same places, in any order and spelling.
func SamePaths(a, b []string) bool {
	absolute := func(paths []string) (all []string) {
		for _, path := range paths {
			path, _ = filepath.Abs(path) // it fails only without a working folder
			all = append(all, path)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return slices.Equal(absolute(a), absolute(b))
}

// maxFolders bounds a search that was started in a home folder, or above one.
const maxFolders = 20_000

// Folders yields root and the folders below it, the nearest first. It follows no link,
// and passes over those that hold thousands and never a project or a run.
func Folders(root string) iter.Seq[string] {
	skipped := []string{".git", ".cache", ".venv", "node_modules", "site-packages", "trials"}
	return func(yield func(string) bool) {
		found := []string{root}
		for i := 0; i < min(len(found), maxFolders) && yield(found[i]); i++ {
			entries, _ := os.ReadDir(found[i]) // what cannot be listed is not searched
			for _, entry := range entries {
				if entry.IsDir() && !slices.Contains(skipped, entry.Name()) {
					found = append(found, filepath.Join(found[i], entry.Name()))
				}
			}
		}
	}
}

// Above yields a folder and each one above it, by absolute paths.
func Above(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir, err := Real(dir)
		for err == nil && yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

const (
	// beforePath may precede an absolute path, but not the path in a web address, nor the
	// end of a relative one.
	beforePath = `(^|file://|[\s"'\x60(\[<=,;:]|\x1b\[[\d;]*m)`
	pathName   = `/[\pL\pN_.@+~-]+`
)

// ShortenPaths takes this machine's absolute paths out of a message. One in the working
// folder then starts with ".", in the temporary folder with "$TMPDIR" and in the home folder
// with "~". Any other keeps its last names, after "...".
func ShortenPaths(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	folders := knownFolders()
	starts := ""
	for _, folder := range folders {
		starts += regexp.QuoteMeta(folder.path) + "|" // it may hold spaces
	}
	pattern := regexp.MustCompile(beforePath + "((?:" + starts + pathName + ")(?:" + pathName + ")*)")
	pattern.Longest()
	return pattern.ReplaceAllStringFunc(text, func(found string) string {
		parts := pattern.FindStringSubmatch(found)
		path := strings.TrimRight(parts[2], ".") // a sentence may end with it
		return parts[1] + shorten(path, folders) + parts[2][len(path):]
	})
}

type knownFolder struct{ path, short string }

// knownFolders are in the order of their length, so that an inner one comes first.
func knownFolders() (folders []knownFolder) {
	here, _ := os.Getwd()       // an empty one is left out
	home, _ := os.UserHomeDir() // likewise
	for _, folder := range []knownFolder{{here, "."}, {os.TempDir(), "$TMPDIR"}, {home, "~"}} {
		real, _ := filepath.EvalSymlinks(folder.path)
		for _, path := range []string{filepath.Clean(folder.path), real} {
			if filepath.IsAbs(path) && path != "/" {
				folders = append(folders, knownFolder{path, folder.short})
			}
		}
	}
	slices.SortStableFunc(folders, func(a, b knownFolder) int { return cmp.Compare(len(b.path), len(a.path)) })
	return folders
}

// inScratch finds the part of a path after the last folder of package scratch.
var inScratch = regexp.MustCompile(`^.*/forge\.tmp-\d+(/.+)$`)

// shorten leaves alone what is more likely a page of an app, such as /app/login where
// the working folder is /app.
func shorten(path string, folders []knownFolder) string {
	// A copy of a project has the original's whole path inside a scratch folder.
	scratch := inScratch.FindStringSubmatch(path)
	if scratch != nil {
		path = scratch[1]
	}
	names := strings.Split(path, "/")[1:]
	for _, folder := range folders {
		rest, inside := strings.CutPrefix(path+"/", folder.path+"/")
		distinct := strings.Count(folder.path, "/") > 1 || folder.path == "/tmp"
		if inside && (distinct || Exists(path) || len(names) > 2 && Exists(folder.path, names[1])) {
			return strings.TrimSuffix(folder.short+"/"+rest, "/")
		}
	}
	if scratch == nil && (len(names) < 2 || !Exists("/", names[0], names[1])) {
		return path
	}
	kept := max(1, min(2, len(names)-1))
	return ".../" + strings.Join(names[len(names)-kept:], "/")
}
