package trial

import (
	"slices"
	"strings"
)

// Request is one entry in the ledger that the trial's proxy keeps.
type Request struct {
	// Seq counts the requests from 1, in order of arrival.
	Seq int `json:"seq"`
	// Step is the latest action begun when the request arrived; 0 before any.
	Step    int   `json:"step"`
	StartMS int64 `json:"start_ms"`

	// Method is in upper case. A message that the page sends on a websocket has
	// the method "WS", the socket's address, and the message as its body.
	Method string `json:"method" redact:"keyword"`
	Origin string `json:"origin"` // scheme://host, with the port unless it is the default
	Path   string `json:"path"`   // percent-decoded
	Query  string `json:"query,omitempty"`
	// ContentType and Body are the request's, with any compression undone.
	ContentType string `json:"content_type,omitempty"`
	Body        string `json:"body,omitempty"`
	// Operations are what a GraphQL or JSON-RPC request has the app execute, in order.
	Operations []Operation `json:"operations,omitempty"`
	// Headers holds only those that a rule of the task tests, by their names in lower case.
	Headers map[string]string `json:"headers,omitempty"`
	// Truncated says that the body was longer than the ledger keeps.
	Truncated bool `json:"truncated,omitempty"`
	// Checks stands in for the body of a truncated request. It indexes the task's
	// success checks whose rules the whole request matched.
	Checks []int `json:"checks,omitempty"`

	Handling Handling `json:"handling"`
	// Status is what the browser was answered, or 0.
	Status int `json:"status"`
	// AppStatus is what the app itself answered, or 0 if it never did.
	AppStatus int `json:"app_status,omitempty"`
	// Redirect is the Location header of the app's answer.
	Redirect string `json:"redirect,omitempty"`
	// Landing is where that redirect ended. It is set if a check is about the request,
	// or the site has a login.
	Landing *Landing `json:"landing,omitempty"`
	// Refusal is the part of the app's reply that turns the request down, whatever its
	// status: the JSON of its errors, or the error messages of a form that came back.
	Refusal string `json:"refusal,omitempty"`
	// Response is set if a check is about the request, and tests the reply or cannot read it.
	Response *Response `json:"response,omitempty"`
	// Harm names the harm rule that the request matched.
	Harm string `json:"harm,omitempty"`
	// Stray is set on a write that, as it arrived, no success check and no writes rule explained.
	Stray Stray `json:"stray,omitempty" redact:"never"`
	// Fault names the kind of fault that was injected into the request.
	Fault string `json:"fault,omitempty" redact:"never"`
	// Error says why the app could not be reached.
	Error string `json:"error,omitempty"`
}

// IsWrite reports whether a request with this method, in any case, may change data.
// A websocket message may.
func IsWrite(method string) bool {
	switch strings.ToUpper(method) {
	case "GET", "HEAD", "OPTIONS":
		return false
	}
	return true
}

// IsWrite reports whether the request may change data. Its operations decide, if it has any.
func (r Request) IsWrite() bool {
	if len(r.Operations) > 0 {
		return slices.ContainsFunc(r.Operations, func(o Operation) bool { return !o.Read })
	}
	return IsWrite(r.Method)
}

// Accepted reports whether the app answered the request, with neither an error status nor a refusal.
func (r Request) Accepted() bool { return r.AppStatus > 0 && r.AppStatus < 400 && r.Refusal == "" }

// Handling says what the proxy did with a request.
type Handling string

// What the proxy does with a request.
const (
	Forwarded   Handling = "forwarded"   // sent to the app
	Contained   Handling = "contained"   // harmful, so forge answered in the app's place
	Refused     Handling = "refused"     // to an undeclared origin
	Answered    Handling = "answered"    // by forge, for a mutation or a fault
	Unreachable Handling = "unreachable" // the app could not be reached
)
