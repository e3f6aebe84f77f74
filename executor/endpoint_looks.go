package executor

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

// look is a moment at which a client learnt what a tab shows.
type look struct {
	*view
	tab    *tab
	client cdpproxy.ClientID
	kind   lookKind
	// The browser had it ready at made, and the client got it at answered.
	made, answered time.Time
	// withNodes says that a screenshot came with a DOM snapshot, as browser-use takes them for its model.
	withNodes bool
}

// lookState is what an endpoint knows of its clients' looks. It changes under the session's lock.
type lookState struct {
	// looks has the latest look of each tab, client and kind, the oldest first.
	looks []*look
	// acting is the latest command that may have changed a page, and actingIn its frame.
	acting   *cdpproxy.Command
	actingIn *frame
	// actions counts the actions whose target was as the client saw it, the latest of them at acted.
	actions int
	acted   time.Time
	// unusedScreenshots counts those that the next one replaced before any action.
	unusedScreenshots int
	// askedFor is the name in the latest locator since a look, in lower case.
	askedFor string
	// askedByRef says that a locator since then has named a node of Playwright's aria snapshot.
	askedByRef bool
}

// reviewWithLooks is [Endpoint.reviewWithExtensions], and also keeps what each client saw when it looked.
func (e *Endpoint) reviewWithLooks(c *cdpproxy.Command) func() {
	hold := e.reviewWithExtensions(c)
	t, f := e.frameOf(c.Target)
	if t == nil {
		return hold
	}
	e.s.mu.Lock()
	defer e.s.mu.Unlock()
	hasLooks := len(e.looks) > 0
	// A locator only matters where an earlier look could be taken for the action's source.
	if kind := lookKindOf(c); kind != noLook && (kind != locatorLook || hasLooks) {
		c.BeforeAnswer = func(result jsonv2.Value) {
			if kind != locatorLook || !gaveNoPlace(c, result) {
				e.takeLook(&look{tab: t, client: c.Client, kind: kind})
			}
		}
	}
	if !hasLooks {
		return hold
	}
	if c.Method == "DOM.getContentQuads" {
		layOut(t)
	}
	if c.Method == "Page.screencastFrameAck" {
		// More frames follow, and nothing says which of them a model gets.
		e.forgetLooks(func(l *look) bool { return l.tab == t && l.kind == screencastLook })
	}
	if scriptMatches(c, nameInSelector) {
		names := nameInSelector.FindAllSubmatch(c.Params, -1)
		e.askedFor = strings.ToLower(string(names[len(names)-1][1]))
	}
	e.askedByRef = e.askedByRef || len(c.Params) < maxActingScript && mentions(c, `"aria-ref"`)
	if !mayChangePage(c) {
		return hold
	}
	return func() {
		e.s.update(func() { e.acting, e.actingIn = c, f })
		e.findChanges(c, t)
		if hold != nil {
			hold()
		}
	}
}

// layOut brings a tab's layout up to date, ahead of the next command. DOM.getContentQuads
// does not, and until the next frame would give a place that the look at it does not show.
// The caller holds the session's lock.
func layOut(t *tab) {
	for _, f := range t.frames {
		if f.world != nil {
			evaluate(f.world.session, f.world.uniqueID, "void document.documentElement?.getBoundingClientRect()")
		}
	}
}

// forgetLooks needs the caller to hold the session's lock.
func (e *Endpoint) forgetLooks(which func(*look) bool) { e.looks = slices.DeleteFunc(e.looks, which) }

// takeLook reads a tab whose picture or snapshot the browser has just made. Read
// any earlier, it could lack a change that the client has seen.
func (e *Endpoint) takeLook(l *look) {
	l.made = time.Now()
	e.besideActiveTab(l.tab, func(ctx context.Context) (err error) {
		latest := read(e.s, func() *view { return e.latestOpenView(l.tab) })
		// Frameworks ask for several kinds at once, and one reading does for those.
		if latest != nil && latest.at.After(l.made) {
			l.view = latest
			return nil
		}
		if l.view, err = e.readView(ctx, l.tab); err == nil && latest != nil && latest.sameAs(l.view) {
			l.view = latest
		}
		return err
	})
	l.answered = time.Now()
	e.s.update(func() {
		e.pairUp(l)
		e.forgetLooks(func(old *look) bool {
			replaced := old.tab == l.tab && old.client == l.client && old.kind == l.kind
			if replaced && old.kind == screenshotLook && old.changes == nil {
				e.unusedScreenshots++
			}
			return replaced || !slices.Contains(e.s.tabs, old.tab)
		})
		if l.view != nil {
			e.looks = append(e.looks, l)
		}
		if l.kind.showsNodes() {
			e.askedFor, e.askedByRef = "", false
		}
		// The client has seen what the pointer's arrival did.
		if l.kind == scriptLook {
			e.inputStateOf(l.tab).arrival = nil
		}
	})
}

