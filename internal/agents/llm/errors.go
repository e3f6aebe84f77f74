package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// The codes of the lab errors that a provider causes. They are stored in results.
const (
	CodeAuth          = "provider-auth"
	CodeRateLimited   = "provider-rate-limited"
	CodeQuota         = "provider-quota"
	CodeUnavailable   = "provider-unavailable"
	CodeTimeout       = "provider-timeout"
	CodeNotFound      = "provider-not-found"
	CodeContextLength = "provider-context-length"
	CodeBadRequest    = "provider-bad-request"
	CodeBadResponse   = "provider-bad-response"
	CodeSpendingLimit = "provider-spending-limit"
)

// Failure is the model's own breakdown: it refused, talked nonsense, or used up
// its budget. It counts against the agent and is never retried.
type Failure struct {
	Kind    agent.Failure
	Message string
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Message }

// httpError is a service's error reply, whichever SDK read it.
type httpError struct {
	status int
	// kind holds the service's own codes for the error.
	kind, message string
	retryAfter    time.Duration
}

func (e *httpError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.status, strings.TrimSpace(e.message)), ": ")
}

// Compatible servers share no error codes, so their words are all there is to go by.
var (
	aboutFormat  = regexp.MustCompile(`(?i)response_?format|json[_ ]?(schema|object|mode)|structured output|response_?mime_?type|invalid schema|grammar`)
	aboutContext = regexp.MustCompile(`(?i)context[_ ](length|size|window)|prompt is too long|exceeds the maximum number of tokens`)
	keyLike      = regexp.MustCompile(`\b(sk-|AIza)[\w*.-]{6,}|(?i:bearer) \S+`)
)

// rejectsFormat reports whether the endpoint turned down the way in which JSON
// was asked for, and might take the same request in a looser format.
func rejectsFormat(err error) bool {
	e, ok := errors.AsType[*httpError](err)
	if !ok {
		return false
	}
	switch e.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
		return aboutFormat.MatchString(e.message)
	default:
		return false
	}
}

// labError turns a failed attempt into a lab error, and says whether waiting
// might cure it. status is that of the reply, or 0 if none came.
func (a endpoint) labError(err error, status int) (lab *trial.LabError, transient bool) {
	fail := func(code, message string) *trial.LabError {
		return &trial.LabError{Code: code, Message: a.redact(message)}
	}
	e, answered := errors.AsType[*httpError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(CodeTimeout, "the model's endpoint did not answer in time; the option timeout_seconds sets how long to wait"), true
	case status/100 == 3:
		return fail(CodeNotFound, fmt.Sprintf("HTTP %d: the endpoint redirects, and a key is not sent on; put its final address in %s", status, a.baseURLEnv)), false
	case !answered && status == 0:
		return fail(CodeUnavailable, fmt.Sprintf("cannot reach the model's endpoint (see %s): %v", a.baseURLEnv, err)), true
	case !answered:
		return fail(CodeBadResponse, fmt.Sprintf("the reply is not a model's (see %s): %v", a.baseURLEnv, err)), true
	case status == http.StatusUnauthorized || status == http.StatusForbidden || strings.Contains(e.kind, "API_KEY_INVALID"):
		// The service's own words are left out, since they quote part of the key.
		return fail(CodeAuth, fmt.Sprintf("HTTP %d: the provider did not accept the key for this model; check %s",
			status, cmp.Or(a.keyEnv, "the option api_key_env"))), false
	case status == http.StatusPaymentRequired || strings.Contains(e.kind, "insufficient_quota"):
		return fail(CodeQuota, "the account's quota or credit is used up: "+e.Error()), false
	case status == http.StatusTooManyRequests:
		return fail(CodeRateLimited, "the provider is limiting requests, so try fewer --jobs: "+e.Error()), true
	case status == http.StatusNotFound:
		return fail(CodeNotFound, fmt.Sprintf("check the model's name and %s: %v", a.baseURLEnv, e)), false
	case status == http.StatusRequestEntityTooLarge || aboutContext.MatchString(e.kind+" "+e.message):
		return fail(CodeContextLength, "the prompt does not fit the model's context: "+e.Error()), false
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError:
		return fail(CodeUnavailable, "the provider is failing: "+e.Error()), true
	default:
		return fail(CodeBadRequest, "the provider rejected the request: "+e.Error()), false
	}
}

// redact makes a service's message fit for evidence: one short line with no key.
func (a endpoint) redact(text string) string {
	if a.key != "" {
		text = regexp.MustCompile(keyPattern(a.key)).ReplaceAllLiteralString(text, "[key]")
	}
	text = keyLike.ReplaceAllLiteralString(text, "[key]")
	return match.Cut(match.Fold(text), 500)
}

// keyPattern matches a key anywhere, but a short one only as a word: local
// servers are given keys such as "x".
func keyPattern(key string) string {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(key, "\uFFFD"))
	if len(key) < 8 {
		return `\b` + quoted + `\b`
	}
	return quoted
}
