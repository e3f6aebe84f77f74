package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/modelapi"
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

// badReply is why a reply could not be read as a model's.
type badReply struct{ error }

func (b *badReply) Unwrap() error { return b.error }

// labError turns a failed attempt into a lab error, and says whether waiting might cure it.
func (a endpoint) labError(err error) (lab *trial.LabError, transient bool) {
	fail := func(code, message string) *trial.LabError {
		return &trial.LabError{Code: code, Message: a.redact(message)}
	}
	e, answered := errors.AsType[*modelapi.Error](err)
	_, unreadable := errors.AsType[*badReply](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(CodeTimeout, "the model's endpoint did not answer in time; the option timeout_seconds sets how long to wait"), true
	case unreadable:
		return fail(CodeBadResponse, fmt.Sprintf("the reply is not a model's (see %s): %v", a.baseURLEnv, err)), true
	case !answered:
		return fail(CodeUnavailable, fmt.Sprintf("cannot reach the model's endpoint (see %s): %v", a.baseURLEnv, err)), true
	}
	switch e.Cause() {
	case modelapi.Redirected:
		const advice = "HTTP %d: the endpoint redirects, and a key is not sent on; put its final address in %s"
		return fail(CodeNotFound, fmt.Sprintf(advice, e.Status, a.baseURLEnv)), false
	case modelapi.BadKey:
		variable := cmp.Or(a.keyEnv, "the option api_key_env")
		return fail(CodeAuth, fmt.Sprintf("the provider did not accept the key, so check %s: %v", variable, e)), false
	case modelapi.NoCredit:
		return fail(CodeQuota, "the account's quota or credit is used up: "+e.Error()), false
	case modelapi.Forbidden:
		return fail(CodeForbidden, "the provider does not allow the request: "+e.Error()), false
	case modelapi.RateLimited:
		return fail(CodeRateLimited, "the provider is limiting requests, so try fewer --jobs: "+e.Error()), true
	case modelapi.NotFound, modelapi.WrongAddress:
		return fail(CodeNotFound, fmt.Sprintf("check the model's name and %s: %v", a.baseURLEnv, e)), false
	case modelapi.TooLong:
		return fail(CodeContextLength, "the prompt does not fit the model's context: "+e.Error()), false
	case modelapi.Unavailable:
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
	return match.Cut(match.Fold(modelapi.WithoutKeys(text)), 500)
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
