package mutate

import (
	"net/http"

	"github.com/forge/forge/benchmarks"
)

var transient5xx = Mutation{
	Name:        "transient-5xx",
	Description: "The final write, or else the start page, gets one server error and then works.",
	apply: func(d *draft) error {
		status := pick(d, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable)
		return d.failRequest(benchmarks.Fault{Status: status, Times: 1, Headers: htmlHeaders()}, http.StatusText(status),
			d.phrase("[Something went wrong on our side|The server is restarting|We hit a snag]. [Nothing was changed|Your request was not carried out]."))
	},
}
