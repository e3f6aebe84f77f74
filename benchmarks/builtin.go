package benchmarks

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/internal/file/yamlfile"
)

//go:embed suite
var suite embed.FS

func loadBuiltin(id string, named bool) ([]Task, error) {
	paths, err := fs.Glob(suite, "suite/*/*.yaml")
	if err != nil {
		return nil, err
	}
	var tasks []Task
	var ids []string
	for _, path := range paths {
		ids = append(ids, defaultID(path))
		if named && id != defaultID(path) {
			continue
		}
		data, err := suite.ReadFile(path)
		if err != nil {
			return nil, err
		}
		t, err := Parse(path, data)
		if err != nil {
			return nil, err
		}
		t.Source = "builtin:" + t.ID
		tasks = append(tasks, t)
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("no built-in task is called %q; %s", id, yamlfile.Suggest(id, ids))
	}
	return tasks, nil
}

func (s Site) seeded() bool { return s.Builtin != "" || s.MiniWoB != "" }

// Instance returns the task for one seed. On a built-in site it pins Site.Seed,
// unless that is set, and fills in each ${data:NAME} from the app's data for
// that seed. It pins a MiniWoB++ episode likewise. Any other task is returned as it is.
func (t Task) Instance(seed uint64) (Task, error) {
	if t.Site.Seed == nil && t.Site.seeded() {
		t.Site.Seed = &seed
	}
	if t.Site.Builtin == "" {
		return t, nil
	}
	data, err := apps.Data(t.Site.Builtin, *t.Site.Seed)
	if err != nil {
		return Task{}, fmt.Errorf("%s: %w", t.place("site/builtin"), err)
	}
	return t.fill("data", func(name string) (string, error) {
		value, ok := data[name]
		if !ok {
			return "", fmt.Errorf("the app has no data called %q; %s", name, yamlfile.Suggest(name, slices.Sorted(maps.Keys(data))))
		}
		return value, nil
	})
}
