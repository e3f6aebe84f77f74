// Package prose reads numbers, dates and lists out of text that a person or a model
// wrote. It goes by fixed rules, and refuses text that leaves the value open.
package prose

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/forge/forge/internal/text/match"
)

// maxText bounds the work that one text can cause.
const (
	maxText = 8 << 10
	tooLong = "it is over 8 KiB, too long to read as one value"
)

var (
	markdownLink = regexp.MustCompile(`\[([^\]\n]*)\]\([^)\s]*\)`)
	struckOut    = regexp.MustCompile(`~~[^~\n]*~~`)
	codeFence    = regexp.MustCompile("(?s)```(?:[a-zA-Z]+\\b)?(.*?)```")
	underscores  = regexp.MustCompile(`(^|\W)_+|_+(\W|$)`)
	starBullet   = regexp.MustCompile(`(?m)^([ \t]*)\* `)
	typography   = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`,
		"−", "-", "‐", "-", "‑", "-", "‒", "-", "–", "-", "\u00ad", "-", "™", "", "®", "", "©", "", "℠", "", "\r", "")
	markup = strings.NewReplacer("*", "", "`", "", `\$`, "$", `\(`, "", `\)`, "", "{,}", ",")
)

// Plain removes Markdown from a text, and gives its quotes, hyphens and spaces one spelling.
func Plain(text string) string {
	text = norm.NFKC.String(typography.Replace(text))
	text = codeFence.ReplaceAllStringFunc(text, func(block string) string {
		if first, rest, _ := strings.Cut(block, "\n"); rest != "" && !strings.Contains(first, " ") {
			return rest // without the name of its language
		}
		return block
	})
	text = struckOut.ReplaceAllString(markdownLink.ReplaceAllString(text, "$1"), "")
	text = markup.Replace(starBullet.ReplaceAllString(text, "$1- "))
	return strings.TrimSpace(underscores.ReplaceAllString(text, "$1$2"))
}

var wordHyphen = regexp.MustCompile(`(\pL)[-—]|[-—](\pL)`)

// Same reports whether two texts differ at most in case, accents, spacing, hyphens
// between words, trade mark signs, and the quotes and punctuation around them.
func Same(a, b string) bool { return bare(a) == bare(b) }

func bare(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 0x300 && r < 0x370 || unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, norm.NFKD.String(typography.Replace(text)))
	text = match.Fold(wordHyphen.ReplaceAllString(cases.Fold().String(text), "$1 $2"))
	trimmed := strings.TrimLeft(strings.TrimRight(text, " '\"`.,;:!?"), " '\"`,;:!?")
	if trimmed == "" {
		return text
	}
	return trimmed
}

// JSON returns the JSON document in a text: all of it, or its only block of code.
func JSON(text string) (document string, ok bool) {
	if _, ok := match.ParseJSON(text); ok {
		return text, true
	}
	blocks := codeFence.FindAllStringSubmatch(text, 2)
	if len(blocks) != 1 {
		return "", false
	}
	_, ok = match.ParseJSON(blocks[0][1])
	return blocks[0][1], ok
}

// blank overwrites what a pattern finds, so that the rest keeps its offsets.
func blank(text string, pattern *regexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(text, func(found string) string { return strings.Repeat("_", len(found)) })
}
