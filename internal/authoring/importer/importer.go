// Package importer turns the tasks of other benchmarks into task files. Each format
// has a converter, which reads the user's own copy of the benchmark.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
)

// A converter reads the benchmark at path, for tasks that will be in the folder out.
// It writes nothing. Its error means that the benchmark as a whole cannot be read.
type converter func(path, out string) (suite, error)

var converters = map[string]converter{
	"webarena-infinity": convertInfinity,
	"webarena-verified": convertVerified,
}

// Formats lists the formats that can be imported.
func Formats() []string { return slices.Sorted(maps.Keys(converters)) }

// suite is what a converter made.
type suite struct {
	// tasks have as their Source the name of their file below the output folder.
	tasks []benchmarks.Task
	// files are others that the tasks need, by their names below the output folder.
	files   map[string][]byte
	skipped []Skipped
}

func (s *suite) skip(id, format string, args ...any) {
	s.skipped = append(s.skipped, Skipped{ID: id, Reason: fmt.Sprintf(format, args...)})
}

// Skipped is a task that has no file, and why.
type Skipped struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Result says what became of each task of a benchmark.
type Result struct {
	// Imported are the task files, those that an earlier import left the same included.
	Imported []string  `json:"imported"`
	Skipped  []Skipped `json:"skipped"`
	// NeedsTrust says that some of the tasks run commands.
	NeedsTrust bool `json:"needs_trust"`
}

// Import converts the benchmark at path, and writes its tasks below out. It never
// replaces a file, and writes no task that would not load.
func Import(format, path, out string) (Result, error) {
	convert, known := converters[format]
	if !known {
		return Result{}, fmt.Errorf("unknown format %.60q; %s", format, yamlfile.Suggest(format, Formats()))
	}
	if _, err := os.Stat(path); err != nil {
		return Result{}, fmt.Errorf("%s cannot be read: %w; name your copy of the benchmark", path, errors.Unwrap(err))
	}
	converted, err := convert(path, out)
	if err != nil {
		return Result{}, err
	}
	for name, data := range converted.files {
		if err := writeNew(filepath.Join(out, name), data); err != nil {
			return Result{}, err
		}
	}
	result := Result{Imported: []string{}}
	taken := map[string]bool{}
	for _, task := range converted.tasks {
		data, err := taskFile(task, taken)
		if err != nil {
			converted.skip(task.ID, "%v", err)
			continue
		}
		name := filepath.Join(out, task.Source)
		switch err := writeNew(name, data); {
		case errors.Is(err, errDiffers):
			converted.skip(task.ID, "%v", err)
		case err != nil:
			return Result{}, err
		default:
			result.Imported = append(result.Imported, name)
			result.NeedsTrust = result.NeedsTrust || len(task.Commands()) > 0
		}
	}
	result.Skipped = append([]Skipped{}, converted.skipped...)
	return result, nil
}

// taskFile returns the content of a task's file, and adds its id to those taken.
func taskFile(task benchmarks.Task, taken map[string]bool) ([]byte, error) {
	if !filepath.IsLocal(task.Source) {
		return nil, errors.New("its id leads out of the output folder")
	}
	if taken[task.ID] {
		return nil, errors.New("an earlier task has the same id")
	}
	taken[task.ID] = true
	task.Version = 1
	data, err := task.YAML()
	if err == nil {
		_, err = benchmarks.Parse(task.Source, data)
	}
	return data, err
}

var errDiffers = errors.New("exists with other content, and was left as it is; remove it, or choose another --out")

// writeNew creates a file and its folder. A file that already holds the data will do.
func writeNew(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err := file.Write(path, data, 0o666)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if old, err := file.Read(path, 16); err != nil || !bytes.Equal(old, data) {
		return fmt.Errorf("%s %w", path, errDiffers)
	}
	return nil
}
