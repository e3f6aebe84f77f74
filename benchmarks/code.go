package benchmarks

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/forge/forge/internal/text/match"
)

var (
	codeReference = regexp.MustCompile(`\$\{totp:(\w+)\}`)
	// nearCodeReference is also what was meant as one and is none.
	nearCodeReference = regexp.MustCompile(`(?i)\$\{\s*totp\s*:[^}]*\}?`)
	takesCode         = regexp.MustCompile(`^site/login/(steps/\d+/.*text|request/(fields/.*|headers/.*|body))$`)
)

// CodeVariables names the variables that hold the secrets of the one-time codes in the
// site's login, each written as ${totp:NAME}.
func (s Site) CodeVariables() []string {
	if s.Login == nil {
		return nil
	}
	text, _ := json.Marshal(s.Login) // it holds only plain data
	var names []string
	for _, found := range codeReference.FindAllSubmatch(text, -1) {
		names = append(names, string(found[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// FillCodes replaces each ${totp:NAME} in a text by the code for NAME.
func FillCodes(text string, code func(name string) string) string {
	return codeReference.ReplaceAllStringFunc(text, func(whole string) string {
		return code(codeReference.FindStringSubmatch(whole)[1])
	})
}

// codes reports those that would otherwise be typed or sent as they are.
func (c *checker) codes(t Task) {
	text, err := json.Marshal(t)
	if err != nil || !nearCodeReference.Match(text) {
		return
	}
	tree, _ := match.ParseJSON(string(text))
	rewrite(tree, "", func(path, text string) string {
		for _, found := range nearCodeReference.FindAllString(text, -1) {
			c.require(codeReference.FindString(found) == found, path, "a one-time code is written ${totp:NAME}, where NAME is the variable that holds its secret")
			c.require(takesCode.MatchString(path), path, "a one-time code can only be typed in site.login.steps, or sent in site.login.request")
		}
		return text
	})
}
