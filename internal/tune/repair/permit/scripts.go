package permit

import (
	"regexp"
	"slices"
	"strings"
)

// The text tools take small programs, which can write and run too.
var (
	jqEnvironment = regexp.MustCompile(`(^|[^.\w"])env\b|\$ENV`)

	awkEffects = regexp.MustCompile(`\b(system|getline|ENVIRON|ARGV)\b|@|printf?\b[^;}]*[>|]`)
	// A string or a pattern can hide where the statement ends.
	awkUnclear = regexp.MustCompile(`(?s)print.*[>|]|system|getline`)

	sedPrints  = regexp.MustCompile(`^(\s*(` + sedAddress + `(,(\+\d+|` + sedAddress + `))?)?!?([pdq=]|` + sedReplace("/") + `|` + sedReplace(`\|`) + `|` + sedReplace("#") + `)\s*(;|$))+$`)
	sedEffects = regexp.MustCompile(`(^|[;{\n/|#,$\d])\s*[gpiI]*(e(\s|;|$)|[wWrR](\s|/))`)
	sedAddress = `(\d+|\$|/` + sedPattern("/") + `/)`
)

// sedPattern takes only brackets that hold no delimiter, so it ends where sed's does.
func sedPattern(end string) string {
	plain := `[^` + end + `\\\[\]\n`
	return `(` + plain + `]|\\.|\[\^?` + plain + `^]` + plain + `]*\])*`
}

func sedReplace(end string) string {
	return "s" + end + sedPattern(end) + end + `([^` + end + `\\\n]|\\.)*` + end + `[gpiI\d]*`
}

func (c call) sed() Ruling {
	other := slices.DeleteFunc(slices.Clone(c.patterns), sedPrints.MatchString)
	switch {
	case slices.ContainsFunc(other, sedEffects.MatchString):
		return block("this sed script runs commands or uses other files")
	case len(other) == 0 && c.safe():
		return allow("it only reads")
	}
	return ask("this use of sed may change files")
}

func (c call) awk() Ruling {
	programs := c.patterns
	if len(c.unknown) > 0 {
		programs = c.args
	}
	switch text := strings.Join(programs, "\n"); {
	case awkEffects.MatchString(text):
		return block("this awk program can run commands, use other files or read the environment")
	case c.safe() && !awkUnclear.MatchString(text):
		return allow("it only reads")
	}
	return c.unproven()
}
