package environments

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/refusal"
	"github.com/forge/forge/trial"
)

// The limits of the app's replies.
const (
	// maxReply is the most that is read for a refusal.
	maxReply = 8 << 20
	// maxKeptReply is the most that is kept for a check to test, and maxKeptReplies that of a trial.
	maxKeptReply   = 1 << 20
	maxKeptReplies = 16 << 20
	// maxKeptRefusal is for a refusal that no check tests.
	maxKeptRefusal = 400
	// replyGrace is how long the end of a trial waits for a reply that no check needs.
	replyGrace = time.Second
)

// testedReplies reports whether these success checks test the app's whole reply, and whether
// they test an operation's part of it.
func (e *Env) testedReplies(indexes []int) (whole, part bool) {
	for _, i := range indexes {
		if rule := e.task.Checks()[i].Request; rule.Response != nil {
			whole, part = whole || rule.Operation == "", part || rule.Operation != ""
		}
	}
	return whole, part
}

func (e *Env) testsResponse(indexes []int) bool {
	whole, part := e.testedReplies(indexes)
	return whole || part
}

func isStream(contentType string) bool {
	return strings.HasPrefix(contentType, "text/event-stream") || strings.HasPrefix(contentType, "multipart/")
}

// watchReply has the body of the app's answer read, if it may refuse a write or decide a check.
func (e *Env) watchReply(res *http.Response, r trial.Request, d decision, record *entry) {
	checked := len(d.checks) > 0
	if !checked && !r.IsWrite() || res.StatusCode == http.StatusSwitchingProtocols {
		return
	}
	kind := strings.ToLower(res.Header.Get("Content-Type"))
	hasLines := strings.Contains(kind, "ndjson") || strings.Contains(kind, "jsonl") || strings.Contains(kind, "stream")
	isData := strings.Contains(kind, "json") && !hasLines || d.batch != nil && (r.IsWrite() || !isStream(kind))
	isPage := strings.Contains(kind, "html") && r.IsWrite()
	mayBeData := kind == "" || strings.HasPrefix(kind, "text/plain") || strings.Contains(kind, "javascript")
	tested := e.testsResponse(d.checks)
	if !tested && (isRedirect(res) || !isData && !isPage && !mayBeData) {
		return
	}
	needed := tested || checked && (isData || isPage) && res.StatusCode < http.StatusBadRequest
	release := record.awaitReply()
	if needed {
		record.noteResponse(&trial.Response{Unread: "it never ended"})
	} else {
		time.AfterFunc(replyGrace, release)
	}
	header := res.Header.Clone()
	readAhead(res, maxReply, func(body []byte, err error) {
		defer release()
		if err == nil {
			body, err = decode(body, header, maxReply)
		}
		switch {
		case err == nil:
			e.noteReply(record, r, d, header.Get("Content-Type"), string(body))
		case needed:
			record.noteResponse(unreadResponse(err))
		}
	})
}

func unreadResponse(err error) *trial.Response {
	switch {
	case errors.Is(err, errTooLarge):
		return &trial.Response{OverLimit: "8 MiB"}
	case errors.Is(err, errFlood):
		return &trial.Response{Unread: "it had not ended after 64 MiB"}
	case errors.Is(err, errEncoding):
		return &trial.Response{Unread: "its encoding cannot be undone"}
	}
	return &trial.Response{Unread: "it broke off"}
}

// firstPayload finds a GraphQL or JSON-RPC result in a stream of events or of parts.
var firstPayload = regexp.MustCompile(`(?m)^(?:data: ?)?(\{.*"(?:data|errors?|result)".*\})\r?$`)

// noteReply puts in the ledger whether a whole reply refuses, and what checks test of it.
func (e *Env) noteReply(record *entry, r trial.Request, d decision, contentType, body string) {
	if d.batch != nil && isStream(contentType) {
		if groups := firstPayload.FindStringSubmatch(body); groups != nil {
			body = groups[1]
		}
	}
	reply, isJSON := match.ParseJSON(body)
	var refused string
	switch isPage := strings.Contains(contentType, "html"); {
	case isJSON && d.batch == nil:
		refused = refusal.InJSON(reply, r.Body)
	case !isJSON && d.batch != nil && (isPage || strings.Contains(contentType, "json")) && strings.TrimSpace(body) != "":
		refused = "a reply that is not JSON"
	case !isJSON && isPage && r.IsWrite():
		refused = refusal.InPage(contentType, []byte(body))
	}
	refusals, bodies := make([]string, len(r.Operations)), make([]string, len(r.Operations))
	for i := range refusals {
		refusals[i], bodies[i] = refused, body
	}
	if isJSON && d.batch != nil {
		for i, own := range d.batch.Replies(reply) {
			o := r.Operations[i]
			refusals[i], bodies[i] = refusal.OfOperation(o, own), ""
			if own != nil && e.testsResponse(o.Checks) {
				bodies[i] = match.Text(own)
			}
			// A query that fails beside a write does not undo the write.
			if !o.Read || !r.IsWrite() {
				refused = cmp.Or(refused, refusals[i])
			}
		}
	}
	record.update(func(kept *trial.Request) {
		l := record.ledger
		tested, _ := e.testedReplies(d.checks)
		kept.Refusal, kept.Response = l.keepReply(refused, body, tested)
		kept.Operations = slices.Clone(kept.Operations) // snapshots share them
		for i := range refusals {
			o := &kept.Operations[i]
			_, tested := e.testedReplies(r.Operations[i].Checks)
			o.Refusal, o.Response = l.keepReply(refusals[i], bodies[i], tested)
		}
	})
}

// keepReply returns what the ledger keeps of a reply. The caller holds the lock.
func (l *ledger) keepReply(refused, body string, tested bool) (string, *trial.Response) {
	switch {
	case !tested:
		return clip(refused, maxKeptRefusal), nil
	case len(body) > maxKeptReply:
		return clip(refused, maxKeptRefusal), &trial.Response{OverLimit: "1 MiB"}
	case l.replyText+len(body) > maxKeptReplies:
		return clip(refused, maxKeptRefusal), &trial.Response{OverLimit: "16 MiB for all of a trial's replies"}
	}
	l.replyText += len(body)
	return clip(refused, maxKeptReply), &trial.Response{Body: validText(body)}
}

func (e *entry) noteResponse(response *trial.Response) {
	e.update(func(r *trial.Request) { r.Response = response })
}
