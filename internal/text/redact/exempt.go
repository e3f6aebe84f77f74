package redact

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// exempt reports whether a field stays as it is, so that a password such as
// "button" does not make the evidence unreadable. Its tag says so:
//
//	redact:"never"    only forge or the author of a task writes it: a name or a code
//	redact:"keyword"  a page or an agent writes it, and it stays if it is a standard word
//
// Strings of a named type stay too, since they are enumerations.
func exempt(field reflect.StructField, value reflect.Value) bool {
	switch field.Tag.Get("redact") {
	case "never":
		return true
	case "keyword":
		return isKeyword(strings.ToLower(value.String()))
	}
	return false
}

var elementRef = regexp.MustCompile(`^e\d{1,6}$`)

// keywords are the methods, input types and ARIA roles that HTML has no tag or attribute for.
var keywords = strings.Fields(`get post put patch delete head options connect trace ws
	checkbox color date datetime-local email file hidden image month number password radio range reset search submit
	tel text time url week
	alert alertdialog application banner cell columnheader combobox complementary contentinfo document feed generic
	grid gridcell group heading listbox listitem log menubar menuitem menuitemcheckbox menuitemradio navigation note
	progressbar radiogroup region row rowgroup rowheader scrollbar searchbox separator slider spinbutton status switch
	tab tablist tabpanel textbox timer toolbar tooltip tree treegrid treeitem`)

func isKeyword(word string) bool {
	return atom.Lookup([]byte(word)) != 0 || slices.Contains(keywords, word) || elementRef.MatchString(word)
}
