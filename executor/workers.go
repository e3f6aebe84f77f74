package executor

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/sandbox/clock"
)

// addWorker lets a held worker run. If it belongs to a tab, its timers and requests
// are followed like the tab's own.
func (s *Session) addWorker(t *tab, id target.SessionID) {
	var session devtools.Session
	session = s.browser.conn.Attach(id, func(method string, params jsonv2.Value) {
		switch {
		case method == fetch.RequestPaused.Method:
			go s.forward(session, params)
		case followsRequests(method) || followsSockets(method):
			event := devtools.Decode[networkEvent](params)
			s.update(func() { s.pending.onNetwork(t, method, event, false) })
		case strings.HasPrefix(method, "Runtime."):
			s.followTimers(t, session, method, devtools.Decode[runtimeEvent](params))
		}
	})
	if s.browser.remote {
		intercept(session)
	}
	if t != nil {
		devtools.Send(session, runtime.Enable, cdp.Empty{})
		devtools.Send(session, network.Enable, network.EnableParams{})
		devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{Name: timerBinding})
		evaluate(session, "", timerScript)
	}
	devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// flushWorkers returns once every worker has run the timers that are due.
func (s *Session) flushWorkers(ctx context.Context) error {
	ctx, cancel := clock.WithTimeout(ctx, hangLimit)
	defer cancel()
	params := runtime.EvaluateParams{
		Expression: "scheduler.postTask(() => {}, {priority: 'background'})", AwaitPromise: new(true),
	}
	var replies []devtools.Reply[runtime.EvaluateResult]
	s.update(func() {
		for _, w := range s.pending.worlds {
			if w.worker && w.session.Attached() {
				replies = append(replies, devtools.Send(w.session, runtime.Evaluate, params))
			}
		}
	})
	return waitAll(ctx, replies)
}
