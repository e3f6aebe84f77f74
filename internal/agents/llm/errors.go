package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// The codes of the lab errors that a provider causes. They are stored in results.
const (
	CodeAuth          = "provider-auth"
	CodeForbidden     = "provider-forbidden"
	CodeRateLimited   = "provider-rate-limited"
	CodeQuota         = "provider-quota"
	CodeUnavailable   = "provider-unavailable"
	CodeTimeout       = "provider-timeout"
	CodeNotFound      = "provider-not-found"
	CodeContextLength = "provider-context-length"
	CodeBadRequest    = "provider-bad-request"
	CodeBadResponse   = "provider-bad-response"
	CodeSpendingLimit = trial.SpendingLimit
)

// Failure is the model's own breakdown: it refused, talked nonsense, or used up
// its budget. It counts against the agent and is never retried.
type Failure struct {
	Kind    agent.Failure
	Message string
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Message }

// What is said where a provider gives no reason of its own.
const (
	filtered    = "stopped by the provider's content filter"
	unexplained = "The provider gives no reason."
)

// httpError is a service's error.
type httpError struct {
	// status is that of the reply, or the one that an error inside a 200 stands for.
	status int
	// kind holds the service's own codes for the error.
	kind, message string
	retryAfter    time.Duration
}

func (e *httpError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.status, strings.TrimSpace(e.message)), ": ")
}

// badReply is why a reply could not be read as a model's.
type badReply struct{ error }

func (b *badReply) Unwrap() error { return b.error }

// errorObject is an error in the form of any service.
type errorObject struct {
	Message            string
	Type, Code, Status any
	// Details are Google's, and Metadata is OpenRouter's.
	Details  []object
	Metadata object
}

// UnmarshalJSON also takes the bare text that some servers send.
func (e *errorObject) UnmarshalJSON(data []byte) error {
	type fields errorObject
	if json.Unmarshal(data, &e.Message) != nil {
		_ = json.Unmarshal(data, (*fields)(e)) // whatever its shape, it is an error
	}
	return nil
}

// findError returns the error that a reply reports, or nil. OpenRouter and the Responses
// API have sent their 200 by the time that a model fails, and report that in the body.
func findError(status int, body []byte) *httpError {
	var reply struct {
		Error   *errorObject
		Choices []struct {
			Error        *errorObject
			FinishReason string `json:"finish_reason"`
		}
	}
	_ = json.Unmarshal(body, &reply) // a body of another shape is quoted, or is the decoder's to reject
	found := reply.Error
	if found == nil && len(reply.Choices) > 0 {
		found = reply.Choices[0].Error
		if found == nil && reply.Choices[0].FinishReason == "error" {
			found = &errorObject{Message: `the reply ends with the finish_reason "error"`}
		}
	}
	switch {
	case found == nil && status/100 == 2:
		return nil
	case found == nil:
		return &httpError{status: status, message: string(body)}
	case status/100 == 2:
		status = found.impliedStatus()
	}
	return found.httpError(status)
}

func (e *errorObject) impliedStatus() int {
	code := fmt.Sprint(e.Code)
	switch status, _ := strconv.Atoi(code); {
	case status >= http.StatusBadRequest && status < 600:
		return status
	case code == "rate_limit_exceeded":
		return http.StatusTooManyRequests
	default:
		return http.StatusBadGateway
	}
}

// httpError reads the details too, where Google puts what others put in the status
// and the headers: a bad key is a 400, and the delay is in the body.
func (e *errorObject) httpError(status int) *httpError {
	out := &httpError{status: status, message: e.Message, kind: fmt.Sprintln(e.Type, e.Code, e.Status, e.Metadata["error_type"])}
	for _, detail := range e.Details {
		if delay, err := time.ParseDuration(fmt.Sprint(detail["retryDelay"])); err == nil {
			out.retryAfter = delay
		}
		if reason, ok := detail["reason"].(string); ok {
			out.kind += " " + reason
		}
		if strings.Contains(fmt.Sprint(detail["violations"]), "PerDay") {
			out.kind += " insufficient_quota"
		}
	}
	if e.Metadata["flagged_input"] != nil {
		out.kind += " content_filter"
	}
	// OpenRouter's own message may be only "Provider returned error".
	if raw, ok := e.Metadata["raw"].(string); ok {
		out.message += ": " + raw
	}
	return out
}

