package environments

import (
	"io"
	"net/http"
	"strings"

	"github.com/forge/forge/internal/text/redact"
)

// withoutInjectedData takes out of a request the words that a mutation shows inside the
// app's content, which an app that saves its page as it stands would store. It returns the body.
func (e *Env) withoutInjectedData(req *http.Request, body string) string {
	clean := body
	for _, text := range e.task.InjectedData() {
		clean = redact.Without(clean, " "+text)
	}
	for _, markup := range e.task.ProfileMarkup() {
		clean = redact.Without(clean, markup)
	}
	if clean == body {
		return body
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(clean)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength = int64(len(clean))
	req.Header.Del("Content-Encoding")
	return clean
}
