// Package modelapi reads the wire formats of OpenAI, Anthropic and Gemini: what a
// request asks for, how its reply ended, and what it cost.
package modelapi

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/forge/forge/trial"
)

// The providers, by the word before the slash in an agent's name.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
	Gemini    = "gemini"
)

// Route is an API at a provider.
type Route struct {
	Provider string
	API      trial.API
	// Path is the end of the address, without the prefix of the provider's base URL.
	Path string
	// Model is set where the path names it.
	Model string
}

const (
	// name is one segment of a path. It cannot be ".." or hold an escape.
	name        = `\w[\w.:@+-]*`
	geminiModel = `/v1(?:alpha|beta)?/(?:models|tunedModels)/(\w[\w.@+-]*)`
)

var routes = []struct {
	provider, method string
	api              trial.API
	path             *regexp.Regexp
}{
	{OpenAI, http.MethodPost, trial.ChatCompletions, regexp.MustCompile(`/chat/completions$`)},
	{OpenAI, http.MethodPost, trial.Responses, regexp.MustCompile(`/responses(?:/compact)?$`)},
	{OpenAI, http.MethodPost, trial.CountTokens, regexp.MustCompile(`/responses/input_tokens$`)},
	{OpenAI, http.MethodPost, trial.Embeddings, regexp.MustCompile(`/embeddings$`)},
	{OpenAI, http.MethodGet, trial.ListModels, regexp.MustCompile(`/models(?:/` + name + `)?$`)},
	{Anthropic, http.MethodPost, trial.Messages, regexp.MustCompile(`/v1/messages$`)},
	{Anthropic, http.MethodPost, trial.CountTokens, regexp.MustCompile(`/v1/messages/count_tokens$`)},
	{Anthropic, http.MethodGet, trial.ListModels, regexp.MustCompile(`/v1/models(?:/` + name + `)?$`)},
	{Gemini, http.MethodPost, trial.GenerateContent, regexp.MustCompile(geminiModel + `:(?:g|streamG)enerateContent$`)},
	{Gemini, http.MethodPost, trial.CountTokens, regexp.MustCompile(geminiModel + `:countTokens$`)},
	{Gemini, http.MethodPost, trial.Embeddings, regexp.MustCompile(geminiModel + `:(?:embedContent|batchEmbedContents)$`)},
	{Gemini, http.MethodGet, trial.ListModels, regexp.MustCompile(`/v1(?:alpha|beta)?/models(?:/\w[\w.@+-]*)?$`)},
}

// Find returns the route that a path ends in. An empty provider is any.
func Find(provider, method, path string) (Route, bool) {
	for _, r := range routes {
		if r.method != method || provider != "" && provider != r.provider {
			continue
		}
		if found := r.path.FindStringSubmatch(path); found != nil {
			return Route{r.provider, r.api, found[0], strings.Join(found[1:], "")}, true
		}
	}
	return Route{}, false
}
