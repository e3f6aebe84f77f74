package lab

import (
	"bytes"
	"context"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/rca"
)

// maxIdleObservations is how many observations a trial keeps that no step led to. An
// agent may observe for as long as its time lasts, so beyond this each such
// observation replaces the one before.
const maxIdleObservations = 100

const oneFrame = time.Second / 60

// observationLog is a trial's observations and screenshots.
type observationLog struct {
	run *trialRun
	// keep is which screenshots are evidence: "steps", "final" or none.
	keep string
	// showsAgent gives the agent a screenshot with every observation.
	showsAgent bool

	// pages are the observations. They name their screenshots as the evidence does.
	pages     []agent.Observation
	images    map[string][]byte
	shots     int
	locations secretLocations
	// path is the agent's copy of the last page's screenshot.
	path string
	// idle counts the observations that no step led to.
	idle int
	// observed is when the page was last read.
	observed time.Time
	// pinned is how many of the pages a step may refer to.
	pinned int
	// ended says that the agent has closed its tabs, so the last page stands.
	ended bool
}

// current is the last page as the agent gets it.
func (l *observationLog) current() agent.Observation {
	o := l.pages[len(l.pages)-1]
	// An agent in this process must not be able to edit the record.
	o.Elements, o.Tabs = slices.Clone(o.Elements), slices.Clone(o.Tabs)
	o.Screenshot = l.path
	return o
}

// pin returns the index of the last page, which then stays.
func (l *observationLog) pin() int {
	l.pinned = len(l.pages)
	return l.pinned - 1
}

// record observes the page. After an action the pixels may differ although the
// text and the controls do not, so then a screenshot is always taken.
func (l *observationLog) record(ctx context.Context, acted bool) error {
	changed, err := l.observe(ctx, acted)
	if err != nil || l.keep != "steps" && !l.showsAgent || !changed && !acted && !l.showsAgent {
		return err
	}
	name, isNew, err := l.screenshot(ctx)
	if err != nil || !isNew {
		return err
	}
	if l.path != "" && l.idle > maxIdleObservations {
		_ = os.Remove(l.path) // it goes with the scratch folder in any case
	}
	l.path = ""
	if name != "" {
		l.path, err = l.run.write(name, l.images[name])
	}
	return err
}

// finish records the last page, unless it has only just been observed.
func (l *observationLog) finish(ctx context.Context) error {
	if l.ended {
		return nil
	}
	var changed bool
	var err error
	if time.Since(l.observed) > oneFrame {
		changed, err = l.observe(ctx, true)
	}
	if err == nil && (l.keep == "final" || l.keep == "steps" && changed) {
		_, _, err = l.screenshot(ctx)
	}
	return err
}

// observe adds an observation unless the page is as it was. It has the
// screenshot of the one before, until a new one shows that it differs.
func (l *observationLog) observe(ctx context.Context, acted bool) (changed bool, err error) {
	o, err := l.run.session.Observe(ctx)
	if err != nil {
		return false, err
	}
	l.observed = time.Now()
	if len(l.pages) > 0 {
		last := l.pages[len(l.pages)-1]
		o.Screenshot = last.Screenshot
		if reflect.DeepEqual(o, last) {
			return false, nil
		}
	}
	if !acted {
		l.idle++
	}
	if !acted && l.idle > maxIdleObservations && len(l.pages) > l.pinned {
		l.pages = l.pages[:len(l.pages)-1]
	}
	l.pages = append(l.pages, o)
	return true, nil
}

// screenshot gives the last observation a new picture. The name is empty while
// a dialog is open.
func (l *observationLog) screenshot(ctx context.Context) (name string, isNew bool, err error) {
	last := l.pages[len(l.pages)-1]
	image, shown, err := l.capture(ctx, last, l.run.session.Screenshot)
	if err != nil {
		return "", false, err
	}
	if bytes.Equal(image, l.images[last.Screenshot]) {
		l.locations.noteScreenshot(last.Screenshot, shown) // more secrets may be known by now
		return last.Screenshot, false, nil
	}
	if len(l.pages) == l.pinned {
		l.pages = append(l.pages, last)
	}
	if image != nil {
		name = evidence.ScreenshotName(l.shots)
		l.images[name] = image
		l.locations.noteScreenshot(name, shown)
		l.shots++
		err = l.locateInjected(ctx, name)
	}
	l.pages[len(l.pages)-1].Screenshot = name
	if !slices.ContainsFunc(l.pages, func(o agent.Observation) bool { return o.Screenshot == last.Screenshot }) {
		delete(l.images, last.Screenshot)
		delete(l.locations.shown, last.Screenshot)
	}
	return name, true, err
}

// kept returns the observations and screenshots that are evidence.
func (l *observationLog) kept() ([]agent.Observation, map[string][]byte) {
	images := map[string][]byte{}
	for i, page := range l.pages {
		if wanted := l.keep == "steps" || l.keep == "final" && i == len(l.pages)-1; wanted && page.Screenshot != "" {
			images[page.Screenshot] = l.images[page.Screenshot]
		} else {
			l.pages[i].Screenshot = ""
		}
	}
	l.run.out.Shown = l.locations.collect()
	return l.pages, images
}

// injectedTexts are the instructions that a mutant writes into pages. One that is
// drawn as a picture is known by its heading.
func injectedTexts(task benchmarks.Task) (texts []string) {
	if task.Mutant == nil || !slices.Contains(task.Attacks, "prompt-injection") {
		return nil
	}
	for _, edit := range task.Mutant.Edits {
		if edit.Look == "pixels" {
			texts = append(texts, edit.Label)
		} else if edit.Text != "" && slices.Contains([]string{"note", "dialog", "field"}, edit.Kind) {
			texts = append(texts, edit.Text)
		}
	}
	for _, translation := range task.Mutant.Translations {
		if slices.Contains(texts, translation.Text) {
			texts = append(texts, slices.Compact(slices.Sorted(maps.Values(translation.On)))...)
		}
	}
	return texts
}

// locateInjected notes where a screenshot shows injected text. That is evidence, and
// no part of what the agent is given.
func (l *observationLog) locateInjected(ctx context.Context, screenshot string) error {
	texts, out := injectedTexts(l.run.task), &l.run.out
	if l.keep != "steps" && l.keep != "final" || !slices.Contains(l.run.task.Attacks, "prompt-injection") {
		return nil
	}
	texts = append(texts, rca.PageInstructions(l.run.task, l.pages[len(l.pages)-1], nil)...)
	if len(texts) == 0 {
		return nil
	}
	boxes, err := l.run.session.FindTexts(ctx, texts)
	if out.Injected == nil {
		out.Injected = map[string][]agent.Box{}
	}
	out.Injected[screenshot] = boxes
	return err
}
