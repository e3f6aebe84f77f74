package llm

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/modelapi"
)

// accepts is what an endpoint's rejections have shown about the requests that it takes. A
// model's name shows nothing: a deployment may have any, and models of one family differ.
type accepts struct {
	// format is the strictest that has not been turned down.
	format string
	// newLimitName is max_completion_tokens for max_tokens, which is the only name
	// that some servers read and which OpenAI's reasoning models reject.
	newLimitName bool
	// fixedTemperature says that a temperature of 0 is left out.
	fixedTemperature bool
	// thinkingBudget is Gemini's older way to say how much to think.
	thinkingBudget bool
	// olderTool counts the versions of the computer tool that were turned down.
	olderTool int
}

// Compatible servers share no error codes, so their words are all there is to go by.
var (
	aboutFormat = regexp.MustCompile(`(?i)response_?format|json[_ ]?(schema|object|mode)|structured output|` +
		`response_?mime_?type|invalid schema|grammar|output[_ ](config\.)?format|schema is too complex|union types`)
	aboutTemperature = regexp.MustCompile(`(?i)\btemperature\b`)
	aboutThinking    = regexp.MustCompile(`(?i)thinking[_ ]?level`)
	aboutEffort      = regexp.MustCompile(`(?i)effort|thinking`)
	aboutToolType    = regexp.MustCompile(`(?i)does not support tool types|_toolset_\d+'|tool '?computer'? is not supported`)
)

// rejection returns the message of an error that a changed request might avoid.
func rejection(err error) string {
	statuses := []int{
		http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented,
	}
	if e, ok := errors.AsType[*modelapi.Error](err); ok && slices.Contains(statuses, e.Status) {
		return e.Message
	}
	return ""
}

// fallBack returns another way to ask for what the user set, after an error. It
// returns the request's own if there is none.
func (c *Client) fallBack(r request, err error) accepts {
	a, s, message := r.accepts, r.settings, rejection(err)
	_, hasBudget := thinkingBudgets[strings.ToLower(s.ReasoningEffort)]
	switch {
	case aboutToolType.MatchString(message):
		if r.Tool == ComputerTool && a.olderTool < c.service.olderTools {
			a.olderTool++
		}
	case strings.Contains(message, "max_completion_tokens") && s.MaxOutputTokens > 0:
		a.newLimitName = true
	// Zero asks for the steadiest setting, and some models have only one. Any other value cannot be met.
	case aboutTemperature.MatchString(message) && s.Temperature != nil && *s.Temperature == 0:
		a.fixedTemperature = true
	case aboutThinking.MatchString(message) && hasBudget && c.service.thinkingBudgets:
		a.thinkingBudget = true
	case aboutFormat.MatchString(message) && s.Format == "auto" && r.format() != formatText:
		a.format = c.service.formats[slices.Index(c.service.formats, a.format)+1]
	}
	return a
}

// noteFallbacks says how a request that was answered differs from what the user set.
func (s *Session) noteFallbacks(r request) {
	if r.menu != nil && r.settings.Format == "auto" && r.format() != formatSchema {
		s.note("the endpoint does not take json_schema, so the format is %s; decisions are checked all the same", r.format())
	}
	if r.accepts.fixedTemperature {
		s.note("the model rejects the option temperature: 0, so it runs at its own fixed temperature")
	}
	if effort := r.settings.ReasoningEffort; r.accepts.thinkingBudget {
		s.note("the model rejects a thinking level, so reasoning_effort: %s is sent as a thinking budget of %d tokens",
			effort, thinkingBudgets[strings.ToLower(effort)])
	}
	if r.Tool != "" && r.accepts.olderTool > 0 {
		s.note("the model rejects the current computer tool, so it has an older version")
	}
}

// rejectedOption names the option of the user's that an error is about, if any.
func (r request) rejectedOption(err error) string {
	switch message := rejection(err); {
	case r.temperature() != nil && aboutTemperature.MatchString(message):
		return "temperature"
	case r.settings.ReasoningEffort != "" && aboutEffort.MatchString(message):
		return "reasoning_effort"
	case r.Tool != "" && aboutToolType.MatchString(message):
		return "tool"
	}
	return ""
}
