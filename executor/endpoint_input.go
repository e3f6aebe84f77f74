package executor

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/trial"
)

const (
	// A press this long after the pointer's arrival was decided on after it.
	arrivalLifetime = 5 * time.Second
	// A held pointer that moves further than this many pixels is dragging.
	dragThreshold = 5
)

// inputState is the state of a client's pointer and keyboard in one tab.
type inputState struct {
	arrival *point
	arrived time.Time
	// pressed is where the button went down, while it is down.
	pressed  *point
	dragging bool
	// followed is where the latest press was sent instead, because its control had moved.
	followed *point
	// keyDown says that a key is down, whose character may yet come.
	keyDown bool
	// The rest of a refused click or stroke is withheld like its start.
	clickRefused, keyRefused bool
	// unacknowledged counts the input that the page has not handled yet.
	unacknowledged int
}

// inputStateOf needs the caller to hold the session's lock.
func (e *Endpoint) inputStateOf(t *tab) *inputState {
	if e.inputState[t] == nil {
		e.inputState[t] = &inputState{}
	}
	return e.inputState[t]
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
	Dragged   struct {
		Files []string `json:"files"`
	} `json:"data"`
}

// trackRequest is the TrackRequest of js/external/track.js.
type trackRequest struct {
	At      *point `json:"at"`
	Until   string `json:"until"`
	Arrives bool   `json:"arrives"`
	Arrived bool   `json:"arrived"`
	Submits bool   `json:"submits"`
	Enforce bool   `json:"enforce"`
	DryRun  bool   `json:"dryRun"`
}

// inputTarget is the control that an action reaches, if any.
type inputTarget struct {
	aimResult
	// Seen is what was there before the pointer arrived, if that differs.
	Seen *agent.Element `json:"seen"`
	// Text is what the control holds, unmasked.
	Text  string `json:"text"`
	world *world
}

// inputReview is one input command under review.
type inputReview struct {
	*Endpoint
	*inputState
	inputParams
	command *cdpproxy.Command
	tab     *tab
	frame   *frame
}

