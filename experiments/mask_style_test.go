package experiments_test

import (
	"context"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
)

func TestStoredScreenshotsHideSecretsThatAStyleSheetDraws(t *testing.T) {
	const secret = "Zq7plumbline41x"
	t.Setenv("MASKED", secret)
	pages := map[string]string{
		"alone":     `<style>b::before {content: "` + secret + `"; color: red}</style><b></b>`,
		"attribute": `<style>b::after {content: attr(title); color: red}</style><b title=` + secret + `></b>`,
		"marker":    `<style>li::marker {content: "` + secret + `"; color: red}</style><li style="margin: 300px">`,
		"apart":     `<style>b::after {content: "` + secret + `"; color: red; position: absolute; left: 600px}</style><b>` + secret + `</b>`,
		"none":      `<style>b::before {content: "Open words"}</style><b></b>`,
	}
	var tasks []benchmarks.Task
	for id, page := range pages {
		app := serve(t, inks+page)
		tasks = append(tasks, parse(t, id, "goal: Mind ${env:MASKED}.\nsite: {url: %q}\nsuccess: [{page: {text: Public}}]", app.URL))
	}
	looker := plays(func(ctx context.Context, browser agent.Browser) error {
		_, err := browser.Observe(ctx)
		return err
	})
	trials, dir := run(t, experiments.Options{Tasks: tasks, Agent: looker, Screenshots: "steps", Jobs: 2})
	for id, played := range trials {
		for _, picture := range storedPictures(t, played, dir) {
			if red, blue := ink(t, picture); red > 0 || (blue > 0) != (id == "none.none.0") {
				t.Errorf("%s: the stored picture has %d red and %d blue pixels", id, red, blue)
			}
		}
	}
}