// pairUp notes that a screenshot and a DOM snapshot were taken together. The caller holds the session's lock.
func (e *Endpoint) pairUp(l *look) {
	for _, other := range e.looks {
		together := other.tab == l.tab && other.client == l.client && l.answered.Sub(other.answered) < maxLookTime
		switch {
		case together && l.kind == screenshotLook && other.kind == domSnapshotLook:
			l.withNodes = true
		case together && l.kind == domSnapshotLook && other.kind == screenshotLook:
			other.withNodes = true
		}
	}
}

// latestOpenView returns a tab's latest view, unless an action has followed it. The
// caller holds the session's lock.
func (e *Endpoint) latestOpenView(t *tab) *view {
	for _, l := range slices.Backward(e.looks) {
		if l.tab == t && l.changes == nil {
			return l.view
		}
	}
	return nil
}

// besideActiveTab is [Endpoint.inTab] for work that does not make a tab the one that clients work in.
func (e *Endpoint) besideActiveTab(t *tab, work func(context.Context) error) {
	s := e.s
	active := read(s, func() *tab { return s.active })
	e.inTab(t, func(ctx context.Context) error {
		defer s.update(func() {
			if s.active == t && t.dialog == nil && slices.Contains(s.tabs, active) {
				s.active = active
			}
		})
		return s.interruptibly(ctx, work)
	})
}

func (e *Endpoint) readView(ctx context.Context, t *tab) (*view, error) {
	began := time.Now()
	documents, err := e.s.readFrame(ctx, t, read(e.s, t.top), noOffset, nil)
	if err != nil {
		return nil, err
	}
	return &view{documents: documents, at: began}, nil
}

// findChanges finds what pages have changed by themselves since the looks at them, just
// before a command in one tab may change any of them.
func (e *Endpoint) findChanges(c *cdpproxy.Command, in *tab) {
	tabs := read(e.s, func() []*tab { return slices.Clone(e.s.tabs) })
	for _, t := range tabs {
		if read(e.s, func() *view { return e.latestOpenView(t) }) == nil {
			continue
		}
		e.besideActiveTab(t, func(ctx context.Context) error {
			open := read(e.s, func() []*view { return e.openViews(t) })
			if len(open) == 0 {
				return nil
			}
			if t == in {
				e.announceKey(c, open[len(open)-1])
			}
			return e.compareViews(ctx, t, open)
		})
	}
}

// openViews returns the views of a tab that no action has followed. The caller holds the session's lock.
func (e *Endpoint) openViews(t *tab) (open []*view) {
	for _, l := range e.looks {
		if l.tab == t && l.changes == nil && !slices.Contains(open, l.view) {
			open = append(open, l.view)
		}
	}
	return open
}

// announceKey sets off the mutations that wait for an action, if the command is a key that
// activates the focused control. They see a pointer coming by themselves.
func (e *Endpoint) announceKey(c *cdpproxy.Command, v *view) {
	if c.Method != "Input.dispatchKeyEvent" || len(e.s.options.Scripts) == 0 {
		return
	}
	if key := devtools.DecodeEach[inputParams](c.Params).name(); key == "Enter" || key == " " {
		for _, document := range v.documents {
			ask[any](document.world, "probe", nil, "", true)
		}
	}
}

func (e *Endpoint) compareViews(ctx context.Context, t *tab, open []*view) error {
	later, err := e.readView(ctx, t)
	if err != nil {
		return err
	}
	later.index()
	changes := map[*view]*viewChanges{}
	var asked []clockAnswer
	for _, v := range open {
		changes[v] = v.compare(later)
		asked = append(asked, v.askAboutClocks(changes[v])...)
		if !v.sameAs(later) {
			changes[v].page = new(e.s.history.record(v.documents))
			e.copyRefs()
		}
	}
	for _, a := range asked {
		byClocks, err := a.Wait(ctx)
		if err != nil {
			return err
		}
		for i, now := range a.controls {
			a.changes.altered[now] = !byClocks[i]
		}
	}
	e.s.update(func() {
		for v, found := range changes {
			found.actions = e.actions
			v.changes = found
		}
	})
	return nil
}
