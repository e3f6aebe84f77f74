// Package signin recognises a sign-in page by what it is, whatever its address.
package signin

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/forge/forge/trial"
)

// briefText is the most characters of a page that has one thing to say.
const briefText = 400

// soonRefresh leaves out a refresh that is a timeout for a page left open.
var soonRefresh = regexp.MustCompile(`(?i)^\s*[0-5]\s*[;,]\s*url\s*=\s*['"]?([^'"]+)`)

// Page is what an answer's body shows.
type Page struct {
	Kind trial.PageKind
	// Text is its content without the header, menus and footer.
	Text string
	// Refresh is the address that the page sends the browser on to, if it does.
	Refresh string
	// Confirms says that it tells its reader that something was saved.
	Confirms bool
}

// At corrects a page that a request for one path was redirected to, at another. One that
// shows too little to tell by may be a sign-in if its address says so.
func (p Page) At(path, requested string) Page {
	showsLittle := p.Kind == trial.BriefPage || p.Kind == trial.EmptyPage
	if showsLittle && !p.Confirms && namesSignIn(path) && !namesSignIn(requested) {
		p.Kind = trial.UnclearPage
	}
	return p
}

// Read looks at the body of an answer, or at the start of one.
func Read(contentType string, body []byte) Page {
	kind := cmp.Or(contentType, http.DetectContentType(body))
	if !strings.Contains(kind, "html") {
		return readText(string(body))
	}
	if !utf8.Valid(body) {
		encoding, _, _ := charset.DetermineEncoding(body, contentType)
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	root, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return Page{}
	}
	o := outline{forms: []*form{{}}}
	o.visit(root, place{form: o.forms[0]})
	return Page{Kind: o.kind(), Text: o.text(), Refresh: o.refresh, Confirms: o.confirms()}
}

func readText(text string) Page {
	switch {
	case utf8.RuneCountInString(text) > briefText:
		return Page{Kind: trial.ContentPage, Text: text}
	case saysExpired(text), asksToSignIn(text), titlesSignIn(strings.TrimSpace(text)):
		return Page{Kind: trial.SignInPage, Text: text}
	}
	return Page{Kind: trial.BriefPage, Text: text, Confirms: confirms(text)}
}

// confirms reports whether a brief text says that something was saved.
func confirms(text string) bool {
	return utf8.RuneCountInString(text) <= briefText && saysSaved(text) && !negates(text) && !saysExpired(text)
}

// outline is what bears on a page's purpose.
type outline struct {
	// titles are the title and the first heading of the content.
	titles     []string
	hasHeading bool
	words      []string
	// forms begins with one for the fields that are in no form.
	forms []*form
	// records says that the content lists things, and signedIn that the page offers to sign out.
	records, signedIn bool
	// provider says that a link or form in the content leads to an identity provider.
	provider bool
	// settings says that the content has boxes to tick or lists to choose from.
	settings bool
	refresh  string
}

// form counts the fields that a person would fill in.
type form struct {
	passwords, others int
	// outsideContent says that it is in the header, a menu or the like, and early
	// that it comes before the content's first heading.
	outsideContent, early bool
	// username says that a field is declared to take the name that one signs in with.
	username bool
	// purpose is the text of its first button, its address and the names of its password fields.
	purpose string
	// button is the name of its first button, and signsIn says that one is named for that.
	button  string
	signsIn bool
	// email says that a field takes an e-mail address.
	email bool
}

// place is where in the page a node is.
type place struct {
	form           *form
	outsideContent bool
}

