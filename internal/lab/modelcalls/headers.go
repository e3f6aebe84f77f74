package modelcalls

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// These headers only carry, sign or trace a request, and cannot change its reply. Any
// other can, such as one by which a proxy chooses the model.
var (
	inertHeaders = strings.Fields(`authorization x-api-key api-key x-goog-api-key cookie proxy-authorization
		accept accept-encoding accept-language connection content-length expect host keep-alive te transfer-encoding
		user-agent x-goog-api-client x-server-timeout sec-fetch-mode
		idempotency-key x-request-id x-client-request-id traceparent tracestate baggage sentry-trace`)
	inertPrefixes = []string{"x-stainless-", "x-datadog-", "x-b3-", "x-forwarded-"}
)

// requestHeaders returns those that may change a reply, by their names in lower case.
func requestHeaders(header http.Header) map[string]string {
	picked := map[string]string{}
	for name, values := range header {
		name = strings.ToLower(name)
		startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if !slices.Contains(inertHeaders, name) && !slices.ContainsFunc(inertPrefixes, startsName) {
			picked[name] = strings.Join(values, ",")
		}
	}
	return picked
}

// replyHeaders returns those that are needed to read a reply.
func replyHeaders(header http.Header) map[string]string {
	if kind := header.Get("Content-Type"); kind != "" {
		return map[string]string{"content-type": kind}
	}
	return nil
}

// credential returns the key that a request carries to its provider.
func credential(r *http.Request) string {
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	return cmp.Or(bearer, r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key"))
}
