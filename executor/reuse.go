package executor

import (
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/network"
)

// tabReuse is what a trial has done to its tab that decides whether the tab can be
// wiped for another.
type tabReuse struct {
	// ruledOut says that it left something that no wipe reaches.
	ruledOut bool
	// open are the requests that have not ended, whichever action began them.
	open map[network.RequestID]bool
}

// noteDocument is told of each top document. A wipe reaches only the site's storage.
func (r *tabReuse) noteDocument(address, origin string) {
	r.ruledOut = r.ruledOut || (address != "about:blank" && !strings.HasPrefix(address, origin+"/"))
}

func (r *tabReuse) noteRequest(method string, event networkEvent) {
	switch method {
	case network.RequestWillBeSent.Method:
		if r.open == nil {
			r.open = map[network.RequestID]bool{}
		}
		r.open[event.ID] = true
	case network.ResponseReceived.Method:
		// The browser remembers the credentials that answer a challenge.
		r.ruledOut = r.ruledOut || event.Response.Status == http.StatusUnauthorized
		delete(r.open, event.ID)
	case network.LoadingFinished.Method, network.LoadingFailed.Method:
		delete(r.open, event.ID)
	}
}
