package environments

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// minSecret keeps values such as "en" and "true" from being blanked out of all
// the evidence.
const minSecret = 8

var credentialHeader = regexp.MustCompile(`(?i)authorization|token|secret|api-?key|password|session`)

// secrets reports the credentials that pass through the proxy.
type secrets struct{ tell func(string) }

func (s secrets) learn(header http.Header) {
	if s.tell == nil {
		return
	}
	for name, values := range header {
		for _, value := range values {
			switch {
			case name == "Cookie":
				for pair := range strings.SplitSeq(value, ";") {
					s.addCookie(pair)
				}
			case name == "Set-Cookie":
				pair, _, _ := strings.Cut(value, ";")
				s.addCookie(pair)
			case credentialHeader.MatchString(name):
				// What follows a scheme such as Bearer is the secret.
				s.add(value[strings.IndexByte(value, ' ')+1:])
			}
		}
	}
	if _, password, ok := (&http.Request{Header: header}).BasicAuth(); ok {
		s.add(password)
	}
}

func (s secrets) addCookie(pair string) {
	_, value, _ := strings.Cut(pair, "=")
	value = strings.Trim(value, `" `)
	s.add(value)
	if plain, err := url.PathUnescape(value); err == nil && plain != value {
		s.add(plain)
	}
}

func (s secrets) add(value string) {
	if s.tell != nil && len(value) >= minSecret {
		s.tell(value)
	}
}
