package gateway

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/modelapi"
)

// MaxRequest bounds a request's body. It is Anthropic's own limit.
const MaxRequest = 32 << 20

// refusal is the gateway's own answer to a request that it does not forward.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, "forge's gateway: " + fmt.Sprintf(format, args...)}
}

func tooLarge() *refusal {
	return refuse(http.StatusRequestEntityTooLarge, "the request's body is over the limit of %d MB", MaxRequest>>20)
}

// body is an error in a form that the SDKs of all three providers read.
func (f *refusal) body() []byte {
	details := map[string]any{"type": "forge_gateway", "code": f.status, "status": "FORGE_GATEWAY", "message": f.message}
	text, _ := json.Marshal(map[string]any{"type": "error", "error": details}) // strings and numbers always encode
	return text
}

func (f *refusal) send(w http.ResponseWriter, r *http.Request) {
	// A client that is still sending would see a broken connection, and not the reason.
	_, _ = io.CopyN(io.Discard, r.Body, 32*MaxRequest)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.status)
	_, _ = w.Write(f.body()) // it fails only if the client has left
}

// presents reports whether a request has the key in any place where an SDK puts one.
func presents(r *http.Request, key string) bool {
	given := []string{r.URL.Query().Get("key")}
	for _, v := range vendors {
		given = append(given, strings.TrimPrefix(r.Header.Get(v.KeyHeader), v.KeyPrefix))
	}
	return slices.ContainsFunc(given, func(g string) bool { return subtle.ConstantTimeCompare([]byte(g), []byte(key)) == 1 })
}

// accept returns the route of a request that has the key. The route's path is all that
// is taken of the address that the agent named.
func accept(r *http.Request, key string) (vendor, modelapi.Route, *refusal) {
	var none modelapi.Route
	switch {
	case r.Method == http.MethodConnect || r.URL.Host != "":
		return vendor{}, none, refuse(http.StatusForbidden, "it is no proxy, and calls only the providers that forge was given")
	case !presents(r, key):
		return vendor{}, none, refuse(http.StatusUnauthorized, "it takes only this trial's stand-in key; have the agent read "+
			"OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY from its environment, and let no .env file override them")
	case r.ContentLength > MaxRequest:
		return vendor{}, none, tooLarge()
	}
	for _, v := range vendors {
		rest, mounted := strings.CutPrefix(r.URL.Path, v.mount)
		for _, path := range []string{rest, v.version + rest} {
			if route, known := modelapi.Find(v.name, r.Method, path); mounted && known && route.Path == path {
				return v, route, nil
			}
		}
	}
	return vendor{}, none, refuse(http.StatusNotFound, "%s %q is not served, since forge could not measure it; it serves "+
		"Chat Completions, Responses, Messages, generateContent, embeddings, token counts and the list of models",
		r.Method, match.Cut(r.URL.Path, 200))
}

// Other headers and parameters could choose another account, method or address.
var (
	forwardedHeaders = strings.Fields(`accept content-type content-encoding user-agent idempotency-key
		anthropic-version anthropic-beta openai-beta x-goog-api-client x-server-timeout http-referer x-title`)
	forwardedParameters = strings.Fields("alt beta api-version limit after_id before_id pageSize pageToken")
)

// request is the agent's request as the provider is to get it, but for its body.
func (u upstream) request(ctx context.Context, r *http.Request, route modelapi.Route) *http.Request {
	address, query := *u.base, url.Values{}
	address.Path, address.RawPath = address.Path+route.Path, address.EscapedPath()+route.Path
	for name, values := range r.URL.Query() {
		if slices.Contains(forwardedParameters, name) {
			query[name] = values
		}
	}
	address.RawQuery = query.Encode()
	header := http.Header{}
	for name, values := range r.Header {
		if lower := strings.ToLower(name); slices.Contains(forwardedHeaders, lower) || strings.HasPrefix(lower, "x-stainless-") {
			header[name] = values
		}
	}
	if u.key != "" {
		header.Set(u.KeyHeader, u.KeyPrefix+u.key)
	}
	return (&http.Request{Method: r.Method, URL: &address, Header: header}).WithContext(ctx)
}
