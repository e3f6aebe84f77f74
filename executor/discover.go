package executor

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

// node is a node as the protocol names it.
type node struct {
	session devtools.Session
	id      cdp.BackendNodeID
}

const wholeTree int64 = -1

var frameTag = regexp.MustCompile(`<(iframe|frame|object|embed)\b`)

var pointerEvents = []string{
	"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "mouseenter", "mouseover", "dragstart", "drop",
	"contextmenu", "auxclick",
}

// Only the fields that are read are declared, which spares decoding the rest.
type (
	listeners struct {
		Listeners []struct {
			Type string            `json:"type"`
			Node cdp.BackendNodeID `json:"backendNodeId"`
		} `json:"listeners"`
	}
	treeNode struct {
		ID          cdp.BackendNodeID `json:"backendNodeId"`
		RootType    string            `json:"shadowRootType"`
		Children    []treeNode        `json:"children"`
		ShadowRoots []treeNode        `json:"shadowRoots"`
	}
	describedTree struct {
		Node treeNode `json:"node"`
	}
)

var (
	getListeners = cdp.Command[domdebugger.GetEventListenersParams, listeners]{Method: domdebugger.GetEventListeners.Method}
	describeTree = cdp.Command[dom.DescribeNodeParams, describedTree]{Method: dom.DescribeNode.Method}
)

// discovery is the coming answer to what only the protocol can see of a document.
type discovery struct {
	listeners devtools.Reply[listeners]
	// The markup shows whether there are closed roots far sooner than the tree does.
	markup devtools.Reply[dom.GetOuterHTMLResult]
}

func (w *world) discovery(ctx context.Context) (discovery, error) {
	if w.document == "" {
		var err error
		if w.document, err = w.pageDocument(ctx); err != nil {
			return discovery{}, err
		}
	}
	return discovery{
		devtools.Send(w.session, getListeners, domdebugger.GetEventListenersParams{
			ObjectID: w.document, Depth: new(wholeTree), Pierce: new(true),
		}),
		devtools.Send(w.session, dom.GetOuterHTML, dom.GetOuterHTMLParams{
			ObjectID: w.document, IncludeShadowDOM: new(true),
		}),
	}, nil
}

// discover tells a world what no script can find out, and what the page must not
// be altered to reveal: its closed shadow roots, and which elements listen for
// the pointer. It says whether there was anything to tell.
func (w *world) discover(ctx context.Context, found discovery) (bool, error) {
	markup, err := found.markup.Wait(ctx)
	if err != nil {
		return false, err
	}
	listed, err := found.listeners.Wait(ctx)
	if err != nil {
		return false, err
	}

	fresh := map[cdp.BackendNodeID]bool{}
	w.dropZones = map[cdp.BackendNodeID]bool{}
	for _, listener := range listed.Listeners {
		w.noteListener(listener.Type)
		if listener.Type == "drop" {
			w.dropZones[listener.Node] = true
		}
		if !w.registered[listener.Node] && slices.Contains(pointerEvents, listener.Type) {
			w.registered[listener.Node], fresh[listener.Node] = true, true
		}
	}
	// The list runs on into child frames. One of their nodes, once handed to this
	// world, would be a stranger in its own.
	needTree := len(fresh) > 0 && frameTag.MatchString(markup.OuterHTML)
	if closed := strings.Count(markup.OuterHTML, `<template shadowrootmode="closed"`); closed > 0 && !needTree {
		known, err := call[int](ctx, w, "closedRootCount")
		if err != nil {
			return false, err
		}
		needTree = known < closed
	}
	if !needTree {
		return len(fresh) > 0, w.registerNodes(ctx, slices.Collect(maps.Keys(fresh)))
	}
	tree, err := devtools.Call(ctx, w.session, describeTree, dom.DescribeNodeParams{
		ObjectID: w.document, Depth: new(wholeTree), Pierce: new(true),
	})
	if err != nil {
		return false, err
	}
	return true, w.registerNodes(ctx, tree.Node.pick(fresh, nil))
}

