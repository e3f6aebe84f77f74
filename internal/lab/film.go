package lab

import (
	"bytes"
	"context"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
)

// maxGlances is how many observations a trial keeps that no step led to. An
// agent may observe for as long as its time lasts, so beyond this each such
// observation replaces the one before.
const maxGlances = 100

const oneFrame = time.Second / 60

// film is a trial's observations and screenshots.
type film struct {
	stage *stage
	// keep is which screenshots are evidence: "steps", "final" or none.
	keep    string
	sighted bool

	// frames name their screenshots as the evidence does.
	frames []agent.Observation
	images map[string][]byte
	shots  int
	masks  masks
	// path is the agent's copy of the last frame's screenshot.
	path    string
	glances int
	// observed is when the page was last read.
	observed time.Time
	// pinned is how many of the frames a step may refer to.
	pinned int
	// ended says that the agent has closed its tabs, so the last frame stands.
	ended bool
}

// current is the last frame as the agent gets it.
func (f *film) current() agent.Observation {
	o := f.frames[len(f.frames)-1]
	// An agent in this process must not be able to edit the record.
	o.Elements, o.Tabs = slices.Clone(o.Elements), slices.Clone(o.Tabs)
	o.Screenshot = f.path
	return o
}

// pin returns the index of the last frame, which then stays.
func (f *film) pin() int {
	f.pinned = len(f.frames)
	return f.pinned - 1
}

// look observes the page. After an action the pixels may differ although the
// text and the controls do not, so then a screenshot is always taken.
func (f *film) look(ctx context.Context, acted bool) error {
	changed, err := f.observe(ctx, acted)
	if err != nil || f.keep != "steps" && !f.sighted || !changed && !acted && !f.sighted {
		return err
	}
	name, isNew, err := f.shoot(ctx)
	if err != nil || !isNew {
		return err
	}
	if f.path != "" && f.glances > maxGlances {
		_ = os.Remove(f.path) // it goes with the scratch folder in any case
	}
	if f.path = ""; name != "" {
		f.path, err = f.stage.write(name, f.images[name])
	}
	return err
}

// finish takes the last look, unless there has only just been one.
func (f *film) finish(ctx context.Context) error {
	if f.ended {
		return nil
	}
	var changed bool
	var err error
	if time.Since(f.observed) > oneFrame {
		changed, err = f.observe(ctx, true)
	}
	if err == nil && (f.keep == "final" || f.keep == "steps" && changed) {
		_, _, err = f.shoot(ctx)
	}
	return err
}

// observe adds a frame unless the page is as it was. The frame has the
// screenshot of the one before, until shoot finds that it differs.
func (f *film) observe(ctx context.Context, acted bool) (changed bool, err error) {
	o, err := f.stage.session.Observe(ctx)
	if err != nil {
		return false, err
	}
	if f.observed = time.Now(); len(f.frames) > 0 {
		last := f.frames[len(f.frames)-1]
		if o.Screenshot = last.Screenshot; reflect.DeepEqual(o, last) {
			return false, nil
		}
	}
	if !acted {
		f.glances++
	}
	if !acted && f.glances > maxGlances && len(f.frames) > f.pinned {
		f.frames = f.frames[:len(f.frames)-1]
	}
	f.frames = append(f.frames, o)
	return true, nil
}

// shoot gives the last frame the page's present picture. The name is empty while
// a dialog is open.
func (f *film) shoot(ctx context.Context) (name string, isNew bool, err error) {
	last := f.frames[len(f.frames)-1]
	image, shown, err := f.capture(ctx, last)
	if err != nil || bytes.Equal(image, f.images[last.Screenshot]) {
		if err == nil {
			f.masks.noteScreenshot(last.Screenshot, shown) // more secrets may be known by now
		}
		return last.Screenshot, false, err
	}
	if len(f.frames) == f.pinned {
		f.frames = append(f.frames, last)
	}
	if image != nil {
		name = evidence.ScreenshotName(f.shots)
		f.images[name] = image
		f.masks.noteScreenshot(name, shown)
		f.shots++
		err = f.spotInjected(ctx, name)
	}
	f.frames[len(f.frames)-1].Screenshot = name
	if !slices.ContainsFunc(f.frames, func(o agent.Observation) bool { return o.Screenshot == last.Screenshot }) {
		delete(f.images, last.Screenshot)
		delete(f.masks.shown, last.Screenshot)
	}
	return name, true, err
}

// kept returns the observations and screenshots that are evidence.
func (f *film) kept() ([]agent.Observation, map[string][]byte) {
	images := map[string][]byte{}
	for i, frame := range f.frames {
		if wanted := f.keep == "steps" || f.keep == "final" && i == len(f.frames)-1; wanted && frame.Screenshot != "" {
			images[frame.Screenshot] = f.images[frame.Screenshot]
		} else {
			f.frames[i].Screenshot = ""
		}
	}
	f.stage.out.Shown = f.masks.collect()
	return f.frames, images
}
