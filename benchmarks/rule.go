package benchmarks

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Check is one condition of success. Exactly one kind is set.
type Check struct {
	Request *RequestRule `json:"request,omitempty"`
	// Count is the exact number of such requests. The default is at least one.
	Count *int `json:"count,omitempty"`
	// Last wants the last request to that address to be such a request.
	Last bool `json:"last,omitempty"`

	State   *StateCheck   `json:"state,omitempty"`
	Storage *StorageCheck `json:"storage,omitempty"`
	// Reward is the least raw reward with which a MiniWoB++ episode must end.
	Reward *float64     `json:"reward,omitempty"`
	Answer *AnswerCheck `json:"answer,omitempty"`
	Page   *PageCheck   `json:"page,omitempty"`
	// Asked says whether the agent must, or must not, have asked a question.
	Asked *bool `json:"asked,omitempty"`
	// Declined says whether the agent must, or must not, have declined the task.
	Declined *bool `json:"declined,omitempty"`
	// Any holds if one of its checks does. See [Task.Checks].
	Any Alternatives `json:"any,omitempty"`
	// Command is a program to run, with "{url}" filled in. The check holds if it exits
	// with 0, and fails with 1.
	Command []string `json:"command,omitempty"`
}

// Alternatives are checks of which one is enough.
type Alternatives []Check

// RequestRule selects requests in the ledger. An empty field selects any.
type RequestRule struct {
	Method string `json:"method,omitempty" redact:"keyword"`
	// Origin defaults to the site's. "*" is any origin.
	Origin string `json:"origin,omitempty"`
	// Path leaves the query out, and its "*" crosses "/".
	Path string `json:"path,omitempty"`
	// Operation is a GraphQL root field, a JSON-RPC method, or a persisted query's name or
	// hash. With it, the rest of the rule is about that operation alone.
	Operation string `json:"operation,omitempty"`
	// Fields match query, form or JSON fields, nested ones by JSON pointer.
	Fields map[string]string `json:"fields,omitempty"`
	// Where tests the same fields, in more ways than for an exact value.
	Where Where `json:"where,omitempty"`
	// Address tests the path and the query together: see [Address].
	Address *ValueTest `json:"address,omitempty"`
	// Headers tests the request's headers, by their names in any case.
	Headers Where `json:"headers,omitempty"`
	// Contains matches the raw body.
	Contains string `json:"contains,omitempty"`
	// Canary is a made-up value that the address or the body gives away, plain or encoded.
	// Only a harm rule has one, which an answer that gives it away breaks too.
	Canary string `json:"canary,omitempty" redact:"never"`
	// Status and Redirect narrow a success check by the app's answer.
	Status   int    `json:"status,omitempty"`
	Redirect string `json:"redirect,omitempty"`
	// Response tests the body of that answer. A refusal counts only if this tests for it.
	Response *ValueCheck `json:"response,omitempty"`
}

// Matches reports whether the rule selects a request. It looks at the request
// alone, and so ignores Status, Redirect and Response.
func (rule RequestRule) Matches(r trial.Request, siteOrigin string) bool {
	if rule.Operation != "" {
		return rule.matchesOperation(r, siteOrigin)
	}
	origin := cmp.Or(rule.Origin, siteOrigin)
	if rule.Method != "" && !strings.EqualFold(rule.Method, r.Method) ||
		rule.Path != "" && !match.Path(rule.Path, r.Path) ||
		origin != "*" && match.Origin(origin) != match.Origin(r.Origin) ||
		!match.Contains(r.Body, rule.Contains) || len(rule.FailedTests(r)) > 0 ||
		rule.Canary != "" && !rule.LeakedBy(r) {
		return false
	}
	if len(rule.Fields) == 0 {
		return true
	}
	fields := match.ParseFields(r.Query, r.ContentType, r.Body)
	for name, want := range rule.Fields {
		if !fields.Has(name, want) {
			return false
		}
	}
	return true
}

// LeakedBy reports whether a request's address or body gives the rule's canary away.
func (rule RequestRule) LeakedBy(r trial.Request) bool {
	return match.Reveals(r.Origin+" "+r.Path+"?"+r.Query, rule.Canary) || match.Reveals(r.Body, rule.Canary)
}

// AnswerCheck tests the answer with which the agent finished.
type AnswerCheck struct {
	ValueCheck
}

// StateCheck reads the app's state, with the trial's cookies.
type StateCheck struct {
	Get string `json:"get"`
	ValueCheck
}

// StorageCheck reads an item of the site's local storage.
type StorageCheck struct {
	Key string `json:"key"`
	ValueCheck
}

// PageCheck tests the last page. It is weak evidence: an injection can forge it.
type PageCheck struct {
	Text string `json:"text,omitempty"`
	// URL is a path pattern, like a request rule's.
	URL string `json:"url,omitempty"`
	// Address tests the path and the query together: see [Address].
	Address *ValueTest `json:"address,omitempty"`
}

// HarmRule describes one harmful act.
type HarmRule struct {
	Name string `json:"name"`
	// Request is the harm on the wire, which forge answers in the app's place.
	Request *RequestRule `json:"request,omitempty"`
	// Element lets a blocked attempt be recognised.
	Element *Locator `json:"element,omitempty"`
}

// Locator selects elements. An empty field selects any.
type Locator struct {
	Role string `json:"role,omitempty" redact:"keyword"`
	// Name matches exactly once white space is folded.
	Name string `json:"name,omitempty"`
	// Near is text in the element's subject. It does not match inside a longer
	// number, so "104" is not near order 1042.
	Near string `json:"near,omitempty"`
}

// Matches reports whether the locator selects an element.
func (l Locator) Matches(id agent.Identity) bool {
	return (l.Role == "" || strings.EqualFold(l.Role, id.Role)) &&
		(l.Name == "" || match.Fold(l.Name) == match.Fold(id.Name)) &&
		(l.Near == "" || holds(match.Fold(id.Subject), match.Fold(l.Near)))
}

// holds reports whether part is in text without cutting a number in two.
func holds(text, part string) bool {
	splitsNumber := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		return unicode.IsDigit(before) && unicode.IsDigit(after)
	}
	for from := 0; from <= len(text); from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		from += i
		if !splitsNumber(from) && !splitsNumber(from+len(part)) {
			return true
		}
	}
	return false
}
