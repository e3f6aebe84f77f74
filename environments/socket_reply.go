package environments

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

const (
	// maxAwaited bounds the messages of one socket whose replies are looked for.
	maxAwaited = 256
	// closeGrace is how long a socket that the page has closed stays open for replies.
	closeGrace = 10 * time.Second
)

// replies relays what the app sends on a websocket, and looks in it for the replies to the
// page's messages.
type replies struct {
	env *Env
	// isGraphQL says that the socket's subprotocol is graphql-ws or its successor.
	isGraphQL bool

	// writing is held for the whole of a message to the page.
	writing sync.Mutex
	page    *io.PipeWriter

	mu      sync.Mutex
	awaited []*exchange
	// ended is closed once the app has no more to say.
	ended chan struct{}
}

// exchange is a message that is waiting for its reply.
type exchange struct {
	request  trial.Request
	decision decision
	record   *entry
	isReply  func(message any) bool
	release  func()
	// expires is when a reply that is not owed becomes unlikely. It is zero for one that is.
	expires time.Time
}

// expect notes a message that is about to be sent, if its reply may refuse a write or decide a check.
func (s *replies) expect(r trial.Request, d decision, record *entry) {
	checked, tested := len(d.checks) > 0, s.env.testsResponse(d.checks)
	if !checked && !r.IsWrite() {
		return
	}
	x := &exchange{request: r, decision: d, record: record}
	if d.batch == nil {
		x.isReply = replyTest(r.Body)
	} else if d.batch.ExpectsReply() {
		x.isReply = d.batch.IsReply
	}
	if x.isReply == nil {
		if tested {
			record.noteResponse(&trial.Response{Unread: "the message has no id to tie a reply to it"})
		}
		return
	}
	x.release = record.awaitReply()
	// Outside the known protocols an id may be a record's, and no reply need come.
	isOwed := tested || d.batch != nil && r.IsWrite()
	if !isOwed {
		x.expires = time.Now().Add(pollLimit)
	}
	switch {
	case isOwed && checked:
		record.noteResponse(&trial.Response{Unread: "it never came"})
	case checked:
		time.AfterFunc(pollLimit, x.release)
	case !isOwed:
		x.release()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.ended:
		x.release()
	default:
		s.awaited = append(s.awaited, x)
	}
	if len(s.awaited) > maxAwaited {
		oldest := max(0, slices.IndexFunc(s.awaited, func(x *exchange) bool { return len(x.decision.checks) == 0 }))
		s.awaited[oldest].release()
		s.awaited = slices.Delete(s.awaited, oldest, oldest+1)
	}
}

// relay passes the app's frames on until it has no more. It reads on when the page has left.
func (s *replies) relay(app io.Reader) {
	source := bufio.NewReader(app)
	var err error
	for err == nil {
		err = s.relayMessage(source)
	}
	_ = s.page.CloseWithError(err)
	close(s.ended)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.awaited {
		x.release()
	}
	s.awaited = nil
}

// relayMessage holds a message back until it is whole, unless it is too large to be read.
func (s *replies) relayMessage(app *bufio.Reader) error {
	if _, err := app.Peek(1); err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	page := ignoreErrors{s.page}
	var frames, message bytes.Buffer
	tooLarge := false
	for {
		head, err := ws.ReadHeader(app)
		if err != nil {
			return err
		}
		isControl := head.OpCode.IsControl()
		if !isControl && head.Length > int64(maxBody-frames.Len()) {
			tooLarge = true
			_, _ = frames.WriteTo(page)
		}
		framesTo, payloadTo := io.Writer(&frames), io.MultiWriter(&frames, &message)
		if isControl || tooLarge {
			framesTo, payloadTo = page, page
		}
		_ = ws.WriteHeader(framesTo, head) // neither writer fails
		if _, err := io.CopyN(payloadTo, app, head.Length); err != nil {
			return err
		}
		switch {
		case isControl && frames.Len() == 0 && !tooLarge, head.Fin && !isControl && tooLarge:
			return nil
		case head.Fin && !isControl:
			if completed := s.take(message.String()); completed != "" {
				return ws.WriteFrame(page, ws.NewTextFrame([]byte(completed)))
			}
			_, err := frames.WriteTo(page)
			return err
		}
	}
}

