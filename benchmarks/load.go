package benchmarks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
)

// version is that of the task and policy files that this package reads.
const version = 1

// Load reads tasks. An argument is a file, a folder, "builtin", "builtin:ID"
// or "miniwob:DIR"; a MiniWoB++ page is a task file too.
// A folder is read with its subfolders, in the order of the names. Defaults are
// filled in, while ${env:NAME} and ${data:NAME} stay: see [Task.Resolve] and
// [Task.Instance].
func Load(args ...string) ([]Task, error) {
	var tasks []Task
	sources := map[string]string{}
	for _, arg := range args {
		found, err := loadArg(arg)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			first, taken := sources[t.ID]
			if !taken {
				sources[t.ID] = t.Source
				tasks = append(tasks, t)
			} else if !sameFile(first, t.Source) {
				return nil, fmt.Errorf("%s: the id %q is also that of %s; give one of them another id", t.place("id"), t.ID, first)
			}
		}
	}
	return tasks, nil
}

// Parse reads a task from the content of its file. source names it in errors,
// gives it its default id, and becomes its Source. Unlike [Load], Parse does not
// look for the files that the task names.
func Parse(source string, data []byte) (Task, error) {
	doc, err := yamlfile.Parse(source, data)
	if err != nil {
		return Task{}, err
	}
	return decodeTask(source, doc)
}

func decodeTask(source string, doc *yamlfile.File) (Task, error) {
	if err := doc.CheckVersion(version); err != nil {
		return Task{}, err
	}
	if isPolicy(doc) {
		return Task{}, doc.Errorf("agent", "this is a policy file, not a task; pass it with --agent")
	}
	t := Task{Source: source}
	if err := doc.Decode(&t, taskForms...); err != nil {
		return Task{}, err
	}
	c := checker{place: doc.Place}
	const noRoom = "a limit of 0 lets the agent do nothing; raise it or leave it out"
	c.require(t.Limits.Steps != 0 || !doc.Has("limits/steps"), "limits/steps", noRoom)
	c.require(t.Limits.Time != 0 || !doc.Has("limits/time"), "limits/time", noRoom)
	t.fillDefaults()
	c.task(t)
	c.references(t)
	if err := c.err(); err != nil {
		return Task{}, err
	}
	return t, nil
}

func loadArg(arg string) ([]Task, error) {
	if id, named := strings.CutPrefix(arg, "builtin:"); named || arg == "builtin" {
		return loadBuiltin(id, named)
	}
	if dir, ok := strings.CutPrefix(arg, "miniwob:"); ok {
		return loadMiniWoB(dir)
	}
	info, err := os.Stat(arg)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such file or folder; a task is a file, a folder, builtin, builtin:ID or miniwob:DIR", arg)
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() && filepath.Ext(arg) == ".html" {
		t, err := miniWoBTask(arg)
		return []Task{t}, err
	} else if !info.IsDir() {
		return loadFile(arg, false)
	}
	var tasks []Task
	err = walk(arg, func(path string) error {
		if !isTaskName(arg, path) {
			return nil
		}
		found, err := loadFile(path, true)
		tasks = append(tasks, found...)
		return err
	})
	if err == nil && len(tasks) == 0 {
		err = fmt.Errorf("%s: the folder holds no task; task files end in .yaml, .yml or .json", arg)
	}
	return tasks, err
}

// loadFile returns the file's task. In a folder it passes over policy files, and
// over JSON that is plainly something else, such as a site's data.
func loadFile(path string, inFolder bool) ([]Task, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if inFolder && (isPolicy(doc) || strings.EqualFold(filepath.Ext(path), ".json") && !hasTaskKey(doc)) {
		return nil, nil
	}
	t, err := decodeTask(path, doc)
	if err != nil {
		return nil, err
	}
	c := checker{place: doc.Place}
	c.namedFiles(t)
	return []Task{t}, c.err()
}

func hasTaskKey(doc *yamlfile.File) bool {
	return slices.ContainsFunc([]string{"goal", "site", "success"}, doc.Has)
}

func isPolicy(doc *yamlfile.File) bool { return doc.Has("agent") && !hasTaskKey(doc) }

func isTaskName(root, path string) bool {
	below, _ := filepath.Rel(root, path)
	hidden := slices.ContainsFunc(strings.Split(filepath.ToSlash(below), "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") || name == "node_modules"
	})
	return !hidden && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// walk visits the files below root in the order of their names, following links.
// It leaves out git's folder and what forge itself wrote.
func walk(root string, visit func(path string) error, above ...string) error {
	if slices.ContainsFunc(above, func(folder string) bool { return sameFile(folder, root) }) {
		return nil
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		switch info, statErr := os.Stat(path); {
		case statErr != nil || info.Mode().IsRegular():
			err = visit(path)
		case info.IsDir() && entry.Name() != ".forge" && entry.Name() != ".git" && !isRunFolder(path):
			err = walk(path, visit, append(above, root)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isRunFolder(path string) bool {
	return file.Exists(path, "plan.json") && (file.Exists(path, "trials") || file.Exists(path, "results.jsonl"))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// place gives the file, line and column of a path in the task, for an error that
// is found after loading. It is the bare Source when that cannot be read again.
func (t Task) place(path string) string {
	if info, err := os.Stat(t.Source); err == nil && info.Mode().IsRegular() {
		if doc, err := yamlfile.Read(t.Source); err == nil {
			return doc.Place(path)
		}
	}
	if t.Source == "" {
		return t.ID
	}
	return t.Source
}
