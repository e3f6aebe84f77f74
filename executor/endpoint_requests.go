package executor

import (
	"sync/atomic"

	"github.com/forge/forge/internal/browser/cdpproxy"
)

// PlaywrightReadCookies says whether Playwright has asked for a context's cookies. That is all
// that the browser learns of a page.request.
func (e *Endpoint) PlaywrightReadCookies() bool { return e.playwright.readCookies.Load() }

// playwrightSigns is what clients' commands show of Playwright.
type playwrightSigns struct{ attached, readCookies atomic.Bool }

func (p *playwrightSigns) note(c *cdpproxy.Command) {
	switch c.Method {
	case "Page.createIsolatedWorld", "Page.addScriptToEvaluateOnNewDocument":
		if mentions(c, "__playwright_utility_world") {
			p.attached.Store(true)
		}
	case "Storage.getCookies":
		if p.attached.Load() {
			p.readCookies.Store(true)
		}
	}
}
