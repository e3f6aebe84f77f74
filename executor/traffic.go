package executor

import (
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

const (
	// A page that never reads a response's body is never told that it ended, so a
	// script's request counts as over once its body has been silent for this long.
	unreadBodyGrace = 400 * time.Millisecond
	// An address that is fetched more often than this for one action is being polled.
	maxRepeats = 3
)

// traffic is what the latest action has set going and is not over yet.
type traffic struct {
	// activity counts everything that began, and the requests that ended, so that a quiet
	// spell can be told from two moments with nothing under way.
	activity int
	ended    int
	requests map[network.RequestID]*request
	loading  map[cdp.FrameID]bool
	// popup says that a new tab is yet to show its page.
	popup bool

	repeats map[string]int
	polled  map[string]bool
}

type request struct {
	frame cdp.FrameID
	// expires is when to stop waiting for the body. It is zero before the answer.
	expires time.Time
}

type networkEvent struct {
	ID      network.RequestID `json:"requestId"`
	Frame   cdp.FrameID       `json:"frameId"`
	Type    string            `json:"type"`
	Request struct {
		URL    string `json:"url"`
		Method string `json:"method"`
	} `json:"request"`
	Response struct {
		Status   int               `json:"status"`
		MimeType string            `json:"mimeType"`
		Headers  map[string]string `json:"headers"`
	} `json:"response"`
}

func newTraffic() traffic {
	return traffic{
		requests: map[network.RequestID]*request{}, loading: map[cdp.FrameID]bool{},
		repeats: map[string]int{}, polled: map[string]bool{},
	}
}

// begun counts what began. The end of an earlier request is no sign that an input had an effect.
func (t *traffic) begun() int { return t.activity - t.ended }

// restart forgets what earlier actions began: it is never waited for again.
func (t *traffic) restart() {
	clear(t.requests)
	clear(t.loading)
	clear(t.repeats)
	t.popup = false
}

func followsRequests(method string) bool {
	switch method {
	case network.RequestWillBeSent.Method, network.ResponseReceived.Method, network.DataReceived.Method,
		network.LoadingFinished.Method, network.LoadingFailed.Method:
		return true
	}
	return false
}

var cacheBuster = regexp.MustCompile(`\d{10,}|0\.\d{6,}`)

func (t *traffic) onNetwork(method string, event networkEvent) {
	if method == network.RequestWillBeSent.Method {
		t.begin(event)
		return
	}
	r := t.requests[event.ID]
	switch {
	case r == nil:
	case method == network.DataReceived.Method:
		if !r.expires.IsZero() {
			r.expires = time.Now().Add(unreadBodyGrace)
		}
	case method != network.ResponseReceived.Method || event.bodyIsNotAwaited():
		delete(t.requests, event.ID)
		t.activity++
		t.ended++
	case event.Type == "Fetch":
		r.expires = time.Now().Add(unreadBodyGrace)
	}
}

func (e networkEvent) bodyIsNotAwaited() bool {
	for name, value := range e.Response.Headers {
		if value == "0" && strings.EqualFold(name, "Content-Length") {
			return true
		}
	}
	return e.Response.Status == 204 || e.Response.MimeType == "text/event-stream"
}

func (t *traffic) begin(event networkEvent) {
	switch event.Type {
	case "EventSource", "Media", "Ping", "Prefetch", "CSPViolationReport", "Manifest", "Preflight", "Other":
		return
	case "Fetch", "XHR":
		address := event.Request.Method + " " + cacheBuster.ReplaceAllString(event.Request.URL, "")
		t.repeats[address]++
		if t.repeats[address] > maxRepeats && event.Request.Method == "GET" {
			t.polled[address] = true
		}
		if t.polled[address] {
			return
		}
	}
	if strings.HasPrefix(event.Request.URL, "http") {
		t.requests[event.ID] = &request{frame: event.Frame}
		t.activity++
	}
}

// committed notes a frame's new document, which ends the old one's requests.
func (t *traffic) committed(frame cdp.FrameID, top bool) {
	t.activity++
	for id, r := range t.requests {
		if r.frame == frame {
			delete(t.requests, id)
		}
	}
	if top {
		clear(t.polled)
		clear(t.repeats)
	}
}

func (t *traffic) forgetFrame(frame cdp.FrameID) {
	delete(t.loading, frame)
	t.committed(frame, false)
}

// quiet says whether nothing is under way, and if only unread bodies are, when
// the last of them stops counting.
func (t *traffic) quiet() (quiet bool, until time.Time) {
	for _, r := range t.requests {
		if r.expires.IsZero() {
			return false, time.Time{}
		}
		until = later(until, r.expires)
	}
	return len(t.loading) == 0 && !t.popup, until
}
