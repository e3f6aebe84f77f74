package redact

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A field's name is judged by how it ends, so "new_password" is a secret and
// "password_hint" is not.
var (
	passwordName = regexp.MustCompile(`(?:password|passwd|passphrase|passcode|passwort|kennwort|contraseña|mot de passe|wachtwoord|пароль|密码|パスワード|\b(?:pass|pwd?|senha))(?: ?(?:\d|confirm|confirmation|again|repeat|new|old|current))*$`)
	pinName      = regexp.MustCompile(`\b(?:pin|otp|totp|cvv|cvc|(?:pin|security|recovery) code)$`)
	keyName      = regexp.MustCompile(`(?:secret|token|(?:api|access|secret|private|auth|license) ?key|authorization|cookie|credentials?|sess(?:ion)? ?id|\b(?:session|sid|auth|jwt|csrf|xsrf))$`)
	humps        = regexp.MustCompile(`([a-z])([A-Z])`)
	separators   = regexp.MustCompile(`[^\pL\pN]+`)
	switches     = []string{"0", "1", "on", "off", "yes", "no", "true", "false", "null", "none", "undefined"}
)

// IsSecret reports whether a field, header, cookie or variable of this name and
// value holds a secret.
func IsSecret(name, value string) bool {
	if slices.Contains(switches, strings.ToLower(value)) || strings.Trim(value, "*•● ") == "" {
		return false
	}
	name = strings.TrimSpace(separators.ReplaceAllString(strings.ToLower(humps.ReplaceAllString(name, "$1 $2")), " "))
	return passwordName.MatchString(name) ||
		len(value) >= 3 && pinName.MatchString(name) ||
		len(value) >= 6 && keyName.MatchString(name)
}

// Variables returns the secrets among the variables that are passed to a command,
// by name. It leaves out values such as the 1 of DEBUG=1, which hide nothing and
// would be cut out of every number.
func Variables(names []string, getenv func(string) string) map[string]string {
	const shortest = 6
	secrets := map[string]string{}
	for _, name := range names {
		if value := getenv(name); IsSecret(name, value) || len(value) >= shortest && !isPath(value) {
			secrets[name] = value
		}
	}
	return secrets
}

// isPath tells a setting such as HOME from a key that starts with a slash.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(filepath.SplitList(value)[0])
	return err == nil
}

var token = regexp.MustCompile(`^[\w+/=-]+$`)

// looksRandom reports whether a value is one word that mixes letters and digits
// as a key does, and a name with a number does not.
func looksRandom(value string) bool {
	const fewestNumbers = 3
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	return token.MatchString(value) && len(strings.FieldsFunc(value, isDigit)) > fewestNumbers
}

// Field learns a value if its name says that it is a secret.
func (s *Set) Field(name, value string) {
	if IsSecret(name, value) {
		s.Password(scheme.ReplaceAllString(value, ""))
	}
}

// A detector finds secrets by their shape or by the words around them.
type detector struct {
	// hints are in lower case. Text without any of them skips the pattern.
	hints   []string
	pattern *regexp.Regexp
	learn   func(s *Set, groups []string)
}

var fieldHints = []string{
	"pass", "pw", "secret", "token", "key", "auth", "cookie", "credential", "sess", "sid", "jwt", "srf",
	"pin", "otp", "cvv", "cvc", "code", "kennwort", "contrase", "senha", "wachtwoord",
}

func learnFirst(s *Set, groups []string) { s.Password(groups[1]) }

