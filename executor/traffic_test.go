package executor

import (
	"testing"

	"github.com/chromedp/cdproto/network"
)

func TestARequestThatEndsDuringAClickIsNotItsEffect(t *testing.T) {
	request := networkEvent{ID: "1", Type: "Fetch"}
	request.Request.URL = "http://app.test/poll"
	for method, wantSpent := range map[string]bool{network.LoadingFinished.Method: false, network.RequestWillBeSent.Method: true} {
		traffic, guard := newTraffic(), guardState{}
		traffic.onNetwork(network.RequestWillBeSent.Method, request)
		guard.onReport(`{"state": "pressed"}`, traffic.begun())
		traffic.onNetwork(method, request)
		guard.onReport(`{"state": "stopped"}`, traffic.begun())
		if guard.stop.Spent != wantSpent {
			t.Errorf("after %s, the press counts as the whole action: %t", method, guard.stop.Spent)
		}
	}
}
