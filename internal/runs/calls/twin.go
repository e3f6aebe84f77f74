package calls

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// stateLife is how long a provider is trusted to keep a reply. OpenAI says 30 days.
const stateLife = 20 * 24 * time.Hour

// Twin hands one trial the replies that its twin got. It is no cache: the kth equal
// request gets the kth reply, once. It is safe for concurrent use.
type Twin struct {
	log    Log
	played time.Time

	mu sync.Mutex
	// takenBy has, for each of the twin's calls, the Seq of the call that matched it.
	takenBy []int
	// refused says, by Seq, why a call did not get the reply to an equal request.
	refused map[int]string
}

// NewTwin returns the twin with these calls, which it made at that time.
func NewTwin(log Log, played time.Time) *Twin {
	return &Twin{log: log, played: played, takenBy: make([]int, len(log.Calls)), refused: map[int]string{}}
}

// Reply returns the twin's call with an equal request, and whether its reply can be shared.
// The reply is then as a trial on the site at origin would have got it.
func (t *Twin) Reply(call trial.ModelCall, origin string) (earlier trial.ModelCall, ok bool) {
	r, err := readRequest(call, origin)
	if err != nil {
		return earlier, false
	}
	i := t.take(r)
	if i < 0 {
		return earlier, false
	}
	earlier = t.log.Calls[i].ModelCall
	reply, why := t.replyFor(r, i)
	if why != "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.refused[call.Seq] = why
		return earlier, false
	}
	earlier.Reply = trial.Bytes(reply)
	return earlier, true
}

// take returns the index of the first call with an equal request that is left, or -1.
func (t *Twin) take(r request) int {
	own := r.sum()
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, call := range t.log.Calls {
		if t.takenBy[i] == 0 && own.matches(call.RequestDigest, r.call.Credential) {
			t.takenBy[i] = r.call.Seq
			return i
		}
	}
	return -1
}

// replyFor returns the reply of the ith call, or why it is not shared.
func (t *Twin) replyFor(r request, i int) (reply, why string) {
	call := t.log.Calls[i]
	switch {
	case call.Outcome != trial.CallAnswered:
		return "", "the twin stopped waiting for this reply"
	case r.dependsOnProvider():
		return "", "the request depends on a conversation, prompt or tool that the provider keeps"
	case (call.Stateful || call.API == trial.Responses) && time.Since(t.played) > stateLife:
		return "", "the provider may no longer keep the twin's reply"
	case call.Stateful && !maps.Equal(call.Names, r.names):
		return "", "the provider would remember the twin's port or temporary folder"
	}
	reply = t.log.Reply(i)
	said := fields(reply, true)
	if slices.ContainsFunc(said, func(f field) bool { return f.kind != literalField && call.Names.strayIn(f.text, r.names) }) {
		return "", "the twin's reply mentions its port or temporary folder"
	}
	restore := strings.NewReplacer()
	if strings.HasPrefix(string(call.ReplyDigest), keyedDigest) {
		restore = secretsOf(r, fields(t.log.Request(i), false), call.Names)
	}
	reply = edit(reply, said, func(f field) string { return restore.Replace(call.Names.to(r.names, f.text)) })
	if !replySum(fields(reply, true), r.names).matches(call.ReplyDigest, r.call.Credential) {
		return "", "a secret was removed from the twin's reply"
	}
	return reply, ""
}

// secretsOf reads what the markers in the twin's stored request stand for from the equal
// request r, and returns what puts that back. A reply's digest shows whether it is right.
func secretsOf(r request, stored []field, names Names) *strings.Replacer {
	var pairs []string
	for i, f := range stored[:min(len(stored), len(r.fields))] {
		hidden, rest := names.to(r.names, f.text), r.fields[i].text
		markers := redact.Markers(hidden)
		for m, at := range markers {
			if m == 0 {
				rest = strings.TrimPrefix(rest, hidden[:at[0]])
			}
			secret := strings.TrimSuffix(rest, hidden[at[1]:])
			if m+1 < len(markers) {
				secret, rest, _ = strings.Cut(rest, hidden[at[1]:markers[m+1][0]])
			}
			pairs = append(pairs, hidden[at[0]:at[1]], secret)
		}
	}
	return strings.NewReplacer(pairs...)
}
