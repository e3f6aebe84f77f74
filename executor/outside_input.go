package executor

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

const (
	// A press this long after the pointer's arrival was decided on after it.
	arrivalLifetime = 5 * time.Second
	// A held pointer that moves further than this many pixels is dragging.
	dragThreshold = 5
)

// hands is the state of a client's pointer and keyboard in one tab.
type hands struct {
	arrival *point
	arrived time.Time
	// pressed is where the button went down, while it is down.
	pressed  *point
	dragging bool
	// keyDown says that a key is down, whose character may yet come.
	keyDown bool
	// The rest of a refused click or stroke is withheld like its start.
	clickRefused, keyRefused bool
	// unacknowledged counts the input that the page has not handled yet.
	unacknowledged int
}

// handsOn needs the caller to hold the session's lock.
func (e *Endpoint) handsOn(t *tab) *hands {
	if e.hands[t] == nil {
		e.hands[t] = &hands{}
	}
	return e.hands[t]
}

// inputParams has the fields of all the Input commands that are reviewed.
type inputParams struct {
	Type      string  `json:"type"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
	Button    string  `json:"button"`
	Clicks    int     `json:"clickCount"`
	Key       string  `json:"key"`
	Code      string  `json:"code"`
	KeyCode   int     `json:"windowsVirtualKeyCode"`
	Text      string  `json:"text"`
	Modifiers int64   `json:"modifiers"`
}

// tracking is the Tracking of js/outside/track.js.
type tracking struct {
	At      *point `json:"at"`
	Until   string `json:"until"`
	Arrives bool   `json:"arrives"`
	Arrived bool   `json:"arrived"`
	Submits bool   `json:"submits"`
	Enforce bool   `json:"enforce"`
	DryRun  bool   `json:"dryRun"`
}

// contact is the control that an action reaches, if any.
type contact struct {
	sighting
	// Seen is what was there before the pointer arrived, if that differs.
	Seen *agent.Element `json:"seen"`
	// Text is what the control holds, unmasked.
	Text  string `json:"text"`
	world *world
}

// motion is one input command under review.
type motion struct {
	*Endpoint
	*hands
	inputParams
	command *cdpproxy.Command
	tab     *tab
	frame   *frame
}

// input reviews mouse, drag and key commands. Touches are judged in the page, by
// the clicks that they cause.
func (e *Endpoint) input(c *cdpproxy.Command, t *tab, f *frame) (hold func()) {
	m := &motion{e, read(e.s, func() *hands { return e.handsOn(t) }), devtools.DecodeEach[inputParams](c.Params), c, t, f}
	work := map[string]func(){
		"mouseMoved": m.move, "mousePressed": m.press, "mouseReleased": m.release, "drop": m.release,
		"keyDown": m.strike, "rawKeyDown": m.strike, "char": m.strike, "keyUp": m.lift,
	}[m.Type]
	if c.Method == "Input.insertText" {
		work = m.strike
	}
	if work == nil {
		e.s.update(func() { e.shown = nil })
		return nil
	}
	return func() {
		work()
		// The page acknowledges a move only with its next frame.
		if c.Result == nil && m.Type != "mouseMoved" {
			e.s.update(func() { m.unacknowledged++ })
			c.Answered = func(result jsonv2.Value) jsonv2.Value {
				e.s.update(func() { m.unacknowledged-- })
				return result
			}
		}
	}
}

func (m *motion) withhold(refused bool) {
	if refused {
		m.command.Result = cdpproxy.Empty
	}
}

// track finds what the input would reach, once earlier input has had its effect.
func (m *motion) track(request tracking) (found contact, ok bool) {
	s := m.s
	request.Enforce, request.DryRun = m.referee.Enforce, m.referee.DryRun
	ok = m.on(m.tab, func(ctx context.Context) error {
		return s.attend(ctx, func(ctx context.Context) error {
			_, err := s.await(ctx, never, func() bool { return m.unacknowledged == 0 || !slices.Contains(s.tabs, m.tab) })
			for f := m.frame; f != nil && err == nil; f = read(s, func() *frame { return m.tab.frames[found.Frame] }) {
				var w *world
				if w, err = m.knownWorld(ctx, f); err == nil {
					found, err = call[contact](ctx, w, "track", request)
					found.world, request.At = w, found.Point
				}
			}
			return err
		})
	})
	if !request.Arrives {
		s.update(func() { s.guard = guardNews{} })
	}
	return found, ok
}

// knownWorld returns a frame's world, which knows the frames inside it.
func (m *motion) knownWorld(ctx context.Context, f *frame) (*world, error) {
	w, err := m.s.worldOf(ctx, f)
	var children []cdp.FrameID
	m.s.mu.Lock()
	for id, child := range m.tab.frames {
		if child.parent == f.id {
			children = append(children, id)
		}
	}
	m.s.mu.Unlock()
	for _, id := range children {
		if err == nil {
			err = ignoreRefusal(w.adopt(ctx, id))
		}
	}
	return w, err
}

// deedOn aims an action at a contact. The caller holds the session's lock.
func (e *Endpoint) deedOn(found contact, action agent.Action) deed {
	d := deed{action: action, node: nodeKey{found.world, found.ID}}
	d.target = agent.Target{Seen: found.Seen, Now: found.Now, Cover: found.Cover, Activates: found.Activates, Missing: found.Missing}
	if found.Seen == nil {
		d.target.Seen = found.Now
	}
	for _, element := range []*agent.Element{found.Seen, found.Now} {
		if element != nil {
			// A control that no observation has held has no ref of the usual kind.
			if element.Ref = e.refs[d.node]; element.Ref == "" {
				element.Ref = "n" + strconv.Itoa(found.ID)
			}
			element.Box, d.action.Ref = unmoved.box(element.Box), element.Ref
		}
	}
	return d
}

func (m *motion) move() {
	at := point{m.X, m.Y}
	if from := read(m.s, func() *point { return m.pressed }); from != nil {
		if read(m.s, func() bool { return !m.dragging && !m.clickRefused }) && math.Hypot(at.X-from.X, at.Y-from.Y) > dragThreshold {
			m.track(tracking{At: from})
			m.s.update(func() { m.dragging = true })
		}
		return
	}
	// The page is recorded as the client saw it, before the pointer can change it.
	m.look(m.tab)
	m.track(tracking{At: &at, Arrives: true})
	m.s.update(func() { m.arrival, m.arrived = &at, time.Now() })
}

func (m *motion) press() {
	at := point{m.X, m.Y}
	arrived := read(m.s, func() bool { return m.arrival != nil && *m.arrival == at && time.Since(m.arrived) < arrivalLifetime })
	if m.Button != "left" && m.Button != "middle" {
		// It activates nothing, but the guard must let it by.
		m.track(tracking{At: &at})
		m.s.update(func() { m.clickRefused, m.shown = false, nil })
		return
	}
	if !arrived && m.Clicks < 2 {
		m.look(m.tab)
	}
	found, ok := m.track(tracking{At: &at, Until: "click auxclick", Arrived: arrived})
	m.s.update(func() {
		if m.arrival, m.pressed, m.dragging, m.clickRefused = nil, &at, false, false; !ok {
			return // if the click arrives after all, the page has it judged
		}
		d := m.deedOn(found, agent.Action{Kind: agent.Click})
		if d.target.Point = &[2]float64{at.X, at.Y}; d.action.Ref == "" {
			d.action.X, d.action.Y = &at.X, &at.Y
		}
		continues := m.Clicks > 1 && m.latest.action.Kind == agent.Click && m.latest.node == d.node
		if m.Clicks > 1 {
			d.action.Clicks = min(m.Clicks, 3)
		}
		m.clickRefused = m.refuses(d, continues)
	})
}

// refuses judges the action that this input begins, and withholds a refused one.
// The caller holds the session's lock.
func (m *motion) refuses(d deed, continues bool) bool {
	allowed, _ := m.rule(m.tab, d, continues)
	if m.withhold(!allowed); !allowed {
		// The page must not take a later touch for input that has been judged.
		ask[any](d.node.world, "retract")
	}
	return !allowed
}

// release ends a click, or judges where a drag ends.
func (m *motion) release() {
	var from *point
	var dragged bool
	m.s.update(func() {
		m.withhold(m.clickRefused)
		from, dragged = m.pressed, m.dragging && m.latest.action.Kind == agent.Click
		m.pressed, m.dragging = nil, false
	})
	if !dragged {
		return
	}
	zone, _ := m.track(tracking{At: &point{m.X, m.Y}})
	m.s.update(func() {
		d := m.latest
		d.action.Kind, d.action.ToX, d.action.ToY = agent.Drag, &m.X, &m.Y
		if zone.Now != nil {
			d.target.Activates = &zone.Now.Identity
		}
		switch allowed, _ := m.rule(m.tab, d, true); {
		case allowed:
		case m.Type == "drop":
			m.command.Params = devtools.With(m.command.Params, "type", "dragCancel")
		default:
			m.command.Params = devtools.With(devtools.With(m.command.Params, "x", from.X), "y", from.Y)
		}
	})
}
