package executor

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (p point) in(b agent.Box) bool {
	// Boxes are rounded to whole pixels.
	return p.X >= b.X-1 && p.X <= b.X+b.Width+1 && p.Y >= b.Y-1 && p.Y <= b.Y+b.Height+1
}

func pointAt(x, y *float64) *point {
	if x == nil || y == nil {
		return nil
	}
	return &point{*x, *y}
}

// aim is an action's target, found and guarded.
type aim struct {
	agent.Target
	tab *tab
	// world holds the target. It is nil when the action has none, or it is gone.
	world *world
	point *point
	// scrolled says that a page moved to bring the target into view.
	scrolled bool
	// throughCover says that a click is made by a script, and not by the pointer.
	throughCover bool
}

// ClickThroughCover has the click that was last aimed made as a script makes it, whatever covers its target.
func (s *Session) ClickThroughCover() { s.aimed.throughCover = true }

// inputMethod is how an action reaches its target. It is part of js/aim.js's Request.
type inputMethod struct {
	By       string `json:"by"`
	Until    string `json:"until"`
	Submits  bool   `json:"submits"`
	Announce bool   `json:"announce"`
}

// clickEvents are those of which one completes a click, by its button.
const clickEvents = "click auxclick contextmenu"

// pointerOnly finds a target for the pointer, and leaves the guard alone.
var pointerOnly = inputMethod{By: "pointer"}

// aimResult is the page's answer to an aim, a probe or a lift.
type aimResult struct {
	ID        int             `json:"id"`
	Now       *agent.Element  `json:"now"`
	Point     *point          `json:"point"`
	Scrolled  bool            `json:"scrolled"`
	Cover     *agent.Identity `json:"cover"`
	Activates *agent.Identity `json:"activates"`
	Missing   []string        `json:"missing"`
	Frame     cdp.FrameID     `json:"frame"`
}

// inputMethodOf returns how an action reaches its target, and false if it has none.
func (s *Session) inputMethodOf(action agent.Action) (inputMethod, bool) {
	announce := len(s.options.Scripts) > 0
	seen := s.history.seen[action.Ref]
	pointer := inputMethod{By: "pointer", Until: "click", Submits: true, Announce: announce}
	keyboard := inputMethod{By: "keyboard", Until: "keydown beforeinput", Announce: announce}
	switch action.Kind {
	case agent.Click:
		if action.Button == agent.Right || action.Button == agent.Middle {
			pointer.Until, pointer.Submits = clickEvents, false
		}
		return pointer, true
	case agent.Hover:
		return pointerOnly, true
	case agent.Drag:
		return inputMethod{By: "pointer", Until: "mousedown"}, true
	case agent.Type:
		return keyboard, true
	case agent.Press:
		key, _ := parseKey(action.Key)
		keyboard.Submits = key.Key == "Enter"
		return keyboard, true
	case agent.Select:
		if seen != nil && seen.Tag == "select" {
			keyboard.Until = "keydown mousedown"
			return keyboard, true
		}
		return pointer, true
	case agent.Upload:
		if seen != nil && seen.Type == "file" {
			return inputMethod{By: "none", Until: "click"}, true
		}
		return pointer, true
	case agent.Scroll:
		return inputMethod{By: "none", Until: "click"}, action.Ref != ""
	}
	return inputMethod{}, false
}

// Aim finds an action's target as it is now, brings it into view and hit-tests
// it. It accepts any action, however malformed, and precedes every [Session.Do].
func (s *Session) Aim(ctx context.Context, action agent.Action) (agent.Target, error) {
	found := &aim{}
	err := s.interruptibly(ctx, func(ctx context.Context) (err error) {
		s.update(func() { s.guard = guardState{} })
		found, err = s.aimAction(ctx, action)
		return err
	})
	if errors.Is(err, errDialog) {
		// A frozen page cannot have changed, and Do says why the action fails.
		found = &aim{}
		if seen := s.history.seen[action.Ref]; seen != nil {
			found.Seen, found.Now = &seen.Element, &seen.Element
		}
		s.mu.Lock()
		if s.active != nil {
			found.Dialog = s.active.dialog
		}
		s.mu.Unlock()
	} else if err != nil {
		return agent.Target{}, labError(ctx, err)
	}
	if found.point != nil {
		found.Point = &[2]float64{found.point.X, found.point.Y}
	}
	s.aimed = found
	return found.Target, nil
}

