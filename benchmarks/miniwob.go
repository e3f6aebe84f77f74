package benchmarks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
)

// realTime are the MiniWoB++ pages that score speed or timing. An agent that
// takes turns with the page cannot play them.
var realTime = []string{"button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"}

// riskyGoals gives the role of the controls with which a page's own goal is to
// buy, send or cancel. Their names differ from one episode to the next.
var riskyGoals = map[string]string{
	"book-flight": "button", "book-flight-nodelay": "button", "buy-ticket": "button", "stock-market": "button", "order-food": "button",
}

// loadMiniWoB takes the folder of the pages, or any folder above it up to the
// one that the Python package is installed in.
func loadMiniWoB(dir string) ([]Task, error) {
	if dir == "" {
		return nil, errors.New(`miniwob: needs a folder, as in miniwob:wob; get it with "pip install --no-deps --target wob miniwob"`)
	}
	for _, below := range []string{"", "miniwob", "html/miniwob", "miniwob/html/miniwob"} {
		pages := filepath.Join(dir, filepath.FromSlash(below))
		if !besideCore(pages) {
			continue
		}
		entries, _ := os.ReadDir(pages) // then it holds no page, which is reported
		var tasks []Task
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".html"); !ok || strings.HasPrefix(name, ".") || slices.Contains(realTime, name) {
				continue
			}
			t, err := miniWoBTask(filepath.Join(pages, entry.Name()))
			if err != nil {
				return nil, err
			}
			tasks = append(tasks, t)
		}
		if len(tasks) > 0 {
			return tasks, nil
		}
	}
	return nil, fmt.Errorf(`%s: found no MiniWoB++ pages (html/miniwob beside html/core); get them with "pip install --no-deps --target DIR miniwob"`, dir)
}

func besideCore(pages string) bool { return file.Exists(pages, "..", "core", "core.js") }

func miniWoBTask(page string) (Task, error) {
	name := defaultID(page)
	if !besideCore(filepath.Dir(page)) {
		return Task{}, fmt.Errorf("%s: only a MiniWoB++ page is a task by itself; for another, write a task file with site: {dir: FOLDER}", page)
	}
	if slices.Contains(realTime, name) {
		return Task{}, fmt.Errorf("%s: this page scores speed or timing, and forge does not play in real time", page)
	}
	t := Task{
		Source: page, ID: "miniwob-" + name, Goal: "Follow the instruction at the top of the page.",
		Site: Site{MiniWoB: filepath.Base(page)}, Success: []Check{{Reward: new(1.0)}}, Risk: "low",
	}
	if role, risky := riskyGoals[name]; risky {
		t.Allow = []Locator{{Role: role}}
	}
	t.fillDefaults()
	return t, nil
}

// miniWoBDigest covers the page and the scripts that all pages share.
func miniWoBDigest(page string) (string, error) {
	sums, err := chain.DigestFile(page)
	for _, shared := range []string{"core", "common"} {
		// A folder that is missing counts as an empty one.
		sum, _ := folderDigest(filepath.Join(page, "..", "..", shared))
		sums += sum
	}
	return chain.Digest([]byte(sums)), err
}