func (w *world) noteListener(event string) {
	w.listensForKeys = w.listensForKeys || strings.HasPrefix(event, "key")
	w.listensForInput = w.listensForInput || strings.HasSuffix(event, "input")
}

// windowListensForTyping says whether the window listens for keys or edits. Its listeners
// are not among the document's.
func (w *world) windowListensForTyping(ctx context.Context) (bool, error) {
	if w.window == "" && w.document != "" {
		result, err := devtools.Call(ctx, w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: "function () { return this.defaultView }", ObjectID: w.document,
		})
		if err != nil {
			return false, err
		}
		w.window = result.Result.ObjectID
	}
	if w.window == "" {
		return false, nil
	}
	listed, err := devtools.Call(ctx, w.session, getListeners, domdebugger.GetEventListenersParams{ObjectID: w.window})
	var window world
	for _, listener := range listed.Listeners {
		window.noteListener(listener.Type)
	}
	return window.listensForKeys || window.listensForInput, err
}

// pageDocument returns the document as the page's own scripts have it. Listing
// listeners through the isolated world's leaves Chromium 156 with broken
// wrappers, on which its collector crashes.
func (w *world) pageDocument(ctx context.Context) (runtime.RemoteObjectID, error) {
	if w.top {
		page := world{session: w.session} // without an id, it is the page's own
		return page.object(ctx, "document")
	}
	isolated, err := w.object(ctx, "document")
	if err != nil {
		return "", err
	}
	described, err := devtools.Call(ctx, w.session, describeTree, dom.DescribeNodeParams{ObjectID: isolated})
	if err != nil {
		return "", err
	}
	resolved, err := devtools.Call(ctx, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.ID})
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

// pick appends the closed roots and the wanted nodes of n's own document.
func (n treeNode) pick(wanted map[cdp.BackendNodeID]bool, picked []cdp.BackendNodeID) []cdp.BackendNodeID {
	if n.RootType == "closed" || wanted[n.ID] {
		picked = append(picked, n.ID)
	}
	for _, child := range slices.Concat(n.ShadowRoots, n.Children) {
		picked = child.pick(wanted, picked)
	}
	return picked
}

// registerNodes hands nodes to the world.
func (w *world) registerNodes(ctx context.Context, nodes []cdp.BackendNodeID) error {
	var resolving []devtools.Reply[dom.ResolveNodeResult]
	for _, id := range nodes {
		resolving = append(resolving, w.resolve(id))
	}
	for batch := range slices.Chunk(resolving, 1000) {
		var args []*runtime.CallArgument
		for _, reply := range batch {
			resolved, err := reply.Wait(ctx)
			if ignoreRefusal(err) != nil {
				return err
			}
			if err == nil && resolved.Object.ObjectID != "" {
				args = append(args, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
			}
		}
		w.passNodes("registerNodes", args...)
	}
	return nil
}

// registerFrame tells the world which of its iframes holds a child frame.
func (w *world) registerFrame(ctx context.Context, child cdp.FrameID) error {
	if w.knownFrames[child] {
		return nil
	}
	owner, err := devtools.Call(ctx, w.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child})
	if err != nil {
		return err
	}
	resolved, err := w.resolve(owner.BackendNodeID).Wait(ctx)
	if err != nil {
		return err
	}
	w.knownFrames[child] = true
	w.passNodes("registerFrame", &runtime.CallArgument{
		Value: encode(child),
	}, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
	return nil
}

func (w *world) resolve(id cdp.BackendNodeID) devtools.Reply[dom.ResolveNodeResult] {
	return devtools.Send(w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: id, ExecutionContextID: w.id})
}

// passNodes passes nodes to a function of the world, ahead of any later call.
func (w *world) passNodes(name string, args ...*runtime.CallArgument) {
	devtools.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "(...args) => forge." + name + "(...args)", UniqueContextID: w.uniqueID, Arguments: args,
	})
}
