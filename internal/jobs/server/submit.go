package server

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	keyHeader = "Idempotency-Key"
	maxBody   = 64 << 10
	// maxDrain is how much of an oversized body is read and dropped. A client that is
	// cut off while it sends sees a reset, and never the 413.
	maxDrain = 64 << 20
	// minSecretLength is the length from which a secret does not occur in a body by chance.
	minSecretLength = 16
)

func (s *Server) submit(w http.ResponseWriter, r *http.Request) (any, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if len(body) > maxBody {
		_, _ = io.CopyN(io.Discard, r.Body, maxDrain)
		return nil, &problem{"too-large", fmt.Sprintf("a body has at most %d bytes; name a folder in place of its files",
			maxBody), http.StatusRequestEntityTooLarge}
	}
	if err == nil {
		body, err = canonical(body)
	}
	if err != nil {
		return nil, s.refusal(err)
	}
	fingerprint := s.fingerprint(r.Header.Get(keyHeader))
	// A repeat gets its job even if the queue has filled or a file has gone since.
	j, err := s.store.byFingerprint(fingerprint)
	if j == nil && err == nil {
		j, err = s.accept(body, fingerprint)
	}
	switch {
	case errors.Is(err, errFull):
		w.Header().Set("Retry-After", "10")
		return nil, &problem{"queue-full", fmt.Sprintf("%d jobs are waiting already; try again later", s.config.Queue),
			http.StatusTooManyRequests}
	case err != nil:
		return nil, err
	case !bytes.Equal(j.Request, body):
		return nil, &problem{"key-reused", "this " + keyHeader + " was used with another body; use a new key for a new job", http.StatusConflict}
	}
	w.Header().Set("Location", "/v1/jobs/"+j.ID)
	j.Progress = s.progress(j)
	return j, nil
}

// fingerprint is keyed, so that the database alone cannot confirm a guess at a key.
func (s *Server) fingerprint(key string) string {
	if key == "" {
		return ""
	}
	mac := hmac.New(sha256.New, s.secret)
	mac.Write([]byte(key))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Server) accept(body []byte, fingerprint string) (*job, error) {
	if token := s.config.Token; len(token) >= minSecretLength && bytes.Contains(body, []byte(token)) {
		return nil, refuse("invalid-request", "the body holds the server's token, which is never stored")
	}
	q, l, err := s.prepare(body)
	if err == nil && time.Duration(q.settings().Timeout) > s.config.Timeout {
		err = fmt.Errorf(`"timeout" can be at most the server's --job-timeout, %s`, s.config.Timeout)
	}
	if err != nil {
		return nil, s.refusal(err)
	}
	defer s.wakeWorker()
	return s.store.add(q.settings().Kind, body, fingerprint, l.planned, s.config.Queue)
}

func (s *Server) prepare(body []byte) (request, invocation, error) {
	q, err := parse(body)
	if err != nil {
		return nil, invocation{}, err
	}
	l, err := q.prepare(s.root)
	return q, l, err
}

// refusal is the answer to a request that is wrong.
func (s *Server) refusal(err error) *problem {
	code := "invalid-request"
	if cause, known := errors.AsType[*problem](err); known {
		code = cause.Code
	}
	return &problem{code, s.root.forClient(err.Error()), http.StatusBadRequest}
}
