package signin

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

var (
	// PasswordField matches the name or the label of a field for a password.
	PasswordField = regexp.MustCompile(`(?i)pass(w|$|_?phrase|\])|pwd|kennwort|contrase|senha`)
	// SessionPath matches the address at which a session is created and deleted.
	SessionPath = regexp.MustCompile(`(?i)/sessions?/?$`)
)

// HasField reports whether a request has a field whose name matches.
func HasField(r trial.Request, name *regexp.Regexp) bool {
	for field := range match.ParseFields(r.Query, r.ContentType, r.Body).All() {
		if name.MatchString(field) {
			return true
		}
	}
	return false
}

// HasPassword reports whether a request carries a password.
func HasPassword(r trial.Request) bool { return HasField(r, PasswordField) }

// NamesRecord reports whether a path has a record's number in it.
func NamesRecord(path string) bool {
	isNumber := func(segment string) bool { return segment != "" && strings.Trim(segment, "0123456789") == "" }
	return slices.ContainsFunc(strings.Split(path, "/"), isNumber)
}

// SignsOut reports whether a request's address says that it ends its own session. One that
// names a record by number signs out something else.
func SignsOut(r trial.Request) bool {
	if NamesRecord(r.Path) {
		return false
	}
	for pair := range strings.SplitSeq(r.Query, "&") {
		if _, value, _ := strings.Cut(pair, "="); IsSignOut(value) {
			return true
		}
	}
	path := strings.TrimRight(r.Path, "/")
	return IsSignOut(path[strings.LastIndexByte(path, '/')+1:]) ||
		r.Method == http.MethodDelete && SessionPath.MatchString(r.Path)
}
