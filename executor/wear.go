package executor

import (
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/network"
)

// wear is what a trial has done to its tab that decides whether the tab can be
// wiped for another.
type wear struct {
	// lasting says that it left something that no wipe reaches.
	lasting bool
	// open are the requests that have not ended, whichever action began them.
	open map[network.RequestID]bool
}

// noteDocument is told of each top document. A wipe reaches only the site's storage.
func (w *wear) noteDocument(address, origin string) {
	w.lasting = w.lasting || (address != "about:blank" && !strings.HasPrefix(address, origin+"/"))
}

func (w *wear) noteRequest(method string, event networkEvent) {
	switch method {
	case network.RequestWillBeSent.Method:
		if w.open == nil {
			w.open = map[network.RequestID]bool{}
		}
		w.open[event.ID] = true
	case network.ResponseReceived.Method:
		// The browser remembers the credentials that answer a challenge.
		w.lasting = w.lasting || event.Response.Status == http.StatusUnauthorized
		delete(w.open, event.ID)
	case network.LoadingFinished.Method, network.LoadingFailed.Method:
		delete(w.open, event.ID)
	}
}
