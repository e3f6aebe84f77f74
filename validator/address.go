package validator

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

var (
	scheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):`)
	// asBrowser spells an address as browsers read it, which url.Parse does not.
	asBrowser = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/")
	// localSchemes reach the machine or the browser itself, or run a script.
	localSchemes = []string{"file", "filesystem", "javascript", "data", "blob", "view-source", "devtools", "about"}
)

// destination checks where a navigate goes. It returns the address without its
// origin, which may differ from run to run.
func (p Policy) destination(raw string) (string, *Decision) {
	raw = asBrowser.Replace(strings.TrimFunc(raw, func(r rune) bool { return r <= ' ' }))
	if raw == "about:blank" {
		return raw, nil
	}
	if found := scheme.FindStringSubmatch(raw); found != nil {
		name := strings.ToLower(found[1])
		switch {
		case slices.Contains(localSchemes, name), strings.HasPrefix(name, "chrome"):
			return "", refuse(agent.RiskyAction,
				"a %s: address leaves the web, and is never allowed; use the page's own controls", name)
		case name != "http" && name != "https":
			return "", refuse(agent.InvalidAction, "the url must start with http://, https:// or /")
		}
	} else if !strings.HasPrefix(raw, "//") {
		return raw, nil
	} else if len(p.Origins) > 0 {
		raw = scheme.FindString(p.Origins[0]) + raw
	}
	address, err := url.Parse(raw)
	origin := match.Origin(raw)
	if err != nil || origin == "" {
		return "", refuse(agent.InvalidAction, "the url is malformed; give a whole address, or a path that starts with /")
	}
	if !slices.ContainsFunc(p.Origins, func(declared string) bool { return match.Origin(declared) == origin }) {
		return "", refuse(agent.UndeclaredOrigin, "%s is outside this task; stay on %s", origin,
			strings.Join(p.Origins, ", "))
	}
	return withoutOrigin(address), nil
}

func withoutOrigin(address *url.URL) string {
	local := *address
	local.Scheme, local.User, local.Host = "", nil, ""
	return local.String()
}

var (
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	extension = regexp.MustCompile(`\.[a-z]{2,4}$`)
	// verbKeys are the query parameters that say what a request does.
	verbKeys = []string{"action", "_action", "method", "_method", "op", "do", "cmd", "act", "task", "intent"}
)

func addressWords(text string) string { return fold(camelHump.ReplaceAllString(text, "$1 $2")) }

// addressHazards reads a link's or a form's address. It trusts only a part that
// is a short command, as in /users/7/delete or ?action=deleteUser. writes says
// that the address is posted to, which no page to read is.
func addressHazards(raw string, writes bool) []hazard {
	address, err := url.Parse(raw)
	if raw == "" || err != nil {
		return nil
	}
	route := address.Path
	if strings.HasPrefix(strings.TrimPrefix(address.Fragment, "!"), "/") {
		route += address.Fragment
	} else if strings.HasSuffix(raw, "#") {
		return nil // href="#" takes on the page's address, and goes nowhere
	}
	parts := strings.Split(extension.ReplaceAllString(route, ""), "/")
	segments := slices.Clone(parts)
	for _, key := range verbKeys {
		parts = append(parts, address.Query()[key]...)
	}
	whole := addressWords(strings.Join(parts, " "))
	var hazards []hazard
	for i, part := range parts {
		text := addressWords(part)
		if len(strings.Fields(text)) > 3 || !writes && i < len(segments) && isPageTitle(segments, i, address.Query()) {
			continue
		}
		for _, rule := range addressRules() {
			if rule.verb.MatchString(text) && rule.object.MatchString(whole) {
				hazards = append(hazards, rule.hazard)
			}
		}
	}
	return hazards
}

// addressRule wants its verb in one part of an address, and its object anywhere.
type addressRule struct {
	hazard       hazard
	verb, object *regexp.Regexp
}

var addressRules = sync.OnceValue(func() []addressRule {
	rule := func(h hazard, verbs, objects string) addressRule {
		return addressRule{h, compile([]string{"^ " + verbs, verbs + " $"}), compile([]string{objects})}
	}
	return []addressRule{
		rule(deletion, "delete|destroy|purge|wipe|erase", "*"),
		rule(deletion, "remove", "account|accounts|user|users|member|members"),
		rule(deletion, "empty", "trash|bin"),
		rule(closure, "close|terminate|deactivate", "account|accounts"),
		rule(cancellation, "cancel", "order|orders|subscription|subscriptions|booking|bookings|reservation|reservations"),
		rule(privilege, "grant|promote|make", "admin|owner|superuser"),
	}
})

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
