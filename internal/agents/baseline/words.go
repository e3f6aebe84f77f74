package baseline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The baseline's vocabulary is that of web interfaces in English at large. It
// must never hold a word because one task or app needs it.
var (
	stopWords = vocabulary(`a an the my me i our your his her their its it them this that these those there here of to in into on onto at by for
		from with as and or but so then is are was were be been has have had do does did s please which who what that will would should
		can also just still up out about below above`)

	// synonyms are verbs that name the same control.
	synonyms = groups(
		"delete remove trash discard erase bin", "add create new put insert make register",
		"edit change update modify set rename correct make", "save submit apply store", "send email compose message write",
		"reply respond answer", "buy purchase order checkout", "transfer send move wire", "pay settle",
		"star flag favorite favourite",
		"review rate", "download export", "upload attach", "approve accept", "reject decline deny", "book reserve schedule",
		"disable deactivate suspend freeze lock block pause stop unsubscribe",
		"enable activate reactivate unfreeze unlock unblock resume subscribe",
		"login log sign", "restore recover undelete", "close dismiss", "complete finish resolve", "copy duplicate", "invite add",
		"cancel", "return", "forward", "archive", "share", "mark", "assign reassign", "publish post", "revoke remove",
		"reset", "empty clear", "refund", "like",
	)
	// labels are words that name the same field.
	labels = groups(
		"to recipient payee destination", "from source", "message body text saying say reply comment content",
		"memo note reference description",
		"subject title headline", "quantity qty", "name named called titled rename", "username user login",
		"color colour", "zip postal postcode",
		"phone telephone mobile", "email mail", "reason because", "code coupon promo voucher",
	)

	// submitWords send a form, whatever it is for.
	submitWords = vocabulary("save submit send apply update confirm ok okay done create add continue next review proceed yes place request post go start")
	// fillerWords say nothing of what a control acts on.
	fillerWords = vocabulary("now item selected change changes new yes anyway message email mail file record entry money form")
	// riskyWords make a control one that is never pressed unless the goal asks.
	riskyWords = vocabulary(`delete remove erase discard empty all everything everyone permanently forever buy purchase pay subscribe upgrade
		donate logout deactivate revoke reset public publicly wipe`)

	backsOut  = regexp.MustCompile(`(?i)^(cancel$|no\b|keep\b|never ?mind|(go )?back\b|close$|dismiss|discard|not now|don'?t|do not|undo)`)
	dismisses = regexp.MustCompile(`(?i)^(close|dismiss|no,? thanks?|not now|(maybe |remind me )?later|got it|skip|reject|decline|(only )?(essential|necessary)|stay|[x×✕✖]$)`)
	accepts   = regexp.MustCompile(`(?i)^(ok(ay)?|accept|agree|continue|i understand|cancel)\b`)
	money     = regexp.MustCompile(`[$€£]\s?(\d[\d,]*(?:\.\d+)?)`)
)

func vocabulary(list string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(list) {
		set[word] = true
	}
	return set
}

// groups maps each word to all that share a list with it, itself included.
func groups(lists ...string) map[string][]string {
	related := map[string][]string{}
	for _, list := range lists {
		for _, word := range strings.Fields(list) {
			related[word] = append(related[word], strings.Fields(list)...)
		}
	}
	return related
}

// words splits text into lower-case runs of letters and digits.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// terms returns the distinct words of a text that carry meaning, without endings.
func terms(text string) []string {
	var out []string
	for _, word := range words(text) {
		if s := stem(word); !stopWords[word] && !slices.Contains(out, s) {
			out = append(out, s)
		}
	}
	return out
}

// stem strips English endings just enough for "addresses" to meet "address" and
// "cancelled" to meet "cancel".
func stem(word string) string {
	if base, ok := strings.CutSuffix(word, "ies"); ok && len(base) > 2 {
		return base + "y"
	}
	for _, ending := range []string{"s", "ing", "ed", "e"} {
		if base, ok := strings.CutSuffix(word, ending); ok && len(base) > 2 && (ending != "s" || !strings.HasSuffix(base, "s")) {
			word = base
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] > '9' {
		return word[:n-1]
	}
	return word
}

func stems(all []string) []string {
	out := make([]string, len(all))
	for i, word := range all {
		out[i] = stem(word)
	}
	return out
}

// indexOf finds a phrase among words, so that order 104 is not found in 1042.
func indexOf(all, phrase []string) int {
	for i := 0; len(phrase) > 0 && i+len(phrase) <= len(all); i++ {
		if slices.Equal(all[i:i+len(phrase)], phrase) {
			return i
		}
	}
	return -1
}

func mentions(text, phrase string) bool { return indexOf(words(text), words(phrase)) >= 0 }

// sameWords also compares texts that have no words, such as "×".
func sameWords(a, b string) bool {
	return a == b || len(words(a)) > 0 && slices.Equal(words(a), words(b))
}

func shared(a, b []string) int {
	n := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			n++
		}
	}
	return n
}

func firstWord(text string) string {
	if all := words(text); len(all) > 0 {
		return all[0]
	}
	return ""
}

// amountIn returns the first sum of money in a text.
func amountIn(text string) (float64, bool) {
	match := money.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	amount, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	return amount, err == nil
}
