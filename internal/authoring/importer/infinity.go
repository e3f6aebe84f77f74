package importer

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
)

// infinityScript starts an app and runs a verifier. It goes beside the tasks.
//
//go:embed webarena_infinity.py
var infinityScript []byte

const infinityScriptName = "webarena_infinity.py"

// infinityLimits are those of the benchmark's own runner.
var infinityLimits = benchmarks.Limits{Steps: 50, Time: benchmarks.Duration(10 * time.Minute)}

// infinityTask is an item of a list such as real-tasks.json.
type infinityTask struct {
	ID          string `json:"id"`
	Instruction string `json:"instruction"`
	// Verify is a Python file, from the app's folder.
	Verify string `json:"verify"`
}

// convertInfinity reads a checkout of WebArena-Infinity, or any folder of it. An app
// is a folder with a server.py and lists of tasks.
func convertInfinity(root, out string) (suite, error) {
	s := suite{files: map[string][]byte{infinityScriptName: infinityScript}}
	root, err := file.Real(root)
	if err != nil {
		return s, err
	}
	if out, err = realOnceMade(out); err != nil {
		return s, err
	}
	err = filepath.WalkDir(root, func(list string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && list != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case strings.HasSuffix(list, "-tasks.json") && file.Exists(filepath.Dir(list), "server.py"):
			return s.addInfinityList(list, out)
		}
		return nil
	})
	if err == nil && len(s.tasks)+len(s.skipped) == 0 {
		err = fmt.Errorf("%s holds no app of WebArena-Infinity: a folder with server.py and real-tasks.json", root)
	}
	return s, err
}

// realOnceMade is [file.Real] for a folder that may not exist yet.
func realOnceMade(dir string) (string, error) {
	if file.Exists(dir) || filepath.Dir(dir) == dir {
		return file.Real(dir)
	}
	parent, err := realOnceMade(filepath.Dir(filepath.Clean(dir)))
	return filepath.Join(parent, filepath.Base(dir)), err
}

// addInfinityList makes APP/LIST/ID.yaml of each task. Their commands run in out.
func (s *suite) addInfinityList(list, out string) error {
	appDir := filepath.Dir(list)
	app, err := filepath.Rel(out, appDir)
	if err != nil {
		return err
	}
	app = filepath.ToSlash(app)
	folder := filepath.Base(appDir) + "/" + strings.TrimSuffix(filepath.Base(list), ".json")
	var items []json.RawMessage
	data, err := file.Read(list, 64)
	if err == nil {
		err = json.Unmarshal(data, &items)
	}
	if err != nil {
		s.skip(folder, "%s is no JSON list of tasks: %v", list, err)
	}
	for i, item := range items {
		var from infinityTask
		if json.Unmarshal(item, &from) != nil || from.ID == "" || strings.ContainsAny(from.ID, `/\`) {
			s.skip(fmt.Sprintf("%s, item %d", folder, i+1), "it needs a plain name as id, and instruction and verify as text")
			continue
		}
		id := folder + "/" + from.ID
		if !filepath.IsLocal(from.Verify) || !file.Exists(appDir, from.Verify) {
			s.skip(id, "its verifier %q is not in %s", from.Verify, appDir)
			continue
		}
		s.tasks = append(s.tasks, benchmarks.Task{
			ID: id, Source: id + ".yaml", Goal: from.Instruction, Limits: infinityLimits,
			Site: benchmarks.Site{
				Command: []string{"python3", infinityScriptName, "serve", path.Join(app, "server.py"), "{port}"},
				Workdir: "../..",
			},
			// The page saves its whole state after each change, and as it loads.
			Writes: &[]benchmarks.RequestRule{{Method: "PUT", Path: "/api/state"}},
			Success: []benchmarks.Check{
				{Command: []string{"python3", infinityScriptName, "verify", path.Join(app, from.Verify), "{url}"}},
			},
		})
	}
	return nil
}
