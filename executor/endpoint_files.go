package executor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/internal/browser/cdpproxy"
)

// unsafeCommands are the commands and domains that open the machine's files or ports,
// or that carry other commands past the review.
var unsafeCommands = []string{
	"Browser.executeBrowserCommand", "Browser.setDownloadBehavior", "Page.setDownloadBehavior", "Network.loadNetworkResource",
	"Target.exposeDevToolsProtocol", "Target.openDevTools", "Target.sendMessageToTarget", "Target.setRemoteLocations",
	"Extensions", "FileSystem", "PWA", "Tethering",
}

// RestrictFiles keeps clients from using the browser to reach the machine's files, but for
// uploads from the folder files, which they must not be able to write. It is for
// clients that are confined, as the browser is not.
func (e *Endpoint) RestrictFiles(files string) { e.s.update(func() { e.uploads = files }) }

// isForbidden reports whether a command must not reach the browser.
func (e *Endpoint) isForbidden(c *cdpproxy.Command) bool {
	uploads := read(e.s, func() string { return e.uploads })
	if uploads == "" {
		return false
	}
	switch c.Method {
	case "Page.navigate", "Target.createTarget":
		// An address that the review cannot read is one that it would let pass.
		return jsonv2.Unmarshal(c.Params, new(commandParams)) != nil
	case "DOM.setFileInputFiles", "Input.dispatchDragEvent":
		var params struct {
			Files   []string `json:"files"`
			Dragged struct {
				Files []string `json:"files"`
			} `json:"data"`
		}
		if jsonv2.Unmarshal(c.Params, &params) != nil {
			return true
		}
		elsewhere := func(path string) bool { return path != filepath.Clean(path) || filepath.Dir(path) != uploads }
		return slices.ContainsFunc(append(params.Files, params.Dragged.Files...), elsewhere)
	}
	domain, _, _ := strings.Cut(c.Method, ".")
	return slices.Contains(unsafeCommands, c.Method) || slices.Contains(unsafeCommands, domain)
}
