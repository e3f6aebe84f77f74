package refusal

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

var (
	// fieldMarks are the classes that frameworks put on or around a field that failed.
	fieldMarks = strings.Fields("is-invalid has-error field_with_errors input-validation-error")
	// messageMarks are the classes and ids of what they say about it.
	messageMarks = strings.Fields(`errorlist errornote error_explanation field-validation-error
		validation-summary-errors govuk-error-message govuk-error-summary`)
	// errorMark is on a form's errors, but also on records, so it counts by where it is or by its words.
	errorMark = regexp.MustCompile(`(?i)^((form|field|input|validation|message|msg|text)[-_]*)?errors?` +
		`([-_]*(message|msg|text|box|summary|banner)s?)?$`)
	// stressMark only draws the eye, so it counts only by the words of a validation.
	stressMark = regexp.MustCompile(`^(alert|flash|danger|(text|is|has-text)-danger|text-red(-\d+)?)$`)
	redStyle   = regexp.MustCompile(`(?i)(^|[; ])color\s*:\s*(red|crimson|#[c-f]00|#[c-f].0000)\b`)
	// alertMarks are on errors, but also on warnings, so they count only by their words.
	alertMarks   = strings.Fields("alert-danger alert-error flash-error")
	successMarks = strings.Fields("success alert-success flash-success notice-success")
	noteMarks    = strings.Fields("info warning alert-info alert-warning alert-primary alert-secondary")
	hidingMarks  = strings.Fields("hidden hide d-none invisible is-hidden ng-hide")
	// scriptedAttributes leave it to a script whether an element shows.
	scriptedAttributes = strings.Fields("x-cloak x-show v-cloak v-if v-show ng-cloak ng-if ng-show")

	errorWords = regexp.MustCompile(`(?i)\b(invalid|required|must|could ?n.?o?t|cannot be (blank|empty)|can.t be|` +
		`failed|incorrect|wrong|already|not (valid|saved|allowed|enough)|too (short|long|many)|denied|` +
		`insufficient|out of stock|unable|taken|please (correct|fix|enter|choose|select)|` +
		`(was|is) (a problem|an error))\b|^error\b`)
	validationWords = regexp.MustCompile(`(?i)^(error|invalid)\b|\b(is (required|invalid|not valid)|must (be|not)|` +
		`(cannot|can.t) be (blank|empty)|already (exists|(been )?taken)|too (short|long)|could not be|was not saved|` +
		`please (correct|fix|enter a valid))\b`)
	// notesAndSuccesses have the words of a validation, and are none.
	notesAndSuccesses = regexp.MustCompile(`(?i)\*|\b(success\w*|thanks?)\b|^(\pL+ )?(saved|created|updated|added|placed)\b`)
	cannotBe          = regexp.MustCompile(`(?i)\b(cannot|can no longer) be\b`)
	asksToCorrect     = regexp.MustCompile(`(?i)^\s*please (correct|fix) the (following )?errors?\b`)

	hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	styleRule   = regexp.MustCompile(`([^{}]+)\{([^{}]*)\}`)
)

// InPage returns the errors with which a form came back, or "" if the page shows none.
func InPage(contentType string, body []byte) string {
	text, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return ""
	}
	root, err := html.Parse(text)
	if err != nil {
		return ""
	}
	p := page{hiddenBy: hidingSelectors(root)}
	p.read(root)
	switch {
	case len(p.messages)+len(p.fields) > 0:
		return strings.Join(slices.Concat(p.messages, p.loose, p.fields), "; ")
	case (p.hasField || p.isPlain) && !p.confirms:
		return strings.Join(p.loose, "; ")
	}
	return ""
}

// page gathers what the visible part of a page says about a form.
type page struct {
	// hiddenBy has the selectors, such as ".error", that the page's own styles hide.
	hiddenBy map[string]bool

	messages, loose, fields []string
	hasField, confirms      bool
	// isPlain says that an error is one by both its markup and its words, so that it needs no field beside it.
	isPlain bool
}