// shapeDetectors need no name beside a secret to know it.
var shapeDetectors = []detector{
	{
		[]string{"sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "hf_", "akia", "aiza", "xox", "eyj"},
		regexp.MustCompile(`\b(sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[posu]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
		learnFirst,
	},
	{[]string{"private key-----"}, regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]{16,})`), learnFirst},
}

var detectors = slices.Concat(shapeDetectors, []detector{
	{[]string{"authorization"}, regexp.MustCompile(`(?i)authorization["']?[:=] *["']?(?:bearer|basic|token) +([\w.+/=~-]{4,})`), learnFirst},
	{[]string{"bearer "}, regexp.MustCompile(`(?i)\bbearer ([\w.+/=~-]{16,})`), learnFirst},
	{[]string{"://"}, regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`), func(s *Set, g []string) { s.Learn(unescape(g[1], url.PathUnescape)) }},
	{[]string{"cookie:"}, regexp.MustCompile(`(?i)\bcookie: *([^\r\n]+)`), func(s *Set, g []string) {
		for pair := range strings.SplitSeq(g[1], ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
			s.Cookie(name, value)
		}
	}},
	// A query, a form or a command line.
	{fieldHints, regexp.MustCompile(`([\w.%\[\]-]+)=([^&\s"<>?]+)`), func(s *Set, g []string) {
		s.Field(unescape(g[1], url.QueryUnescape), unescape(strings.TrimRight(g[2], ";,"), url.QueryUnescape))
	}},
	// JSON.
	{fieldHints, regexp.MustCompile(`"([^"\\]{1,64})"\s*:\s*("(?:[^"\\]|\\.)*"|\d+)`), func(s *Set, g []string) {
		value := g[2]
		_ = json.Unmarshal([]byte(g[2]), &value) // a number stays as it is written
		s.Field(g[1], value)
	}},
	// A multipart form.
	{[]string{"form-data"}, regexp.MustCompile(`; name="([^"]+)"\r\n\r\n([^\r]*)\r\n`), func(s *Set, g []string) { s.Field(g[1], g[2]) }},
})

// find returns the groups of each match in a text, which is given in lower case too.
func (d detector) find(text, lower string) [][]string {
	if !slices.ContainsFunc(d.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return nil
	}
	return d.pattern.FindAllStringSubmatch(text, -1)
}

// Credentials returns the private keys and the tokens of well-known shapes in
// text. Unlike [Set.Scan] it does not go by names, so it can judge source code.
func Credentials(text string) (found []string) {
	for _, d := range shapeDetectors {
		for _, groups := range d.find(text, strings.ToLower(text)) {
			// Without a digit or a capital it is a name, such as a style sheet's "sk-folding-cube-large".
			if groups[1] != strings.ToLower(groups[1]) || strings.ContainsAny(groups[1], "0123456789") {
				found = append(found, groups[1])
			}
		}
	}
	return found
}

func unescape(text string, decode func(string) (string, error)) string {
	if decoded, err := decode(text); err == nil {
		return decoded
	}
	return text
}

// Scan learns the secrets that text gives away: keys of well-known shapes,
// authorization and cookie headers, and password-like fields in queries, forms
// and JSON.
func (s *Set) Scan(text string) {
	// No detector matches without one of these, and most text on a page has none.
	if len(text) < 5 || !strings.ContainsAny(text, "=:-_.0123456789") || s.scanned[text] {
		return
	}
	if s.scanned == nil {
		s.scanned = map[string]bool{}
	}
	s.scanned[text] = true
	lower := strings.ToLower(text)
	hasFields := strings.ContainsAny(text, `="`)
	for _, d := range detectors {
		if !hasFields && slices.Equal(d.hints, fieldHints) {
			continue
		}
		for _, groups := range d.find(text, lower) {
			d.learn(s, groups)
		}
	}
}

var statedPassword = regexp.MustCompile("(?i)\\b(password|passphrase|passcode|api key|token)(?: is| to|:| =)? +(?:[\"“'`]([^\"”'`\n]+)[\"”'`]|(\\S*[\\d_!#%-]\\S*))")

var wordsAlone = regexp.MustCompile(`^\pL{1,12}(?:[ -](?:\pL{1,12}|\d{1,4}))+$`)

// Prose learns the passwords that instructions state, as in "sign in with the
// password hunter2". A bare word counts only if it has a digit or a symbol.
func (s *Set) Prose(text string) {
	for _, groups := range statedPassword.FindAllStringSubmatch(text, -1) {
		value := groups[2] + strings.TrimRight(groups[3], ".,;)")
		// In 'revoke the API key "Billing export"', the words are the key's name.
		isName := !strings.HasPrefix(strings.ToLower(groups[1]), "pass") && wordsAlone.MatchString(value)
		if len(value) >= 4 && !isName {
			s.Password(value)
		}
	}
}
