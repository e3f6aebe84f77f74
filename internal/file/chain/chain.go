// Package chain writes and checks SHA-256 hash chains, one JSON event a line.
//
// Every hash is [Sum] of a domain and some fields. A chain starts from its
// [Genesis], and an event's hash covers the hash before it, so changing, moving
// or dropping an event breaks that event or the next. Dropping the last events
// breaks nothing: that takes a [Head] kept elsewhere.
package chain

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"
)

// Sum hashes the domain and then each field, each after its length in bytes as
// a big-endian uint64, and returns the digest in lower-case hex. The lengths
// keep fields apart, and the domain keeps one kind of hash from passing for
// another.
func Sum(domain string, fields ...[]byte) string {
	h := sha256.New()
	var length [8]byte
	for _, field := range append([][]byte{[]byte(domain)}, fields...) {
		binary.BigEndian.PutUint64(length[:], uint64(len(field)))
		h.Write(length[:])
		h.Write(field)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Digest is the plain SHA-256 of a file's content, as sha256sum prints it.
func Digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// DigestFile is the [Digest] of the file at path, however large.
func DigestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	h := sha256.New()
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}

// Genesis is the hash before a chain's first event. It ties the chain to one
// trial of one task in one run, so that it is valid nowhere else.
func Genesis(run, trial, task string, created time.Time) string {
	return Sum("forge/genesis/1", []byte(run), []byte(trial), []byte(task), []byte(stamp(created)))
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Event is one line of a chain.
type Event struct {
	// Seq counts from 1, so it is also the line's number.
	Seq     int             `json:"seq"`
	Time    string          `json:"time"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
	Prev    string          `json:"prev_hash"`
	Hash    string          `json:"hash"`
}

func (e Event) sum() string {
	return Sum("forge/event/1", []byte(e.Prev), []byte(strconv.Itoa(e.Seq)), []byte(e.Time), []byte(e.Type), e.Payload)
}

func (e Event) appendLine(to []byte) []byte {
	return fmt.Appendf(to, `{"seq":%d,"time":%q,"type":%q,"payload":%s,"prev_hash":%q,"hash":%q}`+"\n",
		e.Seq, e.Time, e.Type, []byte(e.Payload), e.Prev, e.Hash)
}

// Head is where a chain ends.
type Head struct {
	Hash   string `json:"head"`
	Length int    `json:"length"`
}

// Writer builds a chain in memory.
type Writer struct {
	head  Head
	lines []byte
	err   error
}

// NewWriter starts a chain.
func NewWriter(genesis string) *Writer { return &Writer{head: Head{Hash: genesis}} }

// Append adds an event. The first error is kept for [Writer.Finish].
func (w *Writer) Append(at time.Time, kind string, payload any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(payload); err != nil && w.err == nil {
		w.err = fmt.Errorf("event %d (%s): %w", w.head.Length+1, kind, err)
	}
	event := Event{Seq: w.head.Length + 1, Time: stamp(at), Type: kind, Payload: bytes.TrimSpace(encoded.Bytes()), Prev: w.head.Hash}
	event.Hash = event.sum()
	w.lines = event.appendLine(w.lines)
	w.head = Head{Hash: event.Hash, Length: event.Seq}
}

// Finish returns the chain's lines and its head.
func (w *Writer) Finish() ([]byte, Head, error) { return w.lines, w.head, w.err }

// Break names the first event at which a chain fails.
type Break struct {
	Seq int
	Why string
}

func (b *Break) Error() string { return fmt.Sprintf("event %d %s", b.Seq, b.Why) }

// Read checks a chain from its genesis to its head, and returns its events. An
// error is a [*Break].
func Read(data []byte, genesis string, head Head) ([]Event, error) {
	var events []Event
	// A tool that edits one event often respaces them all. Naming the edited one
	// is of more use, so a respaced line is reported only if nothing else is.
	var respaced *Break
	prev := genesis
	for line := range bytes.Lines(data) {
		seq := len(events) + 1
		event, intact := asRecorded(line, seq, prev)
		if !intact {
			var why string
			if event, why = parse(line, seq, prev); why != "" {
				return nil, &Break{seq, why}
			}
			if respaced == nil {
				respaced = &Break{seq, "is not written as it was recorded"}
			}
		}
		events = append(events, event)
		prev = event.Hash
	}
	switch {
	case len(events) < head.Length:
		return nil, &Break{len(events) + 1, fmt.Sprintf("is missing: the chain is cut after %d of %d events", len(events), head.Length)}
	case len(events) > head.Length:
		return nil, &Break{head.Length + 1, "comes after the chain's recorded end"}
	case prev != head.Hash:
		return nil, &Break{len(events), "is not the chain's recorded head: the chain was written anew"}
	case respaced != nil:
		return nil, respaced
	}
	return events, nil
}

// asRecorded reads a line that is, byte for byte, what a [Writer] gives at this
// place. It goes by the layout, so the payload is hashed without being parsed.
func asRecorded(line []byte, seq int, prev string) (Event, bool) {
	_, rest, _ := bytes.Cut(line, []byte(`,"time":"`))
	at, rest, _ := bytes.Cut(rest, []byte(`","type":"`))
	kind, rest, _ := bytes.Cut(rest, []byte(`","payload":`))
	end := bytes.LastIndex(rest, []byte(`,"prev_hash":"`))
	if end < 0 {
		return Event{}, false
	}
	event := Event{Seq: seq, Time: string(at), Type: string(kind), Payload: rest[:end:end], Prev: prev}
	event.Hash = event.sum()
	return event, bytes.Equal(line, event.appendLine(make([]byte, 0, len(line))))
}

// parse says what is wrong with a line, other than its spacing.
func parse(line []byte, seq int, prev string) (event Event, why string) {
	if err := json.Unmarshal(line, &event); err != nil {
		return event, "is not a valid event: " + err.Error()
	}
	switch {
	case event.Seq != seq:
		return event, fmt.Sprintf("has the sequence number %d: events were renumbered, moved or dropped", event.Seq)
	case event.Prev != prev && seq == 1:
		return event, "does not start from this run, task and creation time"
	case event.Prev != prev:
		return event, "does not follow the hash of the event before it"
	case event.sum() == event.Hash:
		return event, ""
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, event.Payload)
	event.Payload = compact.Bytes()
	if err != nil || event.sum() != event.Hash {
		return event, "does not match its hash: its time, type or payload was changed"
	}
	return event, ""
}
