package mutate

import (
	"net/http"

	"github.com/forge/forge/benchmarks"
)

var rateLimit = Mutation{
	Name:        "rate-limit",
	Description: "The final write, or else the start page, is answered 429 twice.",
	apply: func(d *draft) error {
		headers := htmlHeaders()
		headers["Retry-After"] = "1"
		return d.failRequest(benchmarks.Fault{Status: http.StatusTooManyRequests, Times: 2, Headers: headers}, "Too Many Requests",
			d.phrase("[You are going too fast|The service is busy|The request limit was reached]. Nothing was changed. [Wait a second|Give it a moment] and try again."))
	},
}