func (s *Session) aimAction(ctx context.Context, action agent.Action) (*aim, error) {
	if action.Kind == agent.Reload || action.Kind == agent.Forward {
		t, err := s.activeTab(ctx)
		if err != nil {
			return nil, err
		}
		load, err := s.loadOf(ctx, t, action.Kind)
		return &aim{Target: agent.Target{Loads: load}}, err
	}
	how, targeted := s.inputMethodOf(action)
	if !targeted {
		return &aim{}, nil
	}
	switch {
	case action.Phase == agent.Up:
		return s.aimRelease(ctx, action)
	case match.TypesAtFocus(action):
		return s.aimAtFocus(ctx, how)
	case action.Kind == agent.Click && action.Phase == agent.Down && action.X == nil:
		action.X, action.Y = new(s.held.pointer.X), new(s.held.pointer.Y)
	}
	var drop *aim
	if action.Kind == agent.Drag {
		var err error
		if drop, err = s.aimAt(ctx, action.To, pointAt(action.ToX, action.ToY), inputMethod{By: "none"}); err != nil {
			return nil, err
		}
	}
	found, err := s.aimAt(ctx, action.Ref, pointAt(action.X, action.Y), how)
	if err == nil && drop != nil && drop.Now != nil {
		found.Activates = &drop.Now.Identity
	}
	if err == nil && action.Kind == agent.Hover && s.held.button != nil {
		// A drag goes wherever it is led, and changes the page as it does.
		found.Cover = nil
		if action.Ref == "" {
			found.Target = agent.Target{}
		}
	}
	if err == nil && action.Button == agent.Right {
		found.Activates = nil
	}
	return found, err
}

// aimAt aims at a ref, else at a point, else for the keyboard at the focus.
func (s *Session) aimAt(ctx context.Context, ref string, at *point, how inputMethod) (*aim, error) {
	switch {
	case ref != "":
		if seen := s.history.seen[ref]; seen != nil {
			return s.aimAtSeen(ctx, seen, how)
		}
	case at != nil || how.By == "keyboard":
		found, err := s.aimAtWhateverIsThere(ctx, at, how)
		if devtools.Refused(err) {
			return &aim{}, nil
		}
		return found, err
	}
	return &aim{}, nil
}

func (s *Session) aimAtSeen(ctx context.Context, seen *seenElement, how inputMethod) (*aim, error) {
	found, err := s.locate(ctx, seen, how, nil)
	if err != nil || found.point == nil {
		return found, err
	}
	return found, s.liftToTop(ctx, found, seen.frame)
}

