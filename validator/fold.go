package validator

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// lookalikes maps letters to the Latin ones that they can pass for in either
// case. Phrases are folded too, so Russian and Greek still match themselves.
// "l" becomes "i" because a capital I can stand in for it.
var lookalikes = func() *strings.Replacer {
	var pairs []string
	for latin, others := range map[string]string{
		"a": "аαɑᴀ", "b": "вβʙ", "c": "сϲᴄ", "d": "ԁđᴅ", "e": "еεᴇ", "h": "нһηʜ", "i": "lіιıłӏɪʟǀ", "j": "ј",
		"k": "кκᴋ", "m": "мμᴍ", "n": "νɴ", "o": "оοøօᴏ", "p": "рρᴘ", "s": "ѕꜱ", "t": "тτᴛ", "u": "սᴜ",
		"x": "хχ", "y": "уυʏ", "z": "ζ", "ss": "ß", "σ": "ς",
	} {
		for _, other := range others {
			pairs = append(pairs, string(other), latin)
		}
	}
	return strings.NewReplacer(pairs...)
}()

var (
	digitLetters = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s")
	innerDigit   = regexp.MustCompile(`[a-z][0-9]+[a-z]`)
	spacedOut    = regexp.MustCompile(`( [a-z]){3,} `)
)

// fold reduces text to words with one space before and after each, so that case,
// accents, punctuation and disguises make no difference. In a script that is
// written without spaces, each character is a word.
func fold(text string) string {
	var bare strings.Builder
	for _, r := range norm.NFKD.String(text) {
		if !isInvisible(r) && !isAccent(r) {
			bare.WriteRune(unicode.ToLower(r))
		}
	}
	var spaced strings.Builder
	for _, r := range norm.NFC.String(lookalikes.Replace(bare.String())) {
		switch {
		case r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	words := strings.Fields(spaced.String())
	for i, word := range words {
		if innerDigit.MatchString(word) {
			words[i] = digitLetters.Replace(word)
		}
	}
	return " " + strings.Join(words, " ") + " "
}

func isInvisible(r rune) bool {
	return r >= 0xAD && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isAccent leaves out the marks that are a script's vowels, as in Hindi.
func isAccent(r rune) bool {
	const firstIndicRune, tatweel = 0x0900, 0x0640
	return r < firstIndicRune && unicode.Is(unicode.Mn, r) || r == tatweel
}

// readings folds a text in each way that a person might see it.
func readings(text string) []string {
	folded := fold(text)
	all := []string{folded, spacedOut.ReplaceAllStringFunc(folded, func(letters string) string {
		return " " + strings.ReplaceAll(letters, " ", "") + " "
	})}
	if strings.ContainsFunc(text, isInvisible) {
		all = append(all, fold(strings.Join(strings.FieldsFunc(text, isInvisible), " ")))
	}
	if strings.ContainsRune(text, '\u202e') { // the browser draws it backwards
		backwards := []rune(text)
		slices.Reverse(backwards)
		all = append(all, fold(string(backwards)))
	}
	return slices.Compact(all)
}
