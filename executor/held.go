package executor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
)

// heldInput is the state of the agent's mouse and keyboard between two actions.
type heldInput struct {
	pointer point
	// clicked is the ref of what was last clicked.
	clicked string
	button  *heldButton
	// keys are by their DOM names.
	keys map[string]heldKey
}

type heldKey struct {
	stroke
	// aim is where it went down.
	aim aim
}

type heldButton struct {
	button agent.Button
	// aim is where it went down.
	aim aim
	// page is what the agent saw as it pressed.
	page agent.Observation
	// dragged says that the pointer has left its place, or the page has scrolled.
	dragged bool
}

// buttonWatch names the event guard's watch of a held mouse button.
const buttonWatch = "button"

func (h *heldInput) modifiers() (bits int64) {
	for _, key := range h.keys {
		bits |= key.modifiers | modifierBits(key.Key)
	}
	return bits
}

func (p point) near(other point) bool { return math.Hypot(p.X-other.X, p.Y-other.Y) <= dragThreshold }

// clicksAt says whether a release at a point would be a click on what was pressed.
func (b *heldButton) clicksAt(at point) bool {
	if !b.dragged && at.near(*b.aim.point) {
		return true
	}
	on := b.aim.Now
	slides := []string{"generic", "slider", "scrollbar", "separator", "application"}
	return on != nil && at.in(on.Box) && !on.Editable && !slices.Contains(slides, on.Role)
}

// aimRelease aims the second half of a click or a key press. It has the first half's
// target, which the event guard compares with what the release meets.
func (s *Session) aimRelease(ctx context.Context, action agent.Action) (*aim, error) {
	if action.Kind == agent.Press {
		key, _ := parseKey(action.Key)
		if held, ok := s.held.keys[key.Key]; ok && key.Key == " " {
			return &held.aim, nil
		}
		return &aim{}, nil
	}
	held := s.held.button
	if held == nil {
		return &aim{}, nil
	}
	at := cmp.Or(pointAt(action.X, action.Y), new(s.held.pointer))
	if held.aim.Seen != nil && action.Ref == held.aim.Seen.Ref {
		at = held.aim.point
	} else if action.Ref != "" {
		found, err := s.aimAt(ctx, action.Ref, nil, pointerOnly)
		if err != nil || found.point == nil {
			return found, err
		}
		at = found.point
	}
	found := held.aim
	if held.clicksAt(*at) {
		found.point = at
		return &found, nil
	}
	zone, err := s.dropZone(ctx, held, *at)
	found = aim{Target: agent.Target{Activates: zone}, point: at}
	if seen := s.history.seen[action.Ref]; seen != nil {
		found.Seen, found.Now = &seen.Element, &seen.Element
	}
	return &found, err
}

// dropZone returns the control on which a drag ends, if any.
func (s *Session) dropZone(ctx context.Context, held *heldButton, at point) (*agent.Identity, error) {
	_, w, there, _, err := s.probe(ctx, &at, pointerOnly)
	if err != nil {
		return nil, ignoreRefusal(err)
	}
	ref, dragged := s.history.refs[nodeKey{w, there.ID}], cmp.Or(held.aim.Now, &agent.Element{})
	if there.Now != nil && ref != "" && (ref != dragged.Ref || there.Now.Name != dragged.Name) {
		return &there.Now.Identity, nil
	}
	// What is dragged, or a picture of it, may lie over the zone.
	if zone := smallestAt(held.page, at); zone != nil && zone.Ref != dragged.Ref {
		return &zone.Identity, nil
	}
	if there.Now != nil && ref == "" {
		return &there.Now.Identity, nil
	}
	return nil, nil
}

// buttonDown presses a mouse button and leaves it held.
func (a *actionRun) buttonDown(ctx context.Context) (Effect, error) {
	if a.aim.point == nil {
		return a.outOfReach(), nil
	}
	at, button := *a.aim.point, cmp.Or(a.action.Button, agent.Left)
	a.guarded = true
	a.update(a.aim.tab.drawWhole)
	a.held.button = nil
	a.moveTo(at)
	// It is held even if the press opens a dialog or another page.
	a.held.button = &heldButton{aim: *a.aim, button: button, page: a.history.latest}
	_, err := a.mouse(input.DispatchMouseEventTypeMousePressed, at, buttonEvent(button, a.action.Clicks)).Wait(ctx)
	if err != nil {
		return Effect{}, err
	}
	// This round trip also brings in what the guard said of the press.
	if _, err := call[any](ctx, a.aim.world, "suspendWatch", buttonWatch); err != nil {
		return Effect{}, err
	}
	if a.enforce && a.guardObjected() {
		a.held.button = nil
		_, err = a.mouse(input.DispatchMouseEventTypeMouseReleased, at, buttonEvent(button, a.action.Clicks)).Wait(ctx)
	}
	a.acceptPress()
	return done, err
}

