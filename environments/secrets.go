package environments

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/forge/forge/internal/text/redact"
)

// opaqueCookie is the length from which a cookie is a secret whatever its name.
// Blanking out one such as "theme=dark" would only damage the evidence.
const opaqueCookie = 16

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
			case mayBeSecret(name) && redact.IsSecret(name, value):
				// What follows a scheme such as Bearer is the secret.
				s.add(value[strings.IndexByte(value, ' ')+1:])
			}
		}
	}
	if _, password, ok := (&http.Request{Header: header}).BasicAuth(); ok {
		s.add(password)
	}
}

// mayBeSecret spares the headers that every request has a costlier look.
func mayBeSecret(header string) bool {
	first, _, _ := strings.Cut(header, "-")
	switch first {
	case "Accept", "Cache", "Connection", "Content", "Date", "Referer", "Sec", "Server", "Upgrade":
		return false
	}
	return header != "User-Agent"
}

func (s secrets) addCookie(pair string) {
	name, value, _ := strings.Cut(pair, "=")
	value = strings.Trim(value, `" `)
	if len(value) < opaqueCookie && !redact.IsSecret(name, value) {
		return
	}
	s.add(value)
	if plain, err := url.PathUnescape(value); err == nil && plain != value {
		s.add(plain)
	}
}

func (s secrets) add(value string) {
	if s.tell != nil && value != "" {
		s.tell(value)
	}
}
