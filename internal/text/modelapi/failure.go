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
	"time"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// maxError is how much of an error's body is read.
const maxError = 64 << 10

// providerError is the error object of any provider.
type providerError struct {
	Type    string `json:"type"`
	Code    any    `json:"code"`
	Status  any    `json:"status"`
	Message string `json:"message"`
}

// UnmarshalJSON also takes the bare text that some servers send.
func (e *providerError) UnmarshalJSON(data []byte) error {
	type object providerError
	if json.Unmarshal(data, &e.Message) != nil {
		_ = json.Unmarshal(data, (*object)(e)) // whatever its shape, it is an error
	}
	return nil
}

func (e *providerError) String() string { return match.Cut(match.Fold(cmp.Or(e.Message, e.Type)), 300) }

// Providers and compatible servers share no error codes, so their words are all there is to go by.
var (
	// An error may quote the request, so only its codes and its first words can blame the account.
	accountCode  = regexp.MustCompile(`invalid_api_key|authentication_error|insufficient_quota|billing_`)
	accountWords = regexp.MustCompile(`^(API key (not valid|expired)|Your credit balance is too low|You have reached your specified|` +
		`User location is not supported)`)
	// aboutSize matches what no wait cures, though OpenAI sends some as 429 and local servers as 500.
	aboutSize = regexp.MustCompile(`(?i)request too large|context[_ ](length|size|window)|prompt is too long`)
	// aboutRequest matches the errors inside a stream that are the request's fault.
	aboutRequest = regexp.MustCompile(`(?i)invalid_(request|prompt|image|argument)|content_(filter|policy)|image_[a-z_]+`)
)

// outcome says whose fault an error is. status is that of the reply that held it.
func (e *providerError) outcome(status int) trial.CallOutcome {
	codes := fmt.Sprint(e.Type, " ", e.Code, " ", e.Status)
	words := codes + " " + e.Message
	if code, isStatus := e.Code.(float64); isStatus && status == http.StatusOK {
		status = int(code)
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return trial.CallDenied
	case accountCode.MatchString(codes), accountWords.MatchString(e.Message):
		return trial.CallDenied
	case aboutSize.MatchString(words), status == http.StatusOK && aboutRequest.MatchString(codes):
		return trial.CallRejected
	case status/100 != 4, status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests:
		return trial.CallFailed
	}
	return trial.CallRejected
}

func readFailure(status int, body io.Reader) Reply {
	text, _ := io.ReadAll(io.LimitReader(body, maxError)) // the status says enough
	var wrapped struct{ Error *providerError }
	// Gemini's JSON streams have their error in an array.
	_ = json.Unmarshal(bytes.Trim(text, "[] \r\n"), &wrapped)
	e := cmp.Or(wrapped.Error, &providerError{Message: string(text)})
	reply := Reply{Outcome: e.outcome(status), Problem: fmt.Sprintf("HTTP %d: %s", status, e)}
	if status == http.StatusNotFound && wrapped.Error == nil {
		reply.Outcome, reply.Problem = trial.CallFailed, "HTTP 404 that is no provider's error; check its base URL"
	}
	if reply.Outcome == trial.CallDenied && keyWord.MatchString(e.Message) {
		// Providers quote a part of the key that they turn down.
		reply.Problem = fmt.Sprintf("HTTP %d: the provider did not accept the key", status)
	}
	return reply
}

var keyWord = regexp.MustCompile(`(?i)key|token|bearer`)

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