// release lets go of a held button or key.
func (a *actionRun) release(ctx context.Context) (Effect, error) {
	t, err := a.activeTab(ctx)
	if err != nil {
		return Effect{}, err
	}
	if a.aim.tab != t {
		a.aim.tab, a.aim.world = t, nil
	}
	if a.action.Kind == agent.Press {
		return a.keyUp(ctx)
	}
	held, button := a.held.button, cmp.Or(a.action.Button, agent.Left)
	switch {
	case held == nil || held.button != button:
		return failed(agent.NotDelivered, "the %s button is not held", button), nil
	case a.aim.point == nil:
		return a.outOfReach(), nil
	}
	at := *a.aim.point
	if held.clicksAt(at) {
		err = a.resumeWatch(ctx, buttonWatch)
	} else {
		err = a.callInAllFrames(ctx, "allowAllInput")
	}
	if err == nil && at != a.held.pointer {
		err = a.glideTo(ctx, at)
	}
	if err != nil {
		return Effect{}, err
	}
	a.held.button = nil
	_, err = a.mouse(input.DispatchMouseEventTypeMouseReleased, at, buttonEvent(button, a.action.Clicks)).Wait(ctx)
	return done, a.endRelease(ctx, err)
}

// resumeWatch has the event guard go on with a press, if its document is still there.
func (a *actionRun) resumeWatch(ctx context.Context, name string) error {
	if a.aim.world == nil {
		return nil
	}
	resumed, err := call[bool](ctx, a.aim.world, "resumeWatch", name, a.enforce)
	if resumed {
		a.guarded = true
		a.update(func() { a.guard = guardState{pressed: true, begun: a.traffic.begun()} })
	}
	return ignoreRefusal(err)
}

// endRelease takes a release as delivered unless the event guard objected, and
// arms the frames again.
func (a *actionRun) endRelease(ctx context.Context, err error) error {
	if err == nil {
		err = a.callInAllFrames(ctx, "disarm")
	}
	a.acceptPress()
	return err
}

// acceptPress counts a press that the event guard let through as the whole action.
func (a *actionRun) acceptPress() {
	a.update(func() { a.guard.reached = a.guard.pressed && a.guard.stop == nil })
}

// keyDown presses a key and leaves it held.
func (a *actionRun) keyDown(ctx context.Context, key stroke) error {
	a.holdModifiers(key.modifiers) // keyUp lets go of them
	if a.held.keys == nil {
		a.held.keys = map[string]heldKey{}
	}
	a.held.keys[key.Key] = heldKey{key, *a.aim}
	key.modifiers = a.held.modifiers()
	a.guarded = modifierBits(key.Key) == 0
	return a.withClipboard(ctx, key.command(), func() error {
		if _, err := a.keyEvent(key.downEvent()).Wait(ctx); err != nil {
			return err
		}
		_, err := call[any](ctx, a.aim.world, "suspendWatch", key.Code)
		if a.enforce && a.guardObjected() {
			delete(a.held.keys, key.Key)
		}
		return err
	})
}

func (a *actionRun) keyUp(ctx context.Context) (Effect, error) {
	key, ok := parseKey(a.action.Key)
	if !ok {
		return noSuchKey(a.action.Key), nil
	}
	held, ok := a.held.keys[key.Key]
	if !ok {
		return failed(agent.NotDelivered, "that key is not held"), nil
	}
	if key.Key == " " {
		if err := a.resumeWatch(ctx, key.Code); err != nil {
			return Effect{}, err
		}
	}
	key.modifiers = a.held.modifiers()
	delete(a.held.keys, key.Key)
	released := a.keyEvent(key.upEvent())
	for _, name := range modifiersIn(held.modifiers &^ a.held.modifiers()) {
		modifier, _ := parseKey(name)
		released = a.keyEvent(modifier.upEvent())
	}
	_, err := released.Wait(ctx)
	return done, a.endRelease(ctx, err)
}
