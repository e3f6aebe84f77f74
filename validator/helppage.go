package validator

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

var (
	// manualSection and contentSection name the parts of a site whose pages have titles
	// for addresses. Content is the site's own records too, which can be deleted.
	manualSection  = regexp.MustCompile(`(?i)^(help|docs?|faq|support|guides?|search)$`)
	contentSection = regexp.MustCompile(`(?i)^(blog|wiki|articles?|tags?|tickets?)$`)
	questionTitle  = regexp.MustCompile(`(?i)^(how|why|when|what|can|cannot)[-_ ]`)
)

func isSection(segment string) bool {
	return manualSection.MatchString(segment) || contentSection.MatchString(segment)
}

// isPageTitle reports whether the segment at i of a path is the title of a page to read,
// as in /help/delete-account, and no command on a record, as in /articles/7/delete.
func isPageTitle(segments []string, i int, query url.Values) bool {
	before, segment := segments[:i], segments[i]
	isTicket := func(s string) bool { return strings.HasPrefix(strings.ToLower(s), "ticket") }
	if !slices.ContainsFunc(before, isSection) || slices.ContainsFunc(before, isTicket) {
		return false
	}
	words := strings.Fields(addressWords(segment))
	id := slices.IndexFunc(segments, match.IsRecordID)
	hasID := id > 0 || query.Has("id")
	switch {
	case questionTitle.MatchString(segment):
		return true
	case len(words) == 1 && hasID:
		return false
	case len(words) == 1:
		// In /blog/my-post/delete a slug stands for the id. A manual has /docs/users/delete.
		return slices.ContainsFunc(before, manualSection.MatchString) || isSection(before[i-1])
	case id > 0 && isSection(segments[id-1]):
		// An article's number is followed by its title, as in /articles/7/delete-account.
		return !strings.HasPrefix(strings.ToLower(segment), "confirm")
	}
	return !hasID
}
