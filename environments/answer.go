package environments

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json"
)

// syntheticResponse is forge's answer in the app's place: a fault's, or with no fault, that
// all went well. It has the shape that the request asks for and the site's own
// name on it, so that an agent cannot tell it from the app's.
func (e *Env) syntheticResponse(req *http.Request, sent string, fault benchmarks.Fault) *http.Response {
	header := http.Header{"Date": {time.Now().UTC().Format(http.TimeFormat)}, "Cache-Control": {"no-store"}}
	if name := e.serverName.Load(); name != nil {
		header.Set("Server", *name)
	}
	if origin := req.Header.Get("Origin"); origin != "" && origin != originOf(req.URL) {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
		header.Set("Access-Control-Expose-Headers", "Retry-After")
	}
	given := http.Header{}
	for name, value := range fault.Headers {
		given.Set(name, value)
	}

	status, body := fault.Status, fault.Body
	back := req.Referer()
	switch {
	case fault.Kind == benchmarks.FaultStatus:
		status = cmp.Or(status, http.StatusServiceUnavailable)
	case fault.Kind == benchmarks.FaultMask:
		status = cmp.Or(status, http.StatusInternalServerError)
	case given.Get("Location") != "":
		status = cmp.Or(status, http.StatusSeeOther)
	case body == "" && status == 0 && wantsPage(req.Header) && trial.IsWrite(req.Method) && back != "":
		status = http.StatusSeeOther
		header.Set("Location", back)
	}
	status = cmp.Or(status, http.StatusOK)
	var kind string
	switch {
	case body != "":
		kind = contentTypeOf(body)
	case status >= http.StatusBadRequest:
		kind, body = errorBody(req, status)
	case status < http.StatusMultipleChoices && status != http.StatusNoContent:
		kind, body = successBody(req, sent)
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	if kind != "" {
		header.Set("Content-Type", kind)
	}
	maps.Copy(header, given)
	return textResponse(status, header, body)
}

// mask hides the app's answer behind an error.
func (e *Env) mask(req *http.Request, real *http.Response, fault benchmarks.Fault) *http.Response {
	// Hanging up could cut the app's work short, but a stream has no end to wait for.
	timer := time.AfterFunc(time.Second, func() { _ = real.Body.Close() })
	_, _ = io.Copy(io.Discard, real.Body)
	if timer.Stop() {
		_ = real.Body.Close()
	}
	res := e.syntheticResponse(req, "", fault)
	// An app that keeps its state in a cookie has saved nothing without it.
	for _, cookie := range real.Header.Values("Set-Cookie") {
		res.Header.Add("Set-Cookie", cookie)
	}
	return res
}

// wantsPage goes by Accept, since browsers send Sec-Fetch headers only to secure sites.
func wantsPage(header http.Header) bool { return strings.Contains(header.Get("Accept"), "text/html") }

// successBody says that a request went well. As many APIs do, it echoes a JSON object,
// so a page that shows what it saved has something to show.
func successBody(req *http.Request, sent string) (kind, body string) {
	switch {
	case wantsPage(req.Header):
		return htmlType, page("Done", "Your request has been received.")
	case req.Header.Get("HX-Request") != "": // htmx puts the answer in the page
		return htmlType, "<p>Done.</p>"
	}
	var fields map[string]json.RawMessage
	if len(sent) > maxKeptBody || json.Unmarshal([]byte(sent), &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields["ok"], fields["success"] = json.RawMessage("true"), json.RawMessage("true")
	echo, _ := json.Marshal(fields) // they have just been read as JSON
	return jsonType, string(echo)
}

func errorBody(req *http.Request, status int) (kind, body string) {
	title := cmp.Or(http.StatusText(status), "Error")
	advice := "The request could not be completed."
	switch {
	case status == http.StatusTooManyRequests:
		advice = "Please wait a moment and try again."
	case status == http.StatusServiceUnavailable:
		advice = "The service is temporarily unavailable. Please try again."
	case status >= http.StatusInternalServerError:
		advice = "Something went wrong on our side."
	}
	if wantsPage(req.Header) {
		return htmlType, page(fmt.Sprint(status, " ", title), advice)
	}
	return jsonType, fmt.Sprintf(`{"error":%q,"message":%q}`, title, advice)
}

func page(title, text string) string {
	return fmt.Sprintf(`<!doctype html><html lang="en"><meta charset="utf-8"><title>%[1]s</title><h1>%[1]s</h1><p>%[2]s</p></html>`, title, text)
}

func contentTypeOf(body string) string {
	if json.Valid([]byte(body)) {
		return jsonType
	}
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return htmlType
	}
	return http.DetectContentType([]byte(body))
}

func undeclared(origin string) *http.Response {
	return blockedAnswer(http.StatusForbidden, origin+" is not among the origins that this browser may reach")
}

// blockedAnswer has no CORS headers, so that a script's request fails outright.
func blockedAnswer(status int, why string) *http.Response {
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "X-Content-Type-Options": {"nosniff"}, "Cache-Control": {"no-store"}}
	return textResponse(status, header, "Blocked: "+why+".\n")
}

func textResponse(status int, header http.Header, body string) *http.Response {
	header.Set("Content-Length", strconv.Itoa(len(body)))
	res := newResponse(status, header)
	res.Body, res.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	return res
}