// Compatible servers share no error codes, so their words are all there is to go by.
var (
	aboutContent = regexp.MustCompile(`content_filter|content_policy_violation|invalid_prompt`)
	aboutContext = regexp.MustCompile(`(?i)context[_ ](length|size|window)|prompt is too long|exceeds the maximum number of tokens`)
	aboutKey     = regexp.MustCompile(`(?i)(invalid|incorrect|missing)[\w -]{0,12}key|key[\w ]{0,20}(invalid|not valid|expired|leaked|revoked)`)
	aboutCredit  = regexp.MustCompile(`(?i)insufficient_quota|credit balance is too low|key limit exceeded|API usage limits`)
	// keyLike also matches a key that the provider has masked in part.
	keyLike = regexp.MustCompile(`\b(sk-|AIza)[\w*.-]{6,}|(?i:bearer) \S+|[\w-]*\*{3,}[\w-]*`)
)

// labError turns a failed attempt into a lab error, and says whether waiting might cure it.
func (a endpoint) labError(err error) (lab *trial.LabError, transient bool) {
	fail := func(code, message string) *trial.LabError {
		return &trial.LabError{Code: code, Message: a.redact(message)}
	}
	e, answered := errors.AsType[*httpError](err)
	_, unreadable := errors.AsType[*badReply](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(CodeTimeout, "the model's endpoint did not answer in time; the option timeout_seconds sets how long to wait"), true
	case unreadable:
		return fail(CodeBadResponse, fmt.Sprintf("the reply is not a model's (see %s): %v", a.baseURLEnv, err)), true
	case !answered:
		return fail(CodeUnavailable, fmt.Sprintf("cannot reach the model's endpoint (see %s): %v", a.baseURLEnv, err)), true
	}
	switch status, words := e.status, e.kind+" "+e.message; {
	case status/100 == 3:
		return fail(CodeNotFound, fmt.Sprintf("HTTP %d: the endpoint redirects, and a key is not sent on; put its final address in %s", status, a.baseURLEnv)), false
	case status == http.StatusUnauthorized, strings.Contains(e.kind, "API_KEY_INVALID"),
		status == http.StatusForbidden && aboutKey.MatchString(words):
		variable := cmp.Or(a.keyEnv, "the option api_key_env")
		return fail(CodeAuth, fmt.Sprintf("the provider did not accept the key, so check %s: %v", variable, e)), false
	case status == http.StatusPaymentRequired || aboutCredit.MatchString(words):
		return fail(CodeQuota, "the account's quota or credit is used up: "+e.Error()), false
	case status == http.StatusForbidden:
		return fail(CodeForbidden, "the provider does not allow the request: "+e.Error()), false
	case status == http.StatusTooManyRequests:
		return fail(CodeRateLimited, "the provider is limiting requests, so try fewer --jobs: "+e.Error()), true
	case status == http.StatusNotFound:
		return fail(CodeNotFound, fmt.Sprintf("check the model's name and %s: %v", a.baseURLEnv, e)), false
	case status == http.StatusRequestEntityTooLarge || aboutContext.MatchString(words):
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

// keyPattern matches a key or any stretch of it that could tell, since providers quote its
// ends. It matches a short key only as a word: local servers are given keys such as "x".
func keyPattern(key string) string {
	const stretch = 8
	runes := []rune(strings.ToValidUTF8(key, "\uFFFD"))
	whole := regexp.QuoteMeta(string(runes))
	if len(runes) < stretch {
		return `\b` + whole + `\b`
	}
	var parts []string
	for i := range len(runes) - stretch + 1 {
		parts = append(parts, regexp.QuoteMeta(string(runes[i:i+stretch])))
	}
	return whole + `|[\w-]*(` + strings.Join(parts, "|") + `)[\w-]*`
}
