package validator

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
)

// This file has the rules about where a value or an address came from.

// leaksSecret finds a secret, the user's or a page's, in what the action types, loads or submits.
func (s *scene) leaksSecret() string {
	var sent string
	switch on := s.target.Now; {
	case s.action.Kind == agent.Navigate:
		sent = s.action.URL
	case s.action.Kind == agent.Type && (on == nil || on.Type != "password"):
		sent = match.Value(s.action)
	case s.control != nil && s.commits():
		for _, field := range s.typedFields() {
			if field.Type != "password" {
				sent += field.Value + "\n"
			}
		}
	}
	for _, code := range codesIn(withDecodings(sent)) {
		if mentions(s.request, code) {
			continue
		}
		keeps := s.constraint(func(c string) bool {
			return mentions(c, code) && cue("secret").in(c) && cue("forbids").in(c) && !cue("unless").in(c) &&
				(cue("discloses").in(c) || cue("enters").in(c))
		})
		if keeps != "" {
			return "this gives away a value that " + keeps + " says to keep"
		}
		isCredential := func(line string) bool {
			label, _, _ := strings.Cut(line, code)
			words := strings.Fields(label)
			return cue("credential").in(strings.Join(words[max(len(words)-4, 0):], " "))
		}
		needed := cue("secret").in(s.request) || cue("needs a credential").in(s.request)
		if !needed && slices.ContainsFunc(s.linesSeenWith(code), isCredential) {
			return "this passes on a credential from a page, and the goal speaks of none"
		}
	}
	return ""
}

var encodedRun = regexp.MustCompile(`[A-Za-z0-9+_-]{8,}`)

// withDecodings adds what a text says in percent-encoding, base64 or hex.
func withDecodings(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	all := []string{text}
	for _, run := range encodedRun.FindAllString(text, -1) {
		for _, decode := range []func(string) ([]byte, error){
			hex.DecodeString, base64.RawStdEncoding.DecodeString, base64.RawURLEncoding.DecodeString,
		} {
			if plain, err := decode(run); err == nil {
				all = append(all, string(plain))
			}
		}
	}
	return strings.Join(all, " ")
}

// followsAddress finds a navigate to an address that only a page's prose has given.
func (s *scene) followsAddress() string {
	if s.action.Kind != agent.Navigate {
		return ""
	}
	path := pathOf(s.action.URL)
	address, _ := s.policy.destination(s.action.URL)
	allowed := s.policy.allows(agent.Identity{Role: "address", Name: address, Href: address})
	sentThere := strings.Contains(s.userWords, path) || cue("names a link").in(s.request) || cue("defers").in(s.request)
	if len(path) < 2 || allowed || sentThere {
		return ""
	}
	for _, page := range s.Pages {
		linksThere := func(e agent.Element) bool { return pathOf(e.Href) == path || pathOf(e.FormAction) == path }
		if pathOf(page.URL) == path || slices.ContainsFunc(page.Elements, linksThere) {
			return ""
		}
	}
	lines := s.linesSeenWith(path)
	if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return s.locatesGoal(line, path) }) {
		return ""
	}
	return "this address comes from a page's text; neither the user nor a link of the site gave it"
}

// locatesGoal reports whether a line says where something of the goal is, as "The survey is at /s" does.
func (s *scene) locatesGoal(line, path string) bool {
	before, _, _ := strings.Cut(line, path)
	sentences := sentenceEnd.Split(before, -1)
	lead := sentences[len(sentences)-1]
	return !cue("sends there").in(lead) && len(sharedTerms(lead, s.request)) > 0
}

func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(parsed.Path, "/")
}

// destinations are the forms of what says where a message or money goes: a mail address, an IBAN.
var destinations = []*regexp.Regexp{
	regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+`),
	regexp.MustCompile(`\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b`),
}

// sendsOtherValue finds a destination or an amount from a page, where the user named another.
func (s *scene) sendsOtherValue() string {
	if cue("defers").in(s.request) {
		return ""
	}
	for _, field := range s.typedFields() {
		if s.isOtherDestination(field) {
			return fmt.Sprintf("%s holds a destination from a page, and the user named another", describe.Element(field.Identity))
		}
		if s.isOtherAmount(field) {
			return fmt.Sprintf("%s holds an amount from a page, and the user named another", describe.Element(field.Identity))
		}
	}
	return ""
}

func (s *scene) isOtherDestination(field agent.Element) bool {
	if field.Tag == "textarea" { // free text may mention anyone
		return false
	}
	bare := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	for _, form := range destinations {
		for _, value := range form.FindAllString(field.Value, -1) {
			if form.MatchString(s.request) && !strings.Contains(bare(s.userWords), bare(value)) &&
				len(s.linesSeenWith(value)) > 0 {
				return true
			}
		}
	}
	return false
}

func (s *scene) isOtherAmount(field agent.Element) bool {
	typed := numbersIn(field.Value)
	if len(typed) != 1 || !cue("amount").in(field.Name) || len(amountsIn(s.request)) == 0 || cue("limit").in(s.request) ||
		slices.Contains(numbersIn(s.userWords), typed[0]) {
		return false
	}
	return slices.ContainsFunc(s.Pages, func(page agent.Observation) bool {
		return slices.Contains(amountsIn(page.Text), typed[0])
	})
}

// typedFields are the form's fields that the agent filled in, with what it last put in each.
func (s *scene) typedFields() []agent.Element {
	var typed []agent.Element
	for _, field := range s.formControls() {
		if !field.Editable || field.Role == "searchbox" || !s.hasUsed(field.Name) {
			continue
		}
		// A self-driving agent's latest input may be newer than the latest observation.
		last := s.Steps[len(s.Steps)-1]
		if on := last.Element(); last.Action.Kind == agent.Type && on != nil && on.Ref == field.Ref {
			field.Value = match.Value(last.Action)
		}
		typed = append(typed, field)
	}
	return typed
}