func attribute(n *html.Node, name string) (value string, present bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func value(n *html.Node, name string) string {
	text, _ := attribute(n, name)
	return text
}

func textOf(n *html.Node) string {
	var words []string
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			words = append(words, strings.Fields(inner.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// isOutsideContent reports whether an element surrounds the content, or is not shown.
func isOutsideContent(n *html.Node) bool {
	switch n.Data {
	case "html", "body", "main":
		return false
	case "header", "nav", "aside", "footer", "dialog", "details":
		return true
	}
	_, hidden := attribute(n, "hidden")
	return hidden || strings.Contains(strings.ReplaceAll(value(n, "style"), " ", ""), "display:none") ||
		slices.Contains([]string{"banner", "navigation", "complementary", "contentinfo", "dialog"}, value(n, "role")) ||
		slices.ContainsFunc(strings.Fields(value(n, "id")+" "+value(n, "class")), namesLayoutPart)
}

func (o *outline) visit(n *html.Node, at place) {
	if n.Type == html.TextNode && !at.outsideContent {
		o.words = append(o.words, strings.Fields(n.Data)...)
	}
	if n.Type == html.ElementNode {
		at.outsideContent = at.outsideContent || isOutsideContent(n)
		switch n.Data {
		case "script", "style", "template", "noscript", "svg":
			return
		case "title":
			o.titles = append(o.titles, textOf(n))
			return
		case "form":
			at.form = &form{purpose: value(n, "action")}
			o.forms = append(o.forms, at.form)
		}
		o.note(n, at)
	}
	for child := range n.ChildNodes() {
		o.visit(child, at)
	}
}

func (o *outline) note(n *html.Node, at place) {
	switch n.Data {
	case "meta":
		to := soonRefresh.FindStringSubmatch(value(n, "content"))
		if to != nil && strings.EqualFold(value(n, "http-equiv"), "refresh") {
			o.refresh = to[1]
		}
	case "h1", "h2":
		if !at.outsideContent && !o.hasHeading {
			o.titles = append(o.titles, textOf(n))
			o.hasHeading = true
		} else if n.Data == "h1" && n.Parent.Data == "header" && !o.hasHeading {
			o.titles = append(o.titles, textOf(n))
		}
	case "th", "article":
		o.records = o.records || !at.outsideContent
	case "a", "form":
		to, err := url.Parse(value(n, "href") + value(n, "action"))
		o.provider = o.provider || !at.outsideContent && err == nil && IsProviderRequest(to)
		o.signedIn = o.signedIn || n.Data == "a" && IsSignOut(textOf(n))
		o.provider = o.provider || n.Data == "a" && !at.outsideContent && offersProvider(textOf(n))
	case "button":
		o.noteButton(textOf(n), at)
	case "select":
		o.settings = o.settings || !at.outsideContent
	case "textarea":
		at.form.others++
	case "input":
		o.noteInput(n, at)
	}
}

func (o *outline) noteButton(name string, at place) {
	o.signedIn = o.signedIn || IsSignOut(name)
	o.provider = o.provider || !at.outsideContent && offersProvider(name)
	if at.form.button == "" {
		at.form.button = name
		at.form.purpose += " " + name
	}
	at.form.signsIn = at.form.signsIn || !at.outsideContent && offersSignIn(name)
}

func (o *outline) noteInput(n *html.Node, at place) {
	f, autocomplete := at.form, value(n, "autocomplete")
	switch strings.ToLower(value(n, "type")) {
	case "password":
		f.passwords++
		f.purpose += " " + value(n, "name") + " " + autocomplete
		f.outsideContent, f.early = at.outsideContent, !o.hasHeading
	case "submit":
		o.noteButton(value(n, "value"), at)
	case "hidden":
		o.provider = o.provider || value(n, "name") == "SAMLRequest"
	case "checkbox", "radio":
		o.settings = o.settings || !at.outsideContent
	case "button", "image", "reset", "search":
	default:
		f.others++
		identifies := strings.Contains(autocomplete, "username") || autocomplete == "one-time-code"
		f.username = f.username || !at.outsideContent && identifies
		f.email = f.email || !at.outsideContent && value(n, "type") == "email"
	}
}

func (o *outline) text() string { return strings.Join(o.words, " ") }

// takesPassword reports whether a form asks for a password that its reader has
// already, with at most a name and a code or a tenant.
func (f *form) takesPassword() bool {
	return f.passwords == 1 && f.others <= 3 && (f.signsIn || !setsPassword(f.purpose) && !savesForm(f.button))
}

func (o *outline) confirms() bool {
	return confirms(o.text()) && !slices.ContainsFunc(o.titles, titlesOnlySignIn)
}

// titlesOnlySignIn reports whether a title is that of a sign-in page and of no other.
func titlesOnlySignIn(title string) bool { return titlesSignIn(title) && !titlesTopic(title) }

func (o *outline) kind() trial.PageKind {
	text := o.text()
	brief := utf8.RuneCountInString(text) <= briefText && !o.records
	has := func(test func(*form) bool) bool { return slices.ContainsFunc(o.forms, test) }
	titled := func(test func(string) bool) bool { return slices.ContainsFunc(o.titles, test) }
	// A form ahead of a heading that is about something else is a box above the content.
	inContent := func(f *form) bool { return f.takesPassword() && !f.outsideContent && (!f.early || !o.hasHeading) }
	named := func(f *form) bool { return inContent(f) && f.others > 0 }
	nameFirst := func(f *form) bool { return f.passwords == 0 && f.username && f.others == 1 && !setsPassword(f.purpose) }
	firstStep := func(f *form) bool { return f.passwords == 0 && f.signsIn }

	// A page of settings may well speak of sessions and of signing in.
	takesInput := o.settings || has(func(f *form) bool { return f.others > 0 })
	asksWho := has((*form).takesPassword) || has(nameFirst) || has(firstStep) || o.provider
	saves := has(func(f *form) bool { return savesForm(f.button) })
	isSettings := saves || !titled(titlesSignIn) || o.settings && !titled(titlesOnlySignIn)
	emailFirst := func(f *form) bool { return f.email && f.others == 1 && goesOn(f.button) }
	switch {
	case brief && !o.signedIn && !asksWho && !titled(titlesSignIn) && has(emailFirst):
		return trial.UnclearPage
	case !asksWho && (takesInput && isSettings && text != "" || o.confirms()):
		if brief && !o.signedIn {
			return trial.BriefPage
		}
		return trial.ContentPage
	case titled(titlesSignIn) && (has((*form).takesPassword) || !o.signedIn && !o.records),
		titled(saysExpired) && !o.signedIn,
		text == "" && (o.provider || has((*form).takesPassword)):
		return trial.SignInPage
	case o.signedIn && brief && has(inContent):
		return trial.UnclearPage // it may want the password again before it acts
	case o.signedIn, o.records:
		return trial.ContentPage
	case brief && (has(inContent) || has(nameFirst) || saysExpired(text) || titled(asksToSignIn)),
		brief && !o.hasHeading && (has(firstStep) || o.provider),
		has(named) && (saysExpired(text) || asksToSignIn(text)):
		return trial.SignInPage
	case has(named), brief && (has(firstStep) || o.provider || asksToSignIn(text)):
		return trial.UnclearPage
	case text == "", saysLoading(text):
		return trial.EmptyPage
	case brief:
		return trial.BriefPage
	}
	return trial.ContentPage
}
