package cdpproxy

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
)

// Empty is the result of a command that has nothing to say.
var Empty = jsonv2.Value(`{}`)

// session is one of a client's sessions.
type session struct {
	devtools.Session
	conn   *devtools.Conn
	client *client
	parent *session
	target target.ID
	// wrapped says that its messages travel inside its parent's, as older clients
	// ask. The browser's side is always flat, so that every command is reviewed.
	wrapped bool

	// These change under the client's lock.
	wrapsChildren bool
	busy          bool
	queue         []message
}

func (c *client) attach(conn *devtools.Conn, id target.SessionID, to target.ID, parent *session) *session {
	s := &session{conn: conn, client: c, parent: parent, target: to}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.wrapped = parent != nil && parent.wrapsChildren
	s.Session = conn.Attach(id, s.onEvent)
	c.sessions[id] = s
	return s
}

// detach forgets a session and those below it. It says whether the root went.
func (c *client) detach(gone *session) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, s := range c.sessions {
		for above := s; above != nil; above = above.parent {
			if above == gone {
				s.conn.Detach(id)
				delete(c.sessions, id)
			}
		}
	}
	return gone == c.root
}

type targetEvent struct {
	Session target.SessionID `json:"sessionId"`
	Info    targetInfo       `json:"targetInfo"`
	// Message is that of Target.sendMessageToTarget.
	Message string `json:"message"`
	Flatten bool   `json:"flatten"`
}

func (s *session) onEvent(method string, params jsonv2.Value) {
	c := s.client
	switch method {
	case target.AttachedToTarget.Method:
		event := devtools.Decode[targetEvent](params)
		if !c.proxy.shows(event.Info) {
			devtools.Send(s.Session, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: event.Session})
			return
		}
		if event.Info.Type == "browser" {
			event.Info.ID = ""
		}
		c.attach(s.conn, event.Session, event.Info.ID, s)
	case target.DetachedFromTarget.Method:
		c.mu.Lock()
		gone := c.sessions[devtools.Decode[targetEvent](params).Session]
		c.mu.Unlock()
		if gone == nil {
			return
		}
		if c.detach(gone) {
			defer c.hangUp()
		}
	case target.TargetCreated.Method, target.TargetInfoChanged.Method:
		if !c.proxy.shows(devtools.Decode[targetEvent](params).Info) {
			return
		}
	case page.JavascriptDialogOpening.Method:
		// The headless shell denies this, at which Chrome DevTools MCP dismisses the dialog unasked.
		params = devtools.With(params, "hasBrowserHandler", true)
	case runtime.ExecutionContextCreated.Method:
		type world struct {
			Name string `json:"name"`
		}
		if slices.Contains(c.proxy.config.HiddenWorlds, devtools.Decode[map[string]world](params)["context"].Name) {
			return
		}
	}
	c.emit(s, message{Method: method, Params: c.proxy.ids.toClient(s.target, method, params)})
}

// unblocks says whether a page may be waiting for a command. Such a one overtakes
// a held command, whose review may in turn be waiting for the page.
func unblocks(method string) bool {
	return method == page.HandleJavaScriptDialog.Method || method == runtime.RunIfWaitingForDebugger.Method ||
		strings.HasPrefix(method, "Fetch.") || strings.HasPrefix(method, "Debugger.")
}

// submit passes a command on, after those that came before it.
func (s *session) submit(m message) {
	c := s.client
	c.mu.Lock()
	busy := s.busy
	if busy && !unblocks(m.Method) {
		s.queue = append(s.queue, m)
		c.mu.Unlock()
		return
	}
	c.mu.Unlock()

	rest := s.begin(m)
	if rest == nil {
		return
	}
	if busy {
		c.proxy.working.Go(rest)
		return
	}
	c.mu.Lock()
	s.busy = true
	c.mu.Unlock()
	c.proxy.working.Go(func() {
		rest()
		for m, ok := s.next(); ok; m, ok = s.next() {
			if rest := s.begin(m); rest != nil {
				rest()
			}
		}
	})
}

func (s *session) next() (m message, ok bool) {
	s.client.mu.Lock()
	defer s.client.mu.Unlock()
	s.busy = len(s.queue) > 0 && s.client.proxy.life.Err() == nil
	if s.busy {
		m, s.queue = s.queue[0], s.queue[1:]
	}
	return m, s.busy
}

// begin sends a command, or returns what is left to do if it must be held.
func (s *session) begin(m message) (rest func()) {
	c := s.client
	answer := func(result jsonv2.Value, refusal *cdproto.Error) {
		c.emit(s, message{ID: m.ID, Result: result, Error: refusal})
	}
	m.Params = c.proxy.ids.toBrowser(m.Method, m.Params)
	switch m.Method {
	case browser.Close.Method, browser.Crash.Method:
		// The browser is still needed for the checks.
		c.closedBrowser.Store(true)
		answer(Empty, nil)
		c.hangUp()
		return nil
	case target.AttachToTarget.Method, target.SetAutoAttach.Method:
		c.mu.Lock()
		s.wrapsChildren = !devtools.DecodeEach[targetEvent](m.Params).Flatten
		c.mu.Unlock()
		m.Params = devtools.With(m.Params, "flatten", true)
	case "Target.sendMessageToTarget":
		answer(Empty, nil)
		inner := devtools.DecodeEach[targetEvent](m.Params)
		return func() { c.receive([]byte(inner.Message), inner.Session) }
	}
	command := &Command{Target: s.target, Client: ClientID{c}, Method: m.Method, Params: m.Params}
	command.toClient = func(result jsonv2.Value) jsonv2.Value { return c.proxy.ids.toClient(s.target, m.Method, result) }
	hold := c.proxy.review(command)
	if other := command.Browser; other != nil && m.Method == target.AttachToTarget.Method {
		// The other browser tells only forge of the new session.
		command.Answered = func(result jsonv2.Value) jsonv2.Value {
			if id := devtools.Decode[targetEvent](result).Session; id != "" {
				c.attach(other, id, devtools.Decode[targetInfo](m.Params).ID, s)
			}
			return result
		}
	}
	if hold == nil {
		command.send(s.Session, answer)
		return nil
	}
	return func() {
		hold()
		// A review that the trial's end cut short has allowed nothing.
		if c.proxy.life.Err() == nil {
			command.send(s.Session, answer)
		}
	}
}

func (command *Command) send(to devtools.Session, answer func(jsonv2.Value, *cdproto.Error)) {
	switch {
	case command.Err != nil:
		answer(nil, &cdproto.Error{Code: codeRefused, Message: command.Err.Error()})
		return
	case command.Result != nil:
		answer(command.shown(command.Result), nil)
		return
	case command.Browser != nil:
		to = command.Browser.Root()
	}
	to.Relay(command.Method, command.Params, func(result jsonv2.Value, refusal *cdproto.Error) {
		if command.Answered != nil {
			if edited := command.Answered(result); refusal == nil {
				result = edited
			}
		}
		// Nodes get their ids in the order of the browser's answers, however long each is held.
		shown := command.shown(result)
		from := command.Client.client
		if command.BeforeAnswer == nil || refusal != nil || from == nil || !from.proxy.enter() {
			answer(shown, refusal)
			return
		}
		go func() {
			defer from.proxy.working.Done()
			command.BeforeAnswer(result)
			answer(shown, nil)
		}()
	})
}

// shown returns a result with the ids that the client knows.
func (command *Command) shown(result jsonv2.Value) jsonv2.Value {
	if command.toClient == nil {
		return result
	}
	return command.toClient(result)
}
