package executor

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

// How long the end of a trial waits for the page to get an answer. A long poll
// looks like any other slow request, until it is sent again.
const (
	readTimeout  = 10 * time.Second
	writeTimeout = 30 * time.Second
	// A websocket's message need not have a reply at all.
	replyTimeout = 3 * time.Second
)

const maxRemembered = 1024

// A poll may count its rounds in its path.
var cursor = regexp.MustCompile(`/\d+\b`)

// pending is what the pages have under way, whichever action began it. It tells
// what the agent set off from what a page does by itself, again and again.
type pending struct {
	// begun says that the page is the agent's, and acted is when it last acted.
	begun bool
	acted time.Time
	// lastDocument is when a page was last requested, and requested counts all requests.
	lastDocument time.Time
	requested    int
	// lastWrite is when a script or a form last sent one.
	lastWrite time.Time
	// horizon is how far ahead a timer is waited for, and for how long a series is.
	horizon time.Duration

	worlds   map[pageWorldKey]*pageWorld
	requests map[network.RequestID]*openRequest
	// latest is the newest request of each series: one method and path.
	latest map[string]*openRequest

	// lastEnd is when something of the agent's last ended, and lastSlowEnd the same
	// for a slow request. settled is when the page was last asked to settle.
	lastEnd, lastSlowEnd, settled time.Time
	// sent collects the addresses that are requested while the pages are being left.
	sent    []string
	leaving bool
	// closed is when a tab that may send something as it closes was last closed.
	closed time.Time
}

func newPending(settle time.Duration) pending {
	return pending{
		horizon: max(timerHorizon, settle), worlds: map[pageWorldKey]*pageWorld{},
		requests: map[network.RequestID]*openRequest{}, latest: map[string]*openRequest{},
	}
}

// series places a timer or a request in a run of like ones, each begun after the
// last has ended: a clock, a poll or a countdown.
type series struct {
	first time.Time
	round int
	// background says that it is not the agent's doing, and onLoad that it began
	// while its page was loading.
	background, onLoad bool
}

// openRequest is a request, or a websocket's wait for its next message.
type openRequest struct {
	series
	id    network.RequestID
	tab   *tab
	frame cdp.FrameID
	sent  time.Time
	// answered is zero until the answer begins. until is when to stop waiting.
	answered, until time.Time
	// unread says that the page may never read the body, and so never see its end.
	unread bool
	// action is when the agent did what began it. It is zero for what a page sends as it opens.
	action time.Time
	// stream says that it is an event stream, which is waited for until its first event.
	stream bool
}

func (p *pending) noteAction() {
	if p.begun {
		p.acted = time.Now()
	}
}

func (p *pending) newSeries(loading bool) series {
	return series{first: time.Now(), background: p.acted.IsZero(), onLoad: loading}
}

// continued returns the next round of a series, unless the agent has acted since
// the last one ended. Then it may have begun a fresh one.
func (p *pending) continued(last series, ended time.Time, fresh series) series {
	if ended.Before(p.acted) {
		return fresh
	}
	return series{first: last.first, round: last.round + 1, background: last.background || last.onLoad}
}

// follows says whether a round at that time is worth waiting for.
func (p *pending) follows(s series, at time.Time) bool {
	return !s.background && (s.round < 2 || at.Sub(s.first) <= p.horizon)
}

func (p *pending) onNetwork(t *tab, method string, event networkEvent, loading bool) {
	x := p.requests[event.ID]
	switch method {
	case network.RequestWillBeSent.Method:
		p.onRequest(t, event, loading)
	case network.WebSocketCreated.Method, network.WebSocketFrameSent.Method:
		p.begin(t, event, method+string(event.ID), replyTimeout, false)
	case network.ResponseReceived.Method:
		if x != nil && x.stream {
			return
		}
		if x != nil {
			x.answered, x.unread = time.Now(), event.Type == "Fetch" || event.Type == "Ping"
			p.onData(x)
		}
		if event.bodyIsNotAwaited() {
			p.end(event.ID)
		}
	case network.DataReceived.Method:
		if x != nil && x.stream {
			x.answered = time.Now()
			p.end(event.ID)
		} else if x != nil && !x.answered.IsZero() {
			p.onData(x)
		}
	case network.WebSocketHandshakeResponseReceived.Method, network.WebSocketFrameReceived.Method:
		if x != nil {
			x.answered = time.Now()
		}
		p.end(event.ID)
	default:
		p.end(event.ID)
	}
}

