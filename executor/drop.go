package executor

import (
	"context"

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

// dropFiles drags files onto the target, as from a file manager. accepted is false if
// the page turns them down, and nothing is dropped then.
func (a *actionRun) dropFiles(ctx context.Context, paths []string) (accepted bool, effect Effect, err error) {
	if a.aim.point == nil {
		return true, a.outOfReach(), nil
	}
	const copyOperation = 1
	w, at := a.aim.world, *a.aim.point
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: copyOperation}
	send := func(kind input.DispatchDragEventType) error {
		event := input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}
		_, err := devtools.Call(ctx, a.aim.tab.session, input.DispatchDragEvent, event)
		return err
	}
	a.update(a.aim.tab.drawWhole)
	ask[any](w, "expectDrop")
	// A page may put up its real zone only once files are over it.
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver", "dragOver"} {
		if _, err := call[any](ctx, w, "nextFrames", 1); err != nil {
			return false, Effect{}, err
		}
		if err := send(kind); err != nil {
			return false, Effect{}, err
		}
	}
	state, err := call[dropState](ctx, w, "dropState", false)
	if err != nil {
		return false, Effect{}, err
	}
	if !state.Accepted {
		// The browser would open a file that is dropped here.
		ask[any](w, "dropState", true)
		return false, noUpload, send("dragCancel")
	}
	before := read(a.Session, func() int { return a.traffic.activity })
	if err := send("drop"); err != nil {
		return true, done, err
	}
	if err := a.settle(ctx, w); err != nil {
		return true, done, err
	}
	state, err = call[dropState](ctx, w, "dropState", true)
	if err == nil && (!state.Dropped || !state.Taken && read(a.Session, func() bool { return a.traffic.activity == before })) {
		return true, noUpload, nil
	}
	return true, done, err
}

var noUpload = failed(agent.NotDelivered, "the target opened no file chooser, and took no dropped files")
