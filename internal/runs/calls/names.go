package calls

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// Names are the numbers that are chosen anew for each trial, by their role: "port" for
// that of a site on this machine, and "folder1" and so on for forge's temporary folders.
// A number is a name only where it follows a loopback host or such a folder's prefix,
// so an order number or an amount never is.
type Names map[string]string

var (
	portPattern   = regexp.MustCompile(`(?:\b127\.0\.0\.1|localhost|\[::1\])(?::|%3[Aa]|%253[Aa])(\d+)`)
	folderPattern = regexp.MustCompile(`forge\.tmp-(\d+)`)
	number        = regexp.MustCompile(`\d+`)
)

// namesIn returns the names that a request to do with the site at origin holds.
func namesIn(request []field, origin string) Names {
	port := ""
	if site, err := url.Parse(origin); err == nil && match.Loopback(site.Hostname()) {
		port = site.Port()
	}
	names, folders := Names{}, []string{}
	for _, f := range request {
		replaceNumbers(f.text, func(isPort bool, value string) string {
			switch {
			case isPort && value == port:
				names["port"] = port
			case !isPort && !slices.Contains(folders, value):
				folders = append(folders, value)
				names["folder"+strconv.Itoa(len(folders))] = value
			}
			return value
		})
	}
	return names
}

// replaceNumbers edits the number of each loopback port and each temporary folder.
func replaceNumbers(text string, replace func(isPort bool, value string) string) string {
	in := func(pattern *regexp.Regexp, hints ...string) {
		if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			return
		}
		text = pattern.ReplaceAllStringFunc(text, func(found string) string {
			value := pattern.FindStringSubmatch(found)[1]
			return strings.TrimSuffix(found, value) + replace(pattern == portPattern, value)
		})
	}
	in(portPattern, "127.0.0.1", "localhost", "[::1]")
	in(folderPattern, "forge.tmp-")
	return text
}

// rename replaces each name in a text by what its role is called.
func (n Names) rename(text string, called func(role string) string) string {
	if len(n) == 0 {
		return text
	}
	return replaceNumbers(text, func(isPort bool, value string) string {
		for role, name := range n {
			if name == value && isPort == (role == "port") {
				return called(role)
			}
		}
		return value
	})
}

// neutral returns a text as it reads in every equal trial.
func (n Names) neutral(text string) string {
	return n.rename(text, func(role string) string { return "\x00" + role + "\x00" })
}

// to returns a text with another trial's names in place of these.
func (n Names) to(other Names, text string) string {
	return n.rename(text, func(role string) string {
		if name, ok := other[role]; ok {
			return name
		}
		return n[role]
	})
}

// strayIn reports whether a text holds the number of a name that the other trial does
// not share, in a place where it is not known for a name.
func (n Names) strayIn(text string, other Names) bool {
	changed := maps.Clone(n)
	maps.DeleteFunc(changed, func(role, name string) bool { return other[role] == name || !strings.Contains(text, name) })
	if len(changed) == 0 {
		return false
	}
	values := slices.Collect(maps.Values(changed))
	return slices.ContainsFunc(number.FindAllString(n.neutral(text), -1), func(found string) bool {
		return slices.Contains(values, found)
	})
}