func followsSockets(method string) bool {
	switch method {
	case network.WebSocketCreated.Method, network.WebSocketHandshakeResponseReceived.Method,
		network.WebSocketFrameSent.Method, network.WebSocketFrameReceived.Method, network.WebSocketClosed.Method:
		return true
	}
	return false
}

func (p *pending) onRequest(t *tab, event networkEvent, loading bool) {
	if !strings.HasPrefix(event.Request.URL, "http") {
		return
	}
	if p.leaving {
		p.sent = append(p.sent, event.Request.URL)
	}
	if event.Request.Method != http.MethodGet {
		p.lastWrite = time.Now()
	}
	timeout := readTimeout
	switch event.Type {
	case "Document":
		timeout, p.lastDocument = writeTimeout, time.Now()
	case "EventSource":
		if p.acted.Before(p.lastDocument) {
			return // the page opens it by itself
		}
		timeout = replyTimeout
	case "Fetch", "XHR":
		if event.Request.Method != http.MethodGet {
			timeout = writeTimeout
		}
	case "Script", "Stylesheet":
	case "Ping":
		timeout = replyTimeout
	default:
		return
	}
	address, _, _ := strings.Cut(event.Request.URL, "?")
	if event.Request.Method == http.MethodGet && (event.Type == "Fetch" || event.Type == "XHR") {
		address = cursor.ReplaceAllString(address, "/")
	}
	p.begin(t, event, event.Request.Method+" "+cacheBuster.ReplaceAllString(address, ""), timeout, loading)
}

func (p *pending) begin(t *tab, event networkEvent, name string, timeout time.Duration, loading bool) {
	now := time.Now()
	x := &openRequest{
		series: p.newSeries(loading), id: event.ID, tab: t, frame: event.Frame, sent: now, until: now.Add(timeout),
	}
	x.stream = event.Type == "EventSource"
	if p.acted.After(p.lastDocument) && (event.Type == "Fetch" || event.Type == "XHR") {
		x.action = p.acted
	}
	p.requested++
	switch last := p.latest[name]; {
	case last == nil:
	case !last.answered.IsZero():
		x.series = p.continued(last.series, last.answered, x.series)
	case last.background && loading && event.Type != "Document":
		x.background = true // each page opens this long poll
	case p.requests[last.id] == last:
		x.series = p.continued(last.series, last.sent, x.series) // a poll that overlaps itself
	}
	if x.round > 0 {
		x.until = earlier(x.until, x.first.Add(p.horizon+replyTimeout))
	}
	if len(p.latest) >= maxRemembered {
		clear(p.latest)
	}
	p.requests[event.ID], p.latest[name] = x, x
}

// onData gives a body time to go on, but not for as long as a stream would.
func (p *pending) onData(x *openRequest) {
	x.until = x.answered.Add(p.horizon)
	if silent := time.Now().Add(unreadBodyGrace); x.unread && silent.Before(x.until) {
		x.until = silent
	}
}

func (p *pending) end(id network.RequestID) {
	x := p.requests[id]
	delete(p.requests, id)
	if x == nil || !p.follows(x.series, x.sent) {
		return
	}
	p.lastEnd = time.Now()
	if x.round == 0 && time.Since(x.sent) > time.Second {
		p.lastSlowEnd = p.lastEnd
	}
}

// forgetFrame drops the requests of a document that has gone.
func (p *pending) forgetFrame(frame cdp.FrameID) {
	for id, x := range p.requests {
		if x.frame == frame {
			p.end(id)
		}
	}
}

// lastToEnd returns when the last of what the agent set off in some tabs ends or is
// given up. It leaves out what begins after the cutoff.
func (p *pending) lastToEnd(wanted func(*tab) bool, cutoff time.Time) (last time.Time) {
	for _, x := range p.requests {
		if wanted(x.tab) && p.follows(x.series, x.sent) && x.sent.Before(cutoff) {
			last = later(last, x.until)
			// While the action has led to no write, one may be waiting for this answer.
			if x.round == 0 && x.answered.IsZero() && p.lastWrite.Before(x.action) {
				last = later(last, x.sent.Add(writeTimeout))
			}
		}
	}
	for _, w := range p.worlds {
		if !wanted(w.tab) || !w.session.Attached() {
			continue
		}
		for _, t := range w.timers {
			if tick := p.lastTick(t); tick.Before(cutoff) {
				last = later(last, tick)
			}
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