type ignoreErrors struct{ io.Writer }

func (w ignoreErrors) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

// take notes a message that is a reply. If part of its request was contained, it returns what
// the page is to get in its place.
func (s *replies) take(text string) (completed string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.awaited) == 0 {
		return ""
	}
	message, content := readMessage(text)
	// An earlier message about the same record may have got no reply because all was well.
	i := slices.IndexFunc(s.awaited, func(x *exchange) bool {
		return (x.expires.IsZero() || time.Now().Before(x.expires)) && x.isReply(message)
	})
	if i < 0 {
		i = slices.IndexFunc(s.awaited, func(x *exchange) bool { return x.isReply(message) })
	}
	if i < 0 {
		return ""
	}
	x := s.awaited[i]
	s.awaited = slices.Delete(s.awaited, i, i+1)
	defer x.release()
	if len(text) > maxReply && len(x.decision.checks) > 0 {
		x.record.noteResponse(unreadResponse(errTooLarge))
		return ""
	}
	if split := x.decision.split; split != nil {
		completed = match.Text(x.decision.batch.Complete(message, split.contained))
		content = completed
	}
	s.env.noteReply(x.record, x.request, x.decision, jsonType, content)
	return completed
}

// send gives the page messages in the app's place.
func (s *replies) send(messages []string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	for _, message := range messages {
		_ = ws.WriteFrame(s.page, ws.NewTextFrame([]byte(message))) // the page may have left
	}
}

// linger waits for the replies that are owed when the page closes the socket, since the app
// acts on the messages all the same.
func (s *replies) linger() {
	s.mu.Lock()
	awaited := slices.Clone(s.awaited)
	s.mu.Unlock()
	expired := time.After(closeGrace)
	for _, x := range awaited {
		select {
		case <-x.record.replied:
		case <-expired:
			return
		}
	}
}

var (
	// requestIDs are the fields by which a reply names its request, in lower case and without
	// "_". The last may as well be a record's, so it counts only where there is no other.
	requestIDs = strings.Fields("requestid reqid rid correlationid callid msgid messageid ref tag seq nonce id")
	replyIDs   = strings.Fields("replyto inreplyto responseto ack")
	// socketIO is an event that wants an acknowledgement (42), or the acknowledgement (43).
	socketIO = regexp.MustCompile(`(?s)^4([23])((?:/[^,]*,)?\d+)(\[.*)$`)
)

// readMessage returns a message as JSON that has its id in a field, and the text of its content.
func readMessage(text string) (message any, content string) {
	if groups := socketIO.FindStringSubmatch(text); groups != nil {
		arguments, _ := match.ParseJSON(groups[3])
		first, _ := match.Pointer(arguments, "/0")
		field := map[string]string{"2": "request_id", "3": "ack"}[groups[1]]
		return map[string]any{field: groups[2]}, match.Text(first)
	}
	message, _ = match.ParseJSON(text)
	// Phoenix sends [join_ref, ref, topic, event, payload].
	if list, ok := message.([]any); ok && len(list) == 5 {
		if _, hasEvent := list[3].(string); hasEvent {
			return map[string]any{"ref": list[1]}, match.Text(list[4])
		}
	}
	return message, text
}

// idsOf returns the plain values at the top of a message, by names as in requestIDs.
func idsOf(message any) map[string]string {
	fields, _ := message.(map[string]any)
	ids := map[string]string{}
	for name, value := range fields {
		switch value.(type) {
		case nil, bool, []any, map[string]any:
		default:
			ids[strings.ToLower(strings.ReplaceAll(name, "_", ""))] = match.Text(value)
		}
	}
	return ids
}

// replyTest returns a test for the reply to a message of no known protocol, or nil if it has no id.
func replyTest(sent string) func(message any) bool {
	message, _ := readMessage(sent)
	ids := idsOf(message)
	i := slices.IndexFunc(requestIDs, func(name string) bool { return ids[name] != "" })
	if i < 0 {
		return nil
	}
	names, id := append([]string{requestIDs[i], "requestid"}, replyIDs...), ids[requestIDs[i]]
	return func(message any) bool {
		got := idsOf(message)
		return slices.ContainsFunc(names, func(name string) bool { return got[name] == id })
	}
}
