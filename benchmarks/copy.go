package benchmarks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

// Addresses are those of a URL site and of its copies, in that order.
func (s Site) Addresses() []string { return append([]string{s.URL}, s.Copies...) }

// OnCopy returns the task as it is played at the nth of its site's [Site.Addresses].
// That copy and the site's URL change places, and every full address of the site in
// the task then leads to the copy.
func (t Task) OnCopy(n int) Task {
	if n == 0 {
		return t
	}
	addresses := t.Site.Addresses()
	addresses[0], addresses[n] = addresses[n], addresses[0]
	from, to := writtenOrigin(addresses[n]), writtenOrigin(addresses[0])
	// What follows must not continue the host or the port.
	origin := regexp.MustCompile(regexp.QuoteMeta(from) + `([.:-]?\w)?`)
	t, _ = redact.Strings(t, func(text string) string {
		return origin.ReplaceAllStringFunc(text, func(found string) string {
			if found == from {
				return to
			}
			return found
		})
	})
	t.Site.URL, t.Site.Copies = addresses[0], slices.Clip(addresses[1:])
	return t
}

// writtenOrigin is an address's origin, or all of an address that is not known yet.
func writtenOrigin(address string) string {
	if hasReference(address) {
		return strings.TrimSuffix(address, "/")
	}
	return match.Origin(address)
}