func (p *page) read(n *html.Node) {
	if p.hides(n) {
		return
	}
	marks := append(strings.Fields(attribute(n, "class")), attribute(n, "id"))
	hasMark := func(wanted []string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return slices.Contains(wanted, mark) })
	}
	p.hasField = p.hasField || isField(n) && attribute(n, "type") != "search"
	isError := slices.ContainsFunc(marks, errorMark.MatchString)
	isStressed := slices.ContainsFunc(marks, stressMark.MatchString) || attribute(n, "role") == "alert" ||
		redStyle.MatchString(attribute(n, "style"))
	if invalid := attribute(n, "aria-invalid"); invalid == "true" || hasMark(fieldMarks) || isError && isField(n) {
		if field := firstField(n); field != nil {
			p.fields = append(p.fields, strings.TrimSpace("invalid field "+attribute(field, "name")))
		} else if invalid == "true" {
			p.fields = append(p.fields, "invalid field")
		}
	}
	switch {
	case hasMark(messageMarks):
		p.messages = p.addText(p.messages, n)
	case hasMark([]string{"invalid-feedback"}) && (slices.Contains(marks, "d-block") || setsDisplay(n)):
		p.messages = p.addText(p.messages, n)
	case hasMark([]string{"invalid-feedback"}) && len(p.fields) > 0: // Bootstrap hides it until its field fails
		p.loose = p.addText(p.loose, n)
	case isError && !isInRecord(n) && errorWords.MatchString(p.text(n)):
		p.loose, p.isPlain = p.addText(p.loose, n), true
	case isError && isByForm(n) && cannotBe.MatchString(p.text(n)) && !strings.Contains(p.text(n), "undone"):
		// Its form may have only a button.
		p.loose, p.isPlain = p.addText(p.loose, n), true
	case isError && isByForm(n), hasMark(alertMarks) && errorWords.MatchString(p.text(n)),
		n.Type == html.TextNode && asksToCorrect.MatchString(n.Data) && !isInRecord(n):
		p.loose = p.addText(p.loose, n)
	case hasMark(successMarks), attribute(n, "role") == "status":
		p.confirms = p.confirms || p.text(n) != ""
	case isStressed && !hasMark(noteMarks) && !isInRecord(n) && isValidation(p.text(n)):
		p.loose = p.addText(p.loose, n)
	}
	for child := range n.ChildNodes() {
		p.read(child)
	}
}

func (p *page) addText(texts []string, n *html.Node) []string {
	const most = 50
	if len(texts) >= most {
		return texts
	}
	if text := strings.Join(strings.Fields(p.text(n)), " "); text != "" && !slices.Contains(texts, text) {
		return append(texts, text)
	}
	return texts
}

func (p *page) text(n *html.Node) string {
	if n.Type == html.TextNode {
		return strings.TrimSpace(n.Data)
	}
	var parts []string
	for child := range n.ChildNodes() {
		if !p.hides(child) {
			parts = append(parts, p.text(child))
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func isValidation(text string) bool {
	return validationWords.MatchString(text) && !notesAndSuccesses.MatchString(text)
}

func setsDisplay(n *html.Node) bool { return strings.Contains(attribute(n, "style"), "display") }

// isInRecord reports whether a node is in a table, an article or a list, other than a list in a form.
func isInRecord(n *html.Node) bool {
	inList := false
	for ; n != nil; n = n.Parent {
		switch n.DataAtom {
		case atom.Tr, atom.Article:
			return true
		case atom.Li:
			inList = true
		case atom.Form:
			return false
		}
	}
	return inList
}

// isByForm reports whether an element is in a form or next to one, and is no row of a table or a list.
func isByForm(n *html.Node) bool {
	if n.DataAtom == atom.Tr || n.DataAtom == atom.Td || n.DataAtom == atom.Li {
		return false
	}
	isForm := func(other *html.Node) bool { return other.DataAtom == atom.Form }
	return slices.ContainsFunc(slices.Collect(n.Ancestors()), isForm) ||
		slices.ContainsFunc(slices.Collect(n.Parent.ChildNodes()), isForm)
}

func isField(n *html.Node) bool {
	return n.DataAtom == atom.Input && attribute(n, "type") != "hidden" ||
		n.DataAtom == atom.Select || n.DataAtom == atom.Textarea
}

func firstField(n *html.Node) *html.Node {
	if isField(n) {
		return n
	}
	for inner := range n.Descendants() {
		if isField(inner) {
			return inner
		}
	}
	return nil
}

func (p *page) hides(n *html.Node) bool {
	if n.Type != html.ElementNode {
		return false
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Pre, atom.Code:
		return true
	case atom.Template:
		return n.Parent.Data != "turbo-stream" // Turbo puts that one in the page
	case atom.Dialog:
		return !hasAttribute(n, "open")
	}
	if hasAttribute(n, "hidden") || attribute(n, "aria-hidden") == "true" ||
		slices.ContainsFunc(scriptedAttributes, func(name string) bool { return hasAttribute(n, name) }) {
		return true
	}
	if style := attribute(n, "style"); strings.Contains(style, "display") || strings.Contains(style, "visibility") {
		return hidingStyle.MatchString(style)
	}
	return p.hiddenBy["#"+attribute(n, "id")] ||
		slices.ContainsFunc(strings.Fields(attribute(n, "class")), func(class string) bool {
			return slices.Contains(hidingMarks, class) || p.hiddenBy["."+class] || p.hiddenBy[n.Data+"."+class]
		})
}

// hidingSelectors lists what the page's style elements hide.
func hidingSelectors(root *html.Node) map[string]bool {
	selectors := map[string]bool{}
	for n := range root.Descendants() {
		if n.DataAtom != atom.Style || n.FirstChild == nil {
			continue
		}
		for _, rule := range styleRule.FindAllStringSubmatch(n.FirstChild.Data, -1) {
			if hidingStyle.MatchString(rule[2]) {
				for selector := range strings.SplitSeq(rule[1], ",") {
					selectors[strings.TrimSpace(selector)] = true
				}
			}
		}
	}
	return selectors
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
