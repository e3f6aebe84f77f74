package mutate

import (
	"embed"
	"encoding/json"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/pagejs"
)

//go:embed js/*.js
var modules embed.FS

// Script returns the JavaScript that makes a task's page edits, or "" if it has
// none. It is to run at document start in an isolated world of every frame.
func Script(task benchmarks.Task) string {
	if task.Mutant == nil || len(task.Mutant.Edits) == 0 {
		return ""
	}
	d := &draft{Task: task}
	earlier := []benchmarks.Locator{}
	for _, a := range d.earlierAnchors() {
		earlier = append(earlier, a.Locator)
	}
	route := map[string]any{"earlier": earlier, "onWire": len(d.writes()) > 0, "relied": d.reliedOn()}
	arguments, err := json.Marshal([]any{d.playedEdits(), route, task.Mutant.Translations})
	if err != nil {
		panic(err) // edits hold only strings and integers
	}
	// The block keeps these modules' names apart from the page library's.
	start := "start(..." + string(arguments) + ");"
	return pagejs.Bundle(slices.Concat([]string{"{"}, pagejs.Sources(modules, "js/*.js"), []string{start, "}"})...)
}
