package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/forge/forge/internal/browser/devtools"
)

const (
	solariURL     = "https://api.getsolari.com"
	solariTries   = 5
	solariTimeout = 90 * time.Second
	// maxRetryAfter bounds the wait that the service may ask for, in seconds.
	maxRetryAfter = 30
	// invalidSessionID is the code of a 404 after which nothing has been released.
	invalidSessionID = "InvalidSessionId"
)

var transient = []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusInsufficientStorage}

// solari is the client of Solari's sessions API.
type solari struct{ base, key string }

// statusError is an answer other than a success. Its text leaves out the answer's
// body, which may repeat a key or an id.
type statusError struct {
	status int
	Code   string `json:"code"`
	// Retryable, where the service gives it, says more than the status does.
	Retryable *bool `json:"retryable"`
}

func (e statusError) Error() string {
	text := fmt.Sprintf("it answered %d %s", e.status, http.StatusText(e.status))
	switch {
	case e.Code == invalidSessionID:
		return text + "; it refused the session's id (" + invalidSessionID + ")"
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden:
		return text + "; check SOLARI_API_KEY"
	case e.status == http.StatusTooManyRequests:
		return text + "; lower --jobs to the sessions that the plan allows at once"
	}
	return text
}

// mayRetry reports whether another try could succeed. After a 502 that is not
// retryable the session may exist already, and another try would rent a second one.
func (e statusError) mayRetry() bool {
	if e.Retryable != nil {
		return *e.Retryable
	}
	return slices.Contains(transient, e.status)
}

func (s solari) acquire(ctx context.Context) (Lease, error) {
	if s.key == "" {
		return Lease{}, errors.New("the browser solari needs an API key in SOLARI_API_KEY")
	}
	body, err := s.call(ctx, http.MethodPost, "/sessions")
	if err != nil {
		return Lease{}, fmt.Errorf("starting a Solari session: %w", err)
	}
	var session struct{ SessionID, CDPEndpoint, WSEndpoint string }
	if json.Unmarshal(body, &session) != nil || session.SessionID == "" {
		return Lease{}, errors.New("starting a Solari session: the answer has no sessionId")
	}
	lease := Lease{
		Address: cmp.Or(session.CDPEndpoint, strings.Replace(session.WSEndpoint, "/ws/", "/cdp/", 1)),
		Release: func() error { return s.release(session.SessionID) },
	}
	if lease.Address == "" {
		return Lease{}, errors.Join(errors.New("starting a Solari session: the answer has no endpoint"), lease.Release())
	}
	lease.Secrets = append(credentialsIn(lease.Address), session.SessionID, s.key)
	return lease, nil
}

func (s solari) release(id string) error {
	_, err := s.call(context.Background(), http.MethodDelete, "/sessions/"+url.PathEscape(id))
	// A session that has expired needs no release.
	refusal, _ := errors.AsType[statusError](err)
	if err == nil || refusal.status == http.StatusNotFound && refusal.Code != invalidSessionID {
		return nil
	}
	return fmt.Errorf("a Solari session could not be released, and may be billed until it expires: %w", err)
}

// call repeats a request under one idempotency key, so that an answer that was
// lost on its way starts no second session.
func (s solari) call(ctx context.Context, method, path string) ([]byte, error) {
	key := rand.Text()
	var last error
	body, err := backoff.Retry(ctx, func() ([]byte, error) {
		// A request that has begun is seen through: only its answer says what to release.
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), solariTimeout)
		defer cancel()
		answer, body, err := s.send(attempt, method, path, key)
		last = err
		if err != nil || answer.StatusCode/100 == 2 {
			return body, err
		}
		refusal := statusError{status: answer.StatusCode}
		_ = json.Unmarshal(body, &refusal) // a body that is not JSON leaves only the status
		last = refusal
		if !refusal.mayRetry() {
			return nil, backoff.Permanent(last)
		}
		var seconds int
		if _, err := fmt.Sscan(answer.Header.Get("Retry-After"), &seconds); err == nil {
			return nil, backoff.RetryAfter(min(max(seconds, 0), maxRetryAfter))
		}
		return nil, last
	}, backoff.WithMaxTries(solariTries))
	if err != nil {
		return nil, last
	}
	return body, nil
}

func (s solari) send(ctx context.Context, method, path, key string) (*http.Response, []byte, error) {
	var content io.Reader
	if method == http.MethodPost {
		content = strings.NewReader("{}")
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(s.base, "/")+path, content)
	if err != nil {
		return nil, nil, backoff.Permanent(errors.New("SOLARI_BASE_URL is malformed"))
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(s.key))
	request.Header.Set("Idempotency-Key", key)
	request.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, devtools.WithoutURL(err)
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, 1<<20))
	return answer, body, err
}
