package modelapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/internal/text/match"
)

// maxError is how much of an error's body is read.
const maxError = 64 << 10

// Error is an error that a provider answered with.
type Error struct {
	// Status is that of the reply, or the one that an error inside a 200 stands for.
	Status  int
	Message string
	// RetryAfter is the delay that the provider asks for, if any.
	RetryAfter time.Duration
	// codes holds the provider's own codes. It is empty if the body is no provider's error.
	codes string
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.Status, strings.TrimSpace(e.Message)), ": ")
}

// providerError is the error object of any provider.
type providerError struct {
	Message            string
	Type, Code, Status any
	// Details are Google's, and Metadata is OpenRouter's.
	Details  []map[string]any
	Metadata map[string]any
}

// UnmarshalJSON also takes the bare text that some servers send.
func (p *providerError) UnmarshalJSON(data []byte) error {
	type object providerError
	if json.Unmarshal(data, &p.Message) != nil {
		_ = json.Unmarshal(data, (*object)(p)) // whatever its shape, it is an error
	}
	return nil
}

// FindError returns the error that a whole reply reports, or nil. OpenRouter and the Responses
// API have sent their 200 by the time that a model fails, and report that in the body.
func FindError(status int, body []byte) *Error {
	var whole chunk
	// Gemini's JSON streams have their error in an array. A body of another shape is quoted.
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &whole)
	switch found := whole.failure(); {
	case found != nil:
		return found.inReply(status)
	case status/100 == 2:
		return nil
	}
	return &Error{Status: status, Message: string(body)}
}

func (c chunk) failure() *providerError {
	found := c.Error
	for _, choice := range c.Choices {
		found = cmp.Or(found, choice.Error)
		if found == nil && choice.FinishReason == "error" {
			found = &providerError{Message: `the reply ends with the finish_reason "error"`}
		}
	}
	return found
}

// inReply reads the details too, where Google puts what others put in the status
// and the headers: a bad key is a 400, and the delay is in the body.
func (p *providerError) inReply(status int) *Error {
	e := &Error{Status: status, Message: p.Message, codes: fmt.Sprintln(p.Type, p.Code, p.Status, p.Metadata["error_type"])}
	if kind, named := p.Type.(string); named && e.Message == "" {
		e.Message = kind
	}
	for _, detail := range p.Details {
		if delay, err := time.ParseDuration(fmt.Sprint(detail["retryDelay"])); err == nil {
			e.RetryAfter = delay
		}
		if reason, ok := detail["reason"].(string); ok {
			e.codes += " " + reason
		}
		if strings.Contains(fmt.Sprint(detail["violations"]), "PerDay") {
			e.codes += " insufficient_quota"
		}
	}
	if p.Metadata["flagged_input"] != nil {
		e.codes += " content_filter"
	}
	// OpenRouter's own message may be only "Provider returned error".
	if raw, ok := p.Metadata["raw"].(string); ok {
		e.Message += ": " + raw
	}
	if status/100 == 2 {
		e.Status = impliedStatus(fmt.Sprint(p.Code), e.codes)
	}
	return e
}

// keyLike also matches a key that the provider has masked in part.
var keyLike = regexp.MustCompile(`\b(sk-|AIza)[\w*.-]{6,}|(?i:bearer) \S+|[\w-]*\*{3,}[\w-]*`)

// WithoutKeys takes whatever looks like a key out of a provider's message.
func WithoutKeys(text string) string { return keyLike.ReplaceAllLiteralString(text, "[key]") }

// problem words the error for a trial's record.
func (e *Error) problem() string {
	switch e.Cause() {
	case WrongAddress:
		return "HTTP 404 that is no provider's error; check its base URL"
	case BadKey:
		// Providers quote a part of the key that they turn down.
		return fmt.Sprintf("HTTP %d: the provider did not accept the key", e.Status)
	}
	return match.Cut(match.Fold(WithoutKeys(e.Error())), 300)
}

func readFailure(status int, body io.Reader) Reply {
	text, _ := io.ReadAll(io.LimitReader(body, maxError)) // the status says enough
	e := FindError(status, text)
	return Reply{Outcome: e.Cause().outcome(), Problem: e.problem()}
}

// RetryAfter reads the delay that a server asks for: in OpenAI's header of
// milliseconds, or the standard one of seconds or a date.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	const day = 86400
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(0, at.Sub(now))
	}
	return 0
}
