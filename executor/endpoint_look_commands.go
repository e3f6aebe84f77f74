package executor

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

// lookKind is a way in which a CDP client learns what a page shows.
type lookKind int

const (
	noLook lookKind = iota
	screenshotLook
	screencastLook
	domSnapshotLook
	accessibilityLook
	// scriptLook is the snapshot script of a known framework.
	scriptLook
	documentLook
	// locatorLook finds where one node is, or gives it the focus.
	locatorLook
)

// showsPlaces says whether a client can take coordinates from such a look.
func (k lookKind) showsPlaces() bool {
	return k == screenshotLook || k == screencastLook || k == domSnapshotLook || k == locatorLook
}

// showsNodes says whether a client can take the ids of nodes from such a look.
func (k lookKind) showsNodes() bool { return k >= domSnapshotLook && k <= documentLook }

// isIncidental says whether such looks are mostly taken for other ends: a video, or a search for a node.
func (k lookKind) isIncidental() bool { return k == screencastLook || k == documentLook }

var (
	// snapshotScript matches Playwright's aria snapshot, and the DOM builders of browser-use's and Skyvern's kin.
	snapshotScript = regexp.MustCompile(`[aA]riaSnapshot(JSON)?\(|buildDomTree\(|buildTreeFromBody\(`)
	focusScript    = regexp.MustCompile(`\.focus\(|injected\w*\.(fill|focusNode|selectText)\(`)
	// changingScript matches a script that changes the page by no action: it scrolls, or sets a field.
	changingScript = regexp.MustCompile(
		`\.scroll\w*\(|\bscroll(To|By)\(|\.(scrollTop|scrollLeft|value|checked|selected\w*)\s*[-+]?=[^=]`)
	// nameInSelector matches the name or text by which a Playwright locator asks for an element.
	nameInSelector = regexp.MustCompile(`(?:\[name=|"source","v":")\\+"([^"\\]+)`)
)

func isScript(c *cdpproxy.Command) bool {
	return c.Method == "Runtime.evaluate" || c.Method == "Runtime.callFunctionOn"
}

// scriptMatches leaves out a client's library, which names everything.
func scriptMatches(c *cdpproxy.Command, pattern *regexp.Regexp) bool {
	return isScript(c) && len(c.Params) < maxActingScript && pattern.Match(c.Params)
}

func mentions(c *cdpproxy.Command, word string) bool { return bytes.Contains(c.Params, []byte(word)) }

// asksAboutPoint says whether a script starts from coordinates, and not from a node.
func asksAboutPoint(c *cdpproxy.Command) bool {
	return len(c.Params) < maxActingScript && mentions(c, "elementFromPoint")
}

// lookKindOf says what kind of look a command may be.
func lookKindOf(c *cdpproxy.Command) lookKind {
	switch c.Method {
	case "Page.captureScreenshot":
		return screenshotLook
	case "Page.startScreencast", "Page.stopScreencast":
		return screencastLook
	case "DOMSnapshot.captureSnapshot", "DOMSnapshot.getSnapshot":
		return domSnapshotLook
	case "Accessibility.getFullAXTree":
		return accessibilityLook
	case "DOM.getDocument", "DOM.getFlattenedDocument":
		type tree struct {
			Depth int `json:"depth"`
		}
		// Many clients ask for the top of the tree only to search from it.
		if depth := devtools.DecodeEach[tree](c.Params).Depth; depth < 0 || depth > 2 {
			return documentLook
		}
	case "DOM.getContentQuads", "DOM.getBoxModel", "DOM.focus":
		return locatorLook
	}
	switch {
	case scriptMatches(c, snapshotScript):
		return scriptLook
	case scriptMatches(c, focusScript):
		return locatorLook
	case isScript(c) && !asksAboutPoint(c) && (mentions(c, "getBoundingClientRect") || mentions(c, "getClientRects")):
		return locatorLook
	}
	return noLook
}

// gaveNoPlace says whether a script that may have measured a node has returned no number.
func gaveNoPlace(c *cdpproxy.Command, result jsonv2.Value) bool {
	type returned struct {
		Result struct {
			Value jsonv2.Value `json:"value"`
		} `json:"result"`
	}
	if !isScript(c) || scriptMatches(c, focusScript) {
		return false
	}
	return !bytes.ContainsAny(devtools.Decode[returned](result).Result.Value, "0123456789")
}

// mayChangePage says whether what a page does after a command may be the client's own doing.
func mayChangePage(c *cdpproxy.Command) bool {
	switch c.Method {
	case "Page.navigate", "Page.reload", "Page.navigateToHistoryEntry", "Page.setDocumentContent",
		"DOM.scrollIntoViewIfNeeded", "DOM.focus", "DOM.setFileInputFiles",
		"Emulation.setDeviceMetricsOverride", "Emulation.clearDeviceMetricsOverride":
		return true
	}
	return strings.HasPrefix(c.Method, "Input.") ||
		isActingScript(c) || scriptMatches(c, focusScript) || scriptMatches(c, changingScript)
}
