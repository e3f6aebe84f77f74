package mounts

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
)

// maxEntries bounds the search of a folder that a command runs as a package.
const maxEntries = 20_000

// File is a file that a command names.
type File struct {
	Path string
	// Code is false for a file of settings or data, which the command may also write.
	Code bool
}

// CommandFiles lists, by their absolute paths, the files of a command that runs in
// dir: its program, its scripts, the local modules that those import, and its
// settings. It leaves out the system's own, credentials, and what looks like the
// command's output. It goes by the text, so it misses a file whose name is computed.
func CommandFiles(dir string, command []string) ([]File, error) {
	f, err := find(dir, command)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(f.found)) {
		if code := f.found[path]; code || !f.written[path] {
			files = append(files, File{path, code})
		}
	}
	return files, nil
}

type finder struct {
	// found says of each file whether it is code. written holds those that look like
	// the command's output.
	found, written map[string]bool
}

func find(dir string, command []string) (*finder, error) {
	f := &finder{found: map[string]bool{}, written: map[string]bool{}}
	dir, err := filepath.Abs(dir)
	if err != nil || len(command) == 0 {
		return f, err
	}
	if program, err := exec.LookPath(command[0]); err == nil && file.Within(dir, program) {
		f.file(dir, program, false)
	}
	f.words([]string{dir}, command, true)
	return f, nil
}

// words looks up each word from each of dirs, the first of which is the working
// folder. direct is false within a script, of whose files only code and settings count.
func (f *finder) words(dirs, words []string, direct bool) {
	previous := ""
	for _, word := range words {
		if flag, value, assigns := strings.Cut(word, "="); assigns && !strings.ContainsAny(flag, " \t\n") && isPlain(value) {
			previous, word = "-"+flag, value
		}
		switch {
		case previous == "cd" || previous == "--prefix" || previous == "-C":
			dirs = slices.Concat([]string{from(dirs[0], word)}, dirs)
		case previous == ">" || outputFlag.MatchString(previous):
			path := from(dirs[0], word)
			_, f.written[path] = usersFile(dirs[0], path)
		case previous == "-m":
			f.module(dirs, word)
		case slices.Contains([]string{"npm", "pnpm", "yarn"}, previous):
			f.packageScripts(dirs[0], words)
		case filepath.Base(word) == "make":
			f.anyOf(dirs[0], dirs[0], "/Makefile", "/makefile", "/GNUmakefile")
		default:
			f.word(dirs, word, direct, direct && runsFolders.MatchString(previous))
		}
		previous = word
	}
}

func (f *finder) word(dirs []string, word string, direct, mayBePackage bool) {
	// What follows a variable, as in $HERE/agent.py, is tried as a relative path.
	name := leadingVariable.ReplaceAllString(word, "")
	if f.named(dirs, name, direct) {
		return
	}
	if module, _, named := strings.Cut(word, ":"); named && isPlain(word) {
		f.module(dirs, module) // as in uvicorn app:main
	}
	if mayBePackage {
		f.folder(dirs[0], from(dirs[0], word), false)
		f.anyOf(dirs[0], from(dirs[0], word), importEndings...)
	}
	if parts := shellWords(word); len(parts) > 1 {
		f.words(dirs, parts, direct)
	}
}

// named takes the file of that name in the first of dirs that has one, and reports
// whether there is one. Settings count even without data, and also as a folder.
func (f *finder) named(dirs []string, name string, data bool) bool {
	for _, dir := range dirs {
		path := from(dir, name)
		if f.file(dirs[0], path, data || settingsName.MatchString(filepath.Base(name))) {
			return true
		}
		if settingsFolder.MatchString(name) {
			f.folder(dirs[0], path, true)
		}
	}
	return false
}

// file takes a regular file, and what it runs or imports, and reports whether there
// is one. Without data, it takes only code.
func (f *finder) file(workdir, path string, data bool) bool {
	info, own := usersFile(workdir, path)
	if !own {
		return info != nil
	}
	extension := strings.ToLower(filepath.Ext(path))
	code := codeExtensions[extension] || extension == "" && info.Mode()&0o111 != 0 || isMakefile(path)
	if _, seen := f.found[path]; seen || !code && !data {
		return true
	}
	if !code && (outputName.MatchString(path) || info.Size() == 0) {
		f.written[path] = true
		return true
	}
	f.found[path] = code
	if text, err := file.ReadBytes(path, 1); err == nil { // a larger one is no script
		f.follow(workdir, path, string(text))
	}
	return true
}

