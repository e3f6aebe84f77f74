package executor

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// dropState is what dropState in js/drop.js returns.
type dropState struct {
	// Accepted says that the page would take a drop where the files are.
	Accepted bool `json:"accepted"`
	Dropped  bool `json:"dropped"`
	// Taken says that an element took the drop, or that the page changed after it.
	Taken bool `json:"taken"`
}

// onlyTakesDrops says whether the target listens for drops itself, and holds no file field.
func (a *actionRun) onlyTakesDrops(ctx context.Context) (bool, error) {
	w := a.aim.world
	if a.aim.Now == nil || a.aim.Now.Editable {
		return true, nil
	}
	if has, err := call[bool](ctx, w, "holdsFileField"); has || err != nil {
		return false, err
	}
	object, err := w.object(ctx, "forge.armedElement()")
	if err != nil {
		return false, err
	}
	described, err := devtools.Call(ctx, w.session, describeTree, dom.DescribeNodeParams{ObjectID: object})
	return w.dropZones[described.Node.ID], err
}

// fileDrag is files on their way over a page.
type fileDrag struct {
	*actionRun
	paths []string
}

func (d fileDrag) send(ctx context.Context, kind input.DispatchDragEventType, at point) error {
	const anyOperation = -1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: d.paths, DragOperationsMask: anyOperation}
	event := input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}
	_, err := devtools.Call(ctx, d.aim.tab.session, input.DispatchDragEvent, event)
	return err
}

// hoverAt holds the files over a point, and says whether the target's document would take them there.
func (d fileDrag) hoverAt(ctx context.Context, at point) (accepted bool, err error) {
	const slowestOverlay = 500 * time.Millisecond
	ask[any](d.aim.world, "expectDrop")
	// A page may put up its real zone only once files are over it, and that must be entered too.
	for range 4 {
		sent := time.Now()
		if err := d.send(ctx, "dragOver", at); err != nil {
			return false, err
		}
		state, err := call[dropState](ctx, d.aim.world, "dropState", false)
		if accepted = state.Accepted; err != nil {
			return false, err
		}
		if wait := d.timersLeft(d.aim.tab, sent, slowestOverlay); wait > 0 && !accepted {
			if _, err := call[any](ctx, d.aim.world, "nextChange", wait); err != nil {
				return false, err
			}
		}
		if _, err := call[any](ctx, d.aim.world, "nextFrames", 1); err != nil {
			return false, err
		}
	}
	return accepted, nil
}

// dropFiles drags files onto the target, as from a file manager. accepted is false if
// the page turns them down, and nothing is dropped then.
func (a *actionRun) dropFiles(ctx context.Context, paths []string) (accepted bool, effect Effect, err error) {
	if a.aim.point == nil {
		return true, a.outOfReach(), nil
	}
	d, w, at := fileDrag{a, paths}, a.aim.world, *a.aim.point
	a.update(a.aim.tab.drawWhole)
	if _, err := call[any](ctx, w, "nextFrames", 2); err != nil {
		return false, Effect{}, err
	}
	// They come in at the window's corner, which shows whether the page accepts them just
	// anywhere. The browser does not carry this drag on into a frame.
	anywhere := true
	if !w.top {
		err = d.send(ctx, "dragEnter", at)
	} else if err = d.send(ctx, "dragEnter", point{}); err == nil {
		anywhere, err = d.hoverAt(ctx, point{})
	}
	if err == nil {
		accepted, err = d.hoverAt(ctx, at)
	}
	if err != nil {
		return false, Effect{}, err
	}
	if !accepted {
		// The browser would open a file that is dropped here.
		ask[any](w, "dropState", true)
		return false, noUpload, d.send(ctx, "dragCancel", at)
	}
	before := read(a.Session, func() int { return a.traffic.begun() })
	if err := d.send(ctx, "drop", at); err != nil {
		return true, done, err
	}
	if err := a.settle(ctx, w); err != nil {
		return true, done, err
	}
	state, err := call[dropState](ctx, w, "dropState", true)
	sent := read(a.Session, func() bool { return a.traffic.begun() != before })
	// The event guard reports on a drop only if it objects.
	a.guarded = a.guardObjected()
	if err == nil && !a.guarded && (!state.Dropped || anywhere && !state.Taken && !sent) {
		return true, noUpload, nil
	}
	return true, done, err
}

var noUpload = failed(agent.NotDelivered, "the target opened no file chooser, and took no dropped files")
