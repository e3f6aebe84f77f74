package executor

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/page"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

const (
	maxFrames         = 50
	screenshotQuality = 60
)

// Observe reads the active tab, and remembers each element as it was issued.
// While a dialog freezes the page, it repeats the page as last observed.
func (s *Session) Observe(ctx context.Context) (agent.Observation, error) {
	var observation agent.Observation
	err := s.interruptibly(ctx, func(ctx context.Context) error {
		documents, err := s.readTab(ctx)
		if err == nil {
			observation = s.history.record(documents)
			s.update(func() { documents[0].tab.url, documents[0].tab.title = observation.URL, observation.Title })
		}
		return err
	})
	if err != nil && !errors.Is(err, errDialog) {
		return agent.Observation{}, labError(ctx, err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.active != nil {
		observation = agent.Observation{URL: s.active.url, Title: s.active.title, Elements: []agent.Element{}}
		if s.history.latest.URL == s.active.url {
			observation = s.history.latest
		}
		observation.Dialog = s.active.dialog
	}
	for _, t := range s.tabs {
		observation.Tabs = append(observation.Tabs, agent.TabInfo{URL: t.url, Title: t.title, Active: t == s.active})
	}
	for _, d := range s.downloads {
		if d.complete {
			observation.Downloads = append(observation.Downloads, d.name)
		}
	}
	return observation, nil
}

// readTab reads the active tab, and starts over if it navigates meanwhile.
func (s *Session) readTab(ctx context.Context) (snapshots, error) {
	const attempts = 20
	for attempt := 1; ; attempt++ {
		t, _, err := s.topWorld(ctx)
		if err != nil {
			return nil, err
		}
		documents, err := s.readFrame(ctx, t, read(s, t.top), noOffset, nil)
		if !devtools.Refused(err) || attempt == attempts {
			return documents, err
		}
		if err := s.settle(ctx, nil); err != nil {
			return nil, err
		}
	}
}

// readFrame appends a frame's document, and those of the frames that it shows.
func (s *Session) readFrame(ctx context.Context, t *tab, f *frame, place placement, documents snapshots) (snapshots, error) {
	w, children, err := s.worldAndChildren(ctx, t, f)
	if err != nil {
		return documents, err
	}
	if len(documents) > 0 && place.ScaleX > 0 && place.ScaleY > 0 {
		// A heavy document is cut around the part of it that is on screen.
		view := documents[0].Viewport
		ask[any](w, "setTabView", map[string]float64{
			"left": -place.X / place.ScaleX, "right": (view.Width - place.X) / place.ScaleX,
			"top": -place.Y / place.ScaleY, "bottom": (view.Height - place.Y) / place.ScaleY,
		})
	}
	r, err := w.read(ctx, s.salt)
	if err != nil {
		return documents, err
	}
	r.tab, r.frame, r.world, r.place = t, f, w, place
	documents = append(documents, r)

	for _, shown := range r.Frames {
		if len(documents) == maxFrames {
			r.Truncated = true
			break
		}
		if child := children[shown.ID]; child != nil {
			documents, err = s.readFrame(ctx, t, child, place.around(shown.placement), documents)
			if ignoreRefusal(err) != nil {
				return documents, err
			}
		}
	}
	return documents, nil
}

// Screenshot returns a JPEG of the active tab's viewport. It returns nil when
// there is nothing to draw: a dialog is open, or the page is being replaced.
func (s *Session) Screenshot(ctx context.Context) ([]byte, error) { return s.screenshot(ctx, nil) }

func (s *Session) screenshot(ctx context.Context, clip *page.Viewport) ([]byte, error) {
	var image []byte
	err := s.interruptibly(ctx, func(ctx context.Context) error {
		t, w, err := s.topWorld(ctx)
		if err != nil {
			return err
		}
		s.update(t.drawWhole)
		// A capture that a navigation overtakes is never answered.
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go func() {
			_, _ = s.await(ctx, never, func() bool { return t.top().world != w })
			cancel(devtools.ErrDetached)
		}()
		shot, err := devtools.Call(ctx, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(screenshotQuality)), OptimizeForSpeed: new(true),
			Clip: clip,
		})
		image = shot.Data
		return ignoreRefusal(err)
	})
	if errors.Is(err, errDialog) {
		return nil, nil
	}
	return image, labError(ctx, err)
}

// FindTexts returns where the active tab's top document draws any of the texts, each a
// whole text node. The heading of a canvas stands for the canvas.
func (s *Session) FindTexts(ctx context.Context, texts []string) (boxes []agent.Box, err error) {
	err = s.interruptibly(ctx, func(ctx context.Context) error {
		_, w, err := s.topWorld(ctx)
		if err == nil {
			boxes, err = call[[]agent.Box](ctx, w, "findTexts", texts)
		}
		return ignoreRefusal(err)
	})
	if errors.Is(err, errDialog) {
		return nil, nil
	}
	return boxes, labError(ctx, err)
}
