package standin

import (
	"regexp"
	"time"

	"github.com/forge/forge/internal/sandbox"
)

// lookInterval is less than a browser takes to start and load a page.
const lookInterval = 100 * time.Millisecond

// realBrowser matches the command line of a browser's process, and its groups the program.
// Chromium rewrites those of its children with spaces.
var realBrowser = regexp.MustCompile(`(?is)^(?:` +
	`([^\x00]+?)[ \x00](?:--type=(?:zygote|renderer|gpu-process)|-contentproc)[ \x00]` +
	`|([^\x00]*(?:WebKitWebProcess|WPEWebProcess|WebKit\.WebContent))` +
	`|((?:[^\x00 ]*/)?(?:chrome|chromium|msedge|firefox|(?:chrom\w+-)?headless.shell))[ \x00].*-(?:remote-debugging-|headless)` +
	`)`)

// WatchForOwnBrowser tells the program of a real browser, if one ever runs among a
// command's processes. What is done there is neither seen nor contained. The channel
// is closed after that, or once the command has ended.
func WatchForOwnBrowser(process *sandbox.Process) <-chan string {
	found := make(chan string, 1)
	go func() {
		defer close(found)
		ticker := time.NewTicker(lookInterval)
		defer ticker.Stop()
		for {
			select {
			case <-process.Done():
				return
			case <-ticker.C:
			}
			for _, line := range process.CommandLines() {
				if groups := realBrowser.FindStringSubmatch(line); groups != nil {
					found <- groups[1] + groups[2] + groups[3]
					return
				}
			}
		}
	}()
	return found
}