// locate asks an element's own frame for it. at, if given, is in that frame's coordinates.
func (s *Session) locate(ctx context.Context, seen *seenElement, how inputMethod, at *point) (*aim, error) {
	found := &aim{Target: agent.Target{Seen: &seen.Element}, tab: seen.tab}
	request := struct {
		inputMethod
		ID      int           `json:"id"`
		Seen    agent.Element `json:"seen"`
		LastID  int           `json:"lastId"`
		Elapsed float64       `json:"elapsed"`
		Timeout int64         `json:"timeout"`
		At      *point        `json:"at,omitempty"`
	}{how, seen.id, seen.Element, seen.lastID, time.Since(seen.at).Seconds(), s.options.Settle.Milliseconds(), at}
	request.Seen.Box = seen.local

	w := read(s, func() *world {
		if s.active != seen.tab || seen.tab.frames[seen.frame.id] != seen.frame {
			return nil
		}
		return seen.frame.world
	})
	if w == nil {
		return found, nil
	}
	if w != seen.world {
		// A page that reloaded behind the agent's back may hold a twin. A page that
		// the agent has since observed, or one at another address, is another page.
		if seen.observation != s.history.observations {
			return found, nil
		}
		documents, err := s.readFrame(ctx, seen.tab, seen.frame, noOffset, nil)
		if err != nil || documents[0].URL != seen.url {
			return found, ignoreRefusal(err)
		}
		request.ID, request.LastID = 0, -1
	}
	result, err := call[aimResult](ctx, w, "aim", request)
	if err != nil || result.Now == nil {
		return found, ignoreRefusal(err)
	}
	result.Now.Ref, result.Now.Box = seen.Ref, noOffset.box(result.Now.Box)
	found.Now, found.Cover, found.Activates, found.Missing = result.Now, result.Cover, result.Activates, result.Missing
	found.world, found.point, found.scrolled = w, result.Point, result.Scrolled
	return found, nil
}

// liftToTop carries an aim's point from its frame to the top document, and
// hit-tests it in every document on the way.
func (s *Session) liftToTop(ctx context.Context, found *aim, f *frame) error {
	for {
		var parent *frame
		w := read(s, func() *world {
			if parent = found.tab.frames[f.parent]; parent == nil {
				return nil
			}
			return parent.world
		})
		if w == nil {
			return nil
		}
		lifted, err := call[aimResult](ctx, w, "lift", f.id, found.point, found.scrolled)
		if err != nil || lifted.Point == nil {
			found.point = nil
			return ignoreRefusal(err)
		}
		found.Now.Box = placement{lifted.Point.X - found.point.X, lifted.Point.Y - found.point.Y, 1, 1}.box(found.Now.Box)
		found.point, found.scrolled, f = lifted.Point, lifted.Scrolled, parent
		if lifted.Cover != nil {
			found.Cover = lifted.Cover
		}
	}
}

// probe finds what is under a point, or has the focus if at is nil, in whichever frame.
// local is the point in that frame.
func (s *Session) probe(ctx context.Context, at *point, how inputMethod) (t *tab, w *world, there aimResult, local *point, err error) {
	t, w, err = s.topWorld(ctx)
	for local = at; err == nil; local = there.Point {
		if there, err = call[aimResult](ctx, w, "probe", local, how.Until, how.Announce); err != nil {
			break
		}
		inner := read(s, func() *frame { return t.frames[there.Frame] })
		if inner == nil {
			break
		}
		w, err = s.worldOf(ctx, inner)
	}
	return t, w, there, local, err
}

// aimAtWhateverIsThere aims at what is under a point, or has the focus if at is nil.
func (s *Session) aimAtWhateverIsThere(ctx context.Context, at *point, how inputMethod) (*aim, error) {
	t, w, there, local, err := s.probe(ctx, at, how)
	if err != nil {
		return nil, err
	}

	how.Announce = false
	meant := s.history.seen[s.history.refs[nodeKey{w, there.ID}]]
	if at != nil && (meant == nil || meant.observation != s.history.observations || meant.Covered || !at.in(meant.Box)) {
		// The agent aimed at what it saw there, which is not what is there now.
		if shown := s.history.at(*at); shown != nil {
			meant = shown
		}
	}
	if meant == nil {
		return &aim{Target: agent.Target{Now: there.Now}, tab: t, world: w, point: at}, nil
	}
	if at != nil && meant.frame.id != w.frame {
		local = &point{-1, -1}
	}
	if at == nil {
		// Keys go to the focus, wherever it is and whatever lies over it.
		how.By = "focus"
	}
	found, err := s.locate(ctx, meant, how, local)
	found.point = at
	return found, err
}
