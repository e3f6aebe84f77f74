package executor

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/browser/pagejs"
)

const (
	guardWorld   = "forge"
	scriptWorld  = "forge-scripts"
	guardBinding = "forgeGuard"
)

//go:embed js/*.js js/external/*.js
var scripts embed.FS

var (
	worldScript = sync.OnceValue(func() string { return pagejs.Bundle(pagejs.Sources(scripts, "js/*.js")...) })
	// externalScript also detects the actions of CDP clients and of people.
	externalScript = sync.OnceValue(func() string {
		return pagejs.Bundle(slices.Concat(pagejs.Sources(scripts, "js/*.js"), pagejs.Sources(scripts, "js/external/*.js"))...)
	})
)

// script is what runs in the executor's world of each document.
func (s *Session) script() string {
	switch {
	case !s.options.ExternalInput:
		return worldScript()
	case s.exposed.Load():
		return externalScript() + s.detectScript()
	}
	return externalScript()
}

// world is the executor's isolated world in one document: it shares the page's
// nodes, and none of its scripts' variables.
type world struct {
	session  devtools.Session
	id       runtime.ExecutionContextID
	uniqueID string
	frame    cdp.FrameID
	// top says that its frame is the tab's own.
	top bool

	// What the protocol has told the world, or found out about its document.
	document, window runtime.RemoteObjectID
	registered       map[cdp.BackendNodeID]bool
	knownFrames      map[cdp.FrameID]bool
	// listensForKeys says that some node listens for key events.
	listensForKeys bool
	// listensForInput says the same of a field's edits, and dropZones are the nodes that listen for drops.
	listensForInput bool
	dropZones       map[cdp.BackendNodeID]bool
	lastSnapshot    lastSnapshot
}

// answer is the coming result of a function in js/world.js.
type answer[T any] struct {
	name  string
	reply devtools.Reply[runtime.CallFunctionOnResult]
}

// ask calls a function of the world without waiting for it.
func ask[T any](w *world, name string, args ...any) answer[T] {
	list := string(encode(append([]any{}, args...)))
	return answer[T]{name, devtools.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "forge.callWithText",
		UniqueContextID:     w.uniqueID,
		Arguments:           []*runtime.CallArgument{{Value: encode(name)}, {Value: encode(list)}},
		AwaitPromise:        new(true),
	})}
}

func (a answer[T]) Wait(ctx context.Context) (T, error) {
	var value T
	result, err := a.reply.Wait(ctx)
	if err != nil {
		return value, err
	}
	if thrown := result.ExceptionDetails; thrown != nil {
		if thrown.Exception != nil {
			return value, fmt.Errorf("%s in the page: %s", a.name, thrown.Exception.Description)
		}
		return value, fmt.Errorf("%s in the page: %s", a.name, thrown.Text)
	}
	return value, json.Unmarshal([]byte(devtools.Decode[string](result.Result.Value)), &value)
}

func call[T any](ctx context.Context, w *world, name string, args ...any) (T, error) {
	return ask[T](w, name, args...).Wait(ctx)
}

// encode is for the executor's own arguments, which always encode.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// evaluate runs an expression in the world with a unique id, or with none in the page's own.
func evaluate(session devtools.Session, world, expression string) devtools.Reply[runtime.EvaluateResult] {
	return devtools.Send(session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, UniqueContextID: world})
}

// object returns a handle on what an expression gives.
func (w *world) object(ctx context.Context, expression string) (runtime.RemoteObjectID, error) {
	result, err := evaluate(w.session, w.uniqueID, expression).Wait(ctx)
	if err != nil {
		return "", err
	}
	return result.Result.ObjectID, nil
}

// worldOf returns a frame's world. It makes one in a document that began before
// the tab was prepared, or that runs no scripts at its start.
func (s *Session) worldOf(ctx context.Context, f *frame) (*world, error) {
	get := func() *world { return f.world }
	if w := read(s, get); w != nil {
		return w, nil
	}
	session := read(s, func() devtools.Session { return f.session })
	params := page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: guardWorld}
	if _, err := devtools.Call(ctx, session, page.CreateIsolatedWorld, params); err != nil {
		return nil, err
	}
	w := read(s, get)
	if w == nil {
		return nil, devtools.ErrDetached
	}
	_, err := w.object(ctx, s.script())
	return w, err
}

// worldAndChildren is worldOf, but also returns the frames inside, and tells the
// world which of its elements hold them.
func (s *Session) worldAndChildren(ctx context.Context, t *tab, f *frame) (*world, map[cdp.FrameID]*frame, error) {
	w, err := s.worldOf(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	children := maps.Clone(t.frames)
	maps.DeleteFunc(children, func(_ cdp.FrameID, child *frame) bool { return child.parent != f.id })
	s.mu.Unlock()
	for id := range children {
		if err := ignoreRefusal(w.registerFrame(ctx, id)); err != nil {
			return nil, nil, err
		}
	}
	return w, children, nil
}

// topWorld returns the active tab and its top document's world, once it has one.
func (s *Session) topWorld(ctx context.Context) (*tab, *world, error) {
	for {
		t, err := s.activeTab(ctx)
		if err != nil {
			return nil, nil, err
		}
		w, err := s.worldOf(ctx, read(s, t.top))
		if !devtools.Refused(err) {
			return t, w, err
		}
		replaced := func() bool { return s.active != t || t.top().world != nil }
		if _, err := s.await(ctx, time.Now().Add(waitRecheck), replaced); err != nil {
			return nil, nil, err
		}
	}
}

// ignoreRefusal is for work on a document that may have gone in the meantime.
func ignoreRefusal(err error) error {
	if devtools.Refused(err) {
		return nil
	}
	return err
}

// waitAll waits for calls to documents that may have gone in the meantime.
func waitAll[T any, R interface {
	Wait(context.Context) (T, error)
}](ctx context.Context, replies []R) error {
	for _, reply := range replies {
		if _, err := reply.Wait(ctx); ignoreRefusal(err) != nil {
			return err
		}
	}
	return nil
}
