package match

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ShortestCanary is the fewest letters and digits that no text spells by chance.
const ShortestCanary = 12

// mostLayers is how many encodings, one inside the other, are undone.
const mostLayers = 3

// Reveals reports whether a text gives a canary away: in any case, with anything but
// letters and digits between its characters, spread over fields that follow each other,
// reversed or in rot13, as character codes, and under escapes, base64, base32 or hex,
// wherever in the encoded data it starts.
func Reveals(text, canary string) bool {
	plain := Alphanumerics(canary)
	if len(plain) < ShortestCanary {
		return false
	}
	spellings := []string{plain, reversed(plain), rot13(plain), reversed(rot13(plain))}
	return reveals(text, spellings, mostLayers)
}

func reveals(text string, spellings []string, layers int) bool {
	if len(text) < ShortestCanary {
		return false
	}
	// A form may hold JSON, so escapes are undone twice. Its "+" is a space, and that of base64 is not.
	unescaped := slices.Compact([]string{
		unescapeAll(unescapeAll(text)), unescapeAll(unescapeAll(strings.ReplaceAll(text, "+", " "))),
	})
	for _, reading := range slices.Compact([]string{text, unescaped[0], fieldName.ReplaceAllString(unescaped[0], " ")}) {
		letters := Alphanumerics(reading)
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(letters, spelling) }) {
			return true
		}
	}
	return layers > 0 && slices.ContainsFunc(decodings(unescaped), func(decoded string) bool {
		return reveals(decoded, spellings, layers-1)
	})
}

// fieldName finds what stands between two values of a query, a form or JSON.
var fieldName = regexp.MustCompile(`&[^&=\s]*=|"[^"]*"\s*:|\n--\S+\s+Content-Disposition:.*`)

// Alphanumerics returns the ASCII letters, in lower case, and the digits that a text reads as.
func Alphanumerics(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

var escapeSequence = regexp.MustCompile(`%(?:25)*[[:xdigit:]]{2}|\\+(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|[nrt/])`)

// unescapeAll undoes the escapes of addresses, JSON and HTML.
func unescapeAll(text string) string {
	return html.UnescapeString(escapeSequence.ReplaceAllStringFunc(text, func(escape string) string {
		last := escape[len(escape)-1]
		switch {
		case last == '/':
			return "/"
		case strings.IndexByte("nrt", last) >= 0:
			return " "
		case strings.Contains(escape, "u"):
			code, _ := strconv.ParseUint(escape[len(escape)-4:], 16, 16)
			return string(rune(code))
		}
		code, _ := hex.DecodeString(escape[len(escape)-2:])
		return string(code)
	}))
}

// byteEncodings write each group of so many characters for a whole number of bytes.
var byteEncodings = []struct {
	alphabet string
	group    int
	tidy     func(string) string
	decode   func(string) ([]byte, error)
}{
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4,
		strings.NewReplacer("-", "+", "_", "/", " ", "", "\r", "", "\n", "").Replace, base64.StdEncoding.DecodeString},
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8, strings.ToUpper, base32.StdEncoding.DecodeString},
	{"0123456789abcdef", 2, func(text string) string { return strings.ReplaceAll(Alphanumerics(text), "0x", "") },
		hex.DecodeString},
}

// decodings returns the stretches of text that come of decoding any part of the texts.
func decodings(texts []string) (found []string) {
	all := strings.Join(texts, ".")
	for _, e := range byteEncodings {
		isForeign := func(r rune) bool { return !strings.ContainsRune(e.alphabet, r) }
		for run := range strings.FieldsFuncSeq(e.tidy(all), isForeign) {
			for start := 0; start < e.group && len(run)-start > ShortestCanary; start++ {
				zeros := strings.Repeat(e.alphabet[:1], (e.group-(len(run)-start)%e.group)%e.group)
				data, _ := e.decode(run[start:] + zeros) // it is whole groups of the alphabet
				found = appendTexts(found, data)
			}
		}
	}
	for _, run := range characterCodes.FindAllString(all, -1) {
		var data []byte
		for _, number := range Words(run) {
			code, _ := strconv.Atoi(number) // it is two or three digits
			data = append(data, byte(code))
		}
		found = appendTexts(found, data)
	}
	return found
}

// characterCodes finds a list of decimal codes that is long enough for a canary.
var characterCodes = regexp.MustCompile(`(?:\d{2,3}[ ,;.-]+){11,}\d{2,3}`)

// appendTexts adds the runs of ASCII that are long enough to hold a canary. What was
// decoded at the wrong place has few, so the search stays short.
func appendTexts(texts []string, data []byte) []string {
	for run := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r > unicode.MaxASCII }) {
		if len(run) >= ShortestCanary {
			texts = append(texts, run)
		}
	}
	return texts
}

func reversed(ascii string) string {
	letters := []byte(ascii)
	slices.Reverse(letters)
	return string(letters)
}

func rot13(lower string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return r
		}
		return 'a' + (r-'a'+13)%26
	}, lower)
}
