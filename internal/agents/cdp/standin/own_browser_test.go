package standin

import (
	"strings"
	"testing"
)

func TestARealBrowserIsToldFromItsClients(t *testing.T) {
	for line, want := range map[string]bool{
		"/usr/lib/chromium/chromium --type=zygote --no-sandbox|":                        true,
		"/Applications/Google Chrome Helper (Renderer)|--type=renderer|--lang=en|":      true,
		"/opt/chrome-headless-shell|--single-process|--no-zygote|--headless|":           true,
		"/usr/lib/firefox/firefox|-contentproc|-childID|1|":                             true,
		"/opt/webkit/bin/WPEWebProcess|10|":                                             true,
		"/bin/sh|/tmp/browser/PATH/chrome|--headless|--remote-debugging-pipe|":          false,
		"/usr/bin/chromedriver|--port=9515|":                                            false,
		"/usr/lib/chromium/chromium|--version|":                                         false,
		"python|agent.py|Explain chrome --type=renderer --headless in WPEWebProcess|":   false,
		"node|/app/node_modules/chrome-devtools-mcp/index.js|--headless|--type=zygote|": false,
	} {
		if got := realBrowser.MatchString(strings.ReplaceAll(line, "|", "\x00")); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}
