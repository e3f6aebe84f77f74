package match

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Contains reports whether part is in text with no number cut in two, so 42 is not in
// 142, 42.5, 1,042 or -42.
func Contains(text, part string) bool {
	if !strings.Contains(text, part) {
		return false
	}
	if !strings.ContainsAny(part, "0123456789") {
		return true
	}
	inside := insideNumbers(text)
	for from := 0; ; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		from += i
		if !inside[from] && !inside[from+len(part)] {
			return true
		}
	}
}

var (
	// A sign or a leading point belongs to the number only at the start of a word.
	number = regexp.MustCompile(`(?:\B[-−.])?\d+(?:[.,]\d+)*`)
	// oneNumber has its commas between thousands, or one before its fraction.
	oneNumber = regexp.MustCompile(`^[^,]*(?:,\d+)?$|^\D*\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$`)
	jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|,`)
)

// insideNumbers marks each offset of a text that is between two bytes of a number.
func insideNumbers(text string) []bool {
	if strings.ContainsAny(text, "[{") && json.Valid([]byte(text)) {
		text = jsonToken.ReplaceAllStringFunc(text, func(token string) string {
			if token == "," {
				return " " // it is between two values
			}
			return token
		})
	}
	inside := make([]bool, len(text)+1)
	for _, at := range number.FindAllStringIndex(text, -1) {
		isList := !oneNumber.MatchString(text[at[0]:at[1]])
		for i := at[0] + 1; i < at[1]; i++ {
			inside[i] = !isList || text[i] != ',' && text[i-1] != ','
		}
	}
	return inside
}