// usersFile describes the regular file at path, if there is one. own is false for the
// system's files and for credentials.
func usersFile(workdir, path string) (info fs.FileInfo, own bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	real, err := filepath.EvalSymlinks(path)
	ofSystem := err != nil || sandbox.OfSystem(real) && !file.Within(workdir, real) || kernelFile.MatchString(path)
	return info, !ofSystem && !sandbox.HoldsCredentials(info.Name())
}

// follow takes the local code that a script runs or imports.
func (f *finder) follow(workdir, path, text string) {
	here := filepath.Dir(path)
	dirs := []string{workdir, here}
	extension := filepath.Ext(path)
	if extension == ".sh" || extension == ".bash" || shellShebang.MatchString(text) || isMakefile(path) {
		f.found[path] = true
		f.words(dirs, shellWords(shellComment.ReplaceAllString(text, "")), false)
		return
	}
	if !f.found[path] {
		return
	}
	// A quoted name may be a script that this one starts, a prompt, or a folder of modules.
	roots := slices.Clone(dirs)
	for _, match := range quotedName.FindAllStringSubmatch(text, -1) {
		name := match[1]
		if strings.Contains(name, ".") || settingsFolder.MatchString(name) {
			f.named(dirs, name, false)
		}
		for _, dir := range dirs {
			if root := from(dir, name); !slices.Contains(roots, root) && isFolder(root) {
				roots = append(roots, root)
			}
		}
	}
	for _, name := range pythonImports(text) {
		// Each leading dot after the first goes up a folder.
		bare := strings.TrimLeft(name, ".")
		up := strings.Repeat("../", max(0, len(name)-len(bare)-1))
		for _, root := range roots {
			// Importing a module runs the packages that it is in.
			for module := strings.ReplaceAll(bare, ".", "/"); module != "."; module = filepath.Dir(module) {
				f.anyOf(workdir, filepath.Join(root, up, module), ".py", "/__init__.py")
			}
		}
	}
	for _, match := range relativeImport.FindAllStringSubmatch(text, -1) {
		imported := filepath.Join(here, match[1])
		f.file(workdir, imported, true)
		// TypeScript imports x.ts as x.js.
		f.anyOf(workdir, strings.TrimSuffix(imported, ".js"), importEndings...)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isMakefile(path string) bool { return strings.HasSuffix(strings.ToLower(path), "makefile") }

func (f *finder) anyOf(workdir, stem string, endings ...string) {
	for _, ending := range endings {
		f.file(workdir, stem+ending, false)
	}
}

// module takes a Python module, or the whole package that it is in.
func (f *finder) module(dirs []string, name string) {
	top, _, _ := strings.Cut(name, ".")
	if top == "" || strings.Contains(top, "/") {
		return
	}
	for _, dir := range append(slices.Clone(dirs), filepath.Join(dirs[0], "src")) {
		f.file(dirs[0], filepath.Join(dir, top+".py"), false)
		f.folder(dirs[0], filepath.Join(dir, top), false)
	}
}

// folder takes the code in a folder, and with data all else, less installed packages and hidden folders.
func (f *finder) folder(workdir, root string, data bool) {
	entries := 0
	// What cannot be read cannot be run either. The slash lets the root be a link.
	_ = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil:
		case entries > maxEntries:
			return filepath.SkipAll
		case !entry.IsDir():
			f.file(workdir, path, data)
		case entries > 1 && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__" || Installed(path)):
			return filepath.SkipDir
		}
		return nil
	})
}

// Installed reports whether a folder holds installed packages.
func Installed(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return filepath.Base(dir) == "node_modules" || !errors.Is(err, fs.ErrNotExist)
}

func from(dir, name string) string { return filepath.Clean(file.From(dir, name)) }
