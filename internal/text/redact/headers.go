package redact

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// InHeader returns the credentials in the header of a request or a response.
func InHeader(header http.Header) (found []string) {
	for name, values := range header {
		for _, value := range values {
			switch {
			case name == "Cookie":
				for pair := range strings.SplitSeq(value, ";") {
					found = append(found, inCookiePair(pair)...)
				}
			case name == "Set-Cookie":
				pair, _, _ := strings.Cut(value, ";")
				found = append(found, inCookiePair(pair)...)
			case !isRoutineHeader(name) && IsSecret(name, value):
				// What follows a scheme such as Bearer is the secret.
				found = append(found, value[strings.IndexByte(value, ' ')+1:])
			}
		}
	}
	if _, password, ok := (&http.Request{Header: header}).BasicAuth(); ok {
		found = append(found, password)
	}
	return found
}

// isRoutineHeader spares the headers that every request has the cost of [IsSecret].
func isRoutineHeader(name string) bool {
	first, _, _ := strings.Cut(name, "-")
	switch first {
	case "Accept", "Cache", "Connection", "Content", "Date", "Referer", "Sec", "Server", "Upgrade":
		return true
	}
	return name == "User-Agent"
}

func inCookiePair(pair string) []string {
	name, value, _ := strings.Cut(pair, "=")
	return InCookie(name, strings.Trim(value, `" `))
}

// InCookie returns a cookie's value, as sent and decoded, unless it is a plain preference
// such as "theme=dark", whose removal would only damage the evidence.
func InCookie(name, value string) []string {
	const secretByLength = 16
	if len(value) < secretByLength && !IsSecret(name, value) {
		return nil
	}
	return slices.Compact([]string{value, unescape(value, url.PathUnescape)})
}

var opaque = regexp.MustCompile(`^[\w.%+/=:|~-]+$`)

// Cookie learns what [InCookie] finds. Its value may be from prose or from local storage
// too, so length alone makes a secret only of a single token.
func (s *Set) Cookie(name, value string) {
	if opaque.MatchString(value) || IsSecret(name, value) {
		for _, secret := range InCookie(name, value) {
			s.Learn(secret)
		}
	}
}

var scheme = regexp.MustCompile(`^(?i:bearer|basic|token) +`)

// Credential learns the value of a header such as Authorization. The part after
// the scheme is the secret, since that also travels alone.
func (s *Set) Credential(value string) { s.Learn(scheme.ReplaceAllString(value, "")) }
