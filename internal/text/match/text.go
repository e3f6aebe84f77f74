// Package match compares what a task file says with what a page or the wire
// holds: texts, addresses, JSON values and the fields of a request.
package match

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
)

// Fold turns each run of white space into one space, and composes accents, which
// editors and pages store in either of two ways.
func Fold(text string) string {
	return norm.NFC.String(strings.Join(strings.Fields(text), " "))
}

// Path reports whether a percent-decoded path fits a pattern whose "*" stands for
// any text. The pattern may be percent-encoded, as copied from an address bar.
func Path(pattern, path string) bool {
	if glob(pattern, path) {
		return true
	}
	decoded, err := url.PathUnescape(pattern)
	return err == nil && glob(norm.NFC.String(decoded), norm.NFC.String(path))
}

func glob(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// Address reports whether an address fits a path pattern. Its origin, query and
// fragment count only if the pattern has one too.
func Address(pattern string, address *url.URL) bool {
	text := address.Path
	if text == "" {
		text = "/"
	}
	if strings.Contains(pattern, "://") && !strings.HasPrefix(pattern, "/") {
		text = Origin(address.String()) + text
	}
	if strings.Contains(pattern, "?") {
		query, err := url.PathUnescape(address.RawQuery)
		if err != nil {
			query = address.RawQuery
		}
		text += "?" + query
	}
	if strings.Contains(pattern, "#") {
		text += "#" + address.Fragment
	}
	return Path(pattern, text)
}

// Origin returns the origin of a web address as a browser spells it, or "" for
// any other address. A websocket has the origin of its server.
func Origin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return ""
	}
	var scheme, usualPort string
	switch u.Scheme {
	case "http", "ws":
		scheme, usualPort = "http://", "80"
	case "https", "wss":
		scheme, usualPort = "https://", "443"
	default:
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil && ip.Is6() {
		host = "[" + ip.String() + "]"
	} else if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if u.Port() != "" {
		if port := cmp.Or(strings.TrimLeft(u.Port(), "0"), "0"); port != usualPort {
			host += ":" + port
		}
	}
	return scheme + host
}

// WithoutOrigin returns an address from its path on.
func WithoutOrigin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return address
	}
	u.Scheme, u.Host, u.User, u.Path = "", "", nil, cmp.Or(u.Path, "/")
	return u.String()
}

// Words splits a text into its runs of letters and digits, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Loopback reports whether a host is this machine. It resolves no name, since a
// look-up would already send the name elsewhere.
func Loopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// OnThisMachine reports whether a web address has a [Loopback] host.
func OnThisMachine(address string) bool {
	u, err := url.Parse(Origin(address))
	return err == nil && Loopback(u.Hostname())
}

// cutMark shows where a text was cut. Redaction looks beside it for the piece of
// a secret, so every cut of a text that may be stored must leave one.
const cutMark = "…"

// Cut shortens a text to at most limit bytes, of which the last mark the cut.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(0, limit-len(cutMark))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + cutMark
}

// Excerpt shortens a text for a message, between words.
func Excerpt(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return text[:strings.LastIndexAny(text[:most], " \n,")+1] + cutMark
}
