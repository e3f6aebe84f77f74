package executor

import (
	"github.com/chromedp/cdproto/emulation"

	"github.com/forge/forge/internal/browser/devtools"
)

// Drawing pixels that nobody looks at costs a tenth of a trial. So a tab may
// start with a surface of this size, while its page is laid out for, and only
// ever learns of, the whole viewport.
const smallSurface = 32

// isOffscreen says that only forge looks at the session's pixels. Its window then
// stays small even when the tab is drawn whole, since a screenshot is of the tab.
func (s *Session) isOffscreen() bool {
	return !s.options.ExternalInput && !s.browser.remote && !s.browser.visible
}

func setViewport(t *tab, keepSurface bool) {
	devtools.Send(t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: viewportWidth, Height: viewportHeight, DeviceScaleFactor: 1, DontSetVisibleSize: &keepSurface,
	})
	t.small = keepSurface
}

// drawWhole gives a tab its whole surface. Screenshots need it, and so does
// input that the browser routes by what is drawn: to a foreign frame, a wheel's,
// a drag's. The caller holds the session's lock.
func (t *tab) drawWhole() {
	if t.small {
		setViewport(t, false)
	}
}