// input reviews mouse, drag and key commands. Touches are judged in the page, by
// the clicks that they cause.
func (e *Endpoint) input(c *cdpproxy.Command, t *tab, f *frame) (hold func()) {
	m := &inputReview{Endpoint: e, inputParams: devtools.DecodeEach[inputParams](c.Params), command: c, tab: t, frame: f}
	m.inputState = read(e.s, func() *inputState { return e.inputStateOf(t) })
	work := map[string]func(){
		"mouseMoved": m.reviewMove, "mousePressed": m.reviewPress,
		"mouseReleased": m.reviewRelease, "drop": m.reviewRelease,
		"keyDown": m.reviewKey, "rawKeyDown": m.reviewKey, "char": m.reviewKey, "keyUp": m.reviewKeyUp,
	}[m.Type]
	if c.Method == "Input.insertText" {
		work = m.reviewKey
	} else if m.Type == "drop" && len(m.Dragged.Files) > 0 {
		work = m.reviewFileDrop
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

func (m *inputReview) withhold(refused bool) {
	if refused {
		m.command.Result = cdpproxy.Empty
	}
}

// track finds what the input would reach, once earlier input has had its effect.
func (m *inputReview) track(request trackRequest) (found inputTarget, ok bool) {
	s := m.s
	request.Enforce, request.DryRun = m.hooks.Enforce, m.hooks.DryRun
	ok = m.inTab(m.tab, func(ctx context.Context) error {
		return s.interruptibly(ctx, func(ctx context.Context) error {
			_, err := s.await(ctx, never, func() bool { return m.unacknowledged == 0 || !slices.Contains(s.tabs, m.tab) })
			for f := m.frame; f != nil && err == nil; f = read(s, func() *frame { return m.tab.frames[found.Frame] }) {
				var w *world
				if w, _, err = s.worldAndChildren(ctx, m.tab, f); err == nil {
					found, err = call[inputTarget](ctx, w, "track", request)
					found.world = w
					request.At = found.Point
				}
			}
			return err
		})
	})
	if !request.Arrives {
		s.update(func() { s.guard = guardState{} })
	}
	return found, ok
}

// actionOn aims an action at a control. The caller holds the session's lock.
func (e *Endpoint) actionOn(found inputTarget, action agent.Action) clientAction {
	d := clientAction{action: action, node: nodeKey{found.world, found.ID}}
	d.target = agent.Target{
		Seen: cmp.Or(found.Seen, found.Now), Now: found.Now,
		Cover: found.Cover, Activates: found.Activates, Missing: found.Missing,
	}
	for _, element := range []*agent.Element{found.Seen, found.Now} {
		if element != nil {
			// A control that no observation has held has no ref of the usual kind.
			element.Ref = cmp.Or(e.refs[d.node], "n"+strconv.Itoa(found.ID))
			element.Box = noOffset.box(element.Box)
			d.action.Ref = element.Ref
		}
	}
	return d
}

func (m *inputReview) reviewMove() {
	at := point{m.X, m.Y}
	if from := read(m.s, func() *point { return m.pressed }); from != nil {
		mayBeginDrag := read(m.s, func() bool { return !m.dragging && !m.clickRefused })
		if mayBeginDrag && math.Hypot(at.X-from.X, at.Y-from.Y) > dragThreshold {
			m.track(trackRequest{At: from})
			m.s.update(func() { m.dragging = true })
		}
		return
	}
	// The page is recorded as the client saw it, before the pointer can change it.
	m.recordPage(m.tab)
	m.track(trackRequest{At: &at, Arrives: true})
	m.s.update(func() { m.arrival, m.arrived = &at, time.Now() })
}

func (m *inputReview) reviewPress() {
	at := point{m.X, m.Y}
	arrived := read(m.s, func() bool {
		return m.arrival != nil && *m.arrival == at && time.Since(m.arrived) < arrivalLifetime
	})
	if m.Button != "left" && m.Button != "middle" && m.Button != "right" {
		// It activates nothing, but the guard must let it by.
		m.track(trackRequest{At: &at})
		m.s.update(func() { m.clickRefused, m.shown, m.followed = false, nil, nil })
		return
	}
	if !arrived && m.Clicks < 2 {
		m.recordPage(m.tab)
	}
	found, ok := m.track(trackRequest{At: &at, Until: clickEvents, Arrived: arrived})
	followed := read(m.s, func() *point { return m.followed })
	if m.Clicks < 2 {
		followed = m.followMoved(found, at)
	}
	if followed != nil {
		m.sendTo(*followed)
		found, ok = m.track(trackRequest{At: followed, Until: clickEvents, Arrived: m.Clicks < 2})
	}
	m.s.update(func() {
		m.arrival, m.pressed, m.followed = nil, &at, followed
		m.dragging, m.clickRefused = false, false
		if !ok {
			return // if the click arrives after all, the page has it judged
		}
		d := m.actionOn(found, agent.Action{Kind: agent.Click, Modifiers: modifiersIn(m.Modifiers)})
		if m.Button != "left" {
			d.action.Button, d.target.Missing = agent.Button(m.Button), nil
		}
		d.target.Point = &[2]float64{at.X, at.Y}
		if followed != nil {
			d.target.Point, d.comparison.Check = &[2]float64{followed.X, followed.Y}, trial.ComparedWithLook
		}
		if d.action.Ref == "" {
			d.action.X, d.action.Y = &at.X, &at.Y
		}
		continues := m.Clicks > 1 && m.latest.action.Kind == agent.Click && m.latest.node == d.node
		if m.Clicks > 1 {
			d.action.Clicks = min(m.Clicks, 3)
		}
		m.clickRefused = m.refuses(d, continues)
		if followed != nil && !m.clickRefused {
			m.hooks.Amend(Effect{Status: agent.OK, Message: trial.FollowedMove})
		}
	})
}

// refuses judges the action that this input begins, and withholds a refused one.
// The caller holds the session's lock.
func (m *inputReview) refuses(d clientAction, continues bool) bool {
	allowed, _ := m.check(m.tab, d, continues)
	m.withhold(!allowed)
	if !allowed {
		// The page must not take a later touch for input that has been judged.
		ask[any](d.node.world, "retract")
	}
	return !allowed
}

// reviewRelease ends a click, or judges where a drag ends.
func (m *inputReview) reviewRelease() {
	var from *point
	var dragged bool
	m.s.update(func() {
		m.withhold(m.clickRefused)
		from, dragged = m.pressed, m.dragging && m.latest.action.Kind == agent.Click
		if from != nil && m.followed != nil {
			from = m.followed
			if !dragged {
				m.sendTo(*from)
			}
		}
		m.pressed, m.dragging = nil, false
	})
	if !dragged {
		return
	}
	zone, _ := m.track(trackRequest{At: &point{m.X, m.Y}})
	m.s.update(func() {
		d := m.latest
		d.action.Kind, d.action.ToX, d.action.ToY = agent.Drag, &m.X, &m.Y
		if zone.Now != nil {
			d.target.Activates = &zone.Now.Identity
		}
		switch allowed, _ := m.check(m.tab, d, true); {
		case allowed:
		case m.Type == "drop":
			m.command.Params = devtools.With(m.command.Params, "type", "dragCancel")
		default:
			m.sendTo(*from)
		}
	})
}

// reviewFileDrop judges dropped files as an upload.
func (m *inputReview) reviewFileDrop() {
	m.recordPage(m.tab)
	found, ok := m.track(trackRequest{At: &point{m.X, m.Y}, Until: "drop"})
	if !ok {
		return
	}
	action := agent.Action{Kind: agent.Upload, X: &m.X, Y: &m.Y}
	for _, path := range m.Dragged.Files {
		action.Files = append(action.Files, filepath.Base(path))
	}
	m.s.update(func() {
		d := m.actionOn(found, action)
		d.target.Point, d.target.Missing = &[2]float64{m.X, m.Y}, nil
		if d.action.Ref != "" {
			d.action.X, d.action.Y = nil, nil
		}
		if allowed, _ := m.check(m.tab, d, false); !allowed {
			m.command.Params = devtools.With(m.command.Params, "type", "dragCancel")
		}
	})
}
