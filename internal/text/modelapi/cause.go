package modelapi

import (
	"net/http"
	"regexp"
	"strconv"

	"github.com/forge/forge/trial"
)

// Cause is why a provider answered with an error. It is the same for forge's own calls and the gateway's.
type Cause int

// The causes.
const (
	BadRequest Cause = iota
	Filtered
	TooLong
	NotFound
	BadKey
	NoCredit
	Forbidden
	RateLimited
	Unavailable
	Redirected
	// WrongAddress is a 404 that is no provider's error.
	WrongAddress
)

// Providers and compatible servers share no error codes, so their words are all there is to go by.
var (
	filterCode = regexp.MustCompile(`content_(filter|policy)|invalid_prompt`)
	// An error may quote the request, so only its codes and its first words can blame the account.
	keyCode     = regexp.MustCompile(`invalid_api_key|authentication_error|API_KEY_INVALID`)
	keyWords    = regexp.MustCompile(`^API key (not valid|expired)`)
	creditCode  = regexp.MustCompile(`insufficient_quota|billing_`)
	creditWords = regexp.MustCompile(`(?i)^(Your credit balance is too low|You have reached your specified|Key limit exceeded)`)
	regionWords = regexp.MustCompile(`^User location is not supported`)
	// aboutKey tells a 403 for the key from one for a region or a model.
	aboutKey = regexp.MustCompile(`(?i)(invalid|incorrect|missing)[\w -]{0,12}key|key[\w ]{0,20}(invalid|not valid|expired|leaked|revoked)`)
	// aboutSize matches what no wait cures, though OpenAI sends some as 429 and local servers as 500.
	aboutSize = regexp.MustCompile(
		`(?i)request too large|context[_ ](length|size|window)|prompt is too long|exceeds the maximum number of tokens`)
	// requestCode matches the errors inside a 200 that are the request's fault.
	requestCode = regexp.MustCompile(`(?i)invalid_(request|image|argument)|image_[a-z_]+`)
)

// Cause says why the provider answered with the error.
func (e *Error) Cause() Cause {
	switch status, words := e.Status, e.codes+" "+e.Message; {
	case status/100 == 3:
		return Redirected
	case filterCode.MatchString(e.codes):
		return Filtered
	case status == http.StatusUnauthorized, keyCode.MatchString(e.codes), keyWords.MatchString(e.Message),
		status == http.StatusForbidden && aboutKey.MatchString(words):
		return BadKey
	case status == http.StatusPaymentRequired, creditCode.MatchString(e.codes), creditWords.MatchString(e.Message):
		return NoCredit
	case status == http.StatusForbidden, regionWords.MatchString(e.Message):
		return Forbidden
	case status == http.StatusNotFound && e.codes == "":
		return WrongAddress
	case status == http.StatusNotFound:
		return NotFound
	case status == http.StatusRequestEntityTooLarge, aboutSize.MatchString(words):
		return TooLong
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status/100 != 4:
		return Unavailable
	}
	return BadRequest
}

// impliedStatus is the status that an error inside a 200 stands for, by its code and all its codes.
func impliedStatus(code, codes string) int {
	switch status, _ := strconv.Atoi(code); {
	case status >= http.StatusBadRequest && status < 600:
		return status
	case code == "rate_limit_exceeded":
		return http.StatusTooManyRequests
	case requestCode.MatchString(codes):
		return http.StatusBadRequest
	}
	return http.StatusBadGateway
}

// outcome says whose fault an error is: the request's, the account's or the provider's.
func (c Cause) outcome() trial.CallOutcome {
	switch c {
	case BadRequest, Filtered, TooLong, NotFound:
		return trial.CallRejected
	case BadKey, NoCredit, Forbidden:
		return trial.CallDenied
	default:
		return trial.CallFailed
	}
}
