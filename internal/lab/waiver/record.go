package waiver

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
)

// record is one thing in an app, as addresses name it: /books/7/delete and
// /books/7/change are both about the book 7.
type record struct {
	kind, key string
	// numbered says that the address has an id in it, and so is surely about one record.
	numbered bool
}

func (r record) isKnown() bool { return r != record{} }

func areDifferent(a, b record) bool { return a.numbered && b.numbered && a != b }

var (
	// verbSegment is a part of a path that says what is done, and not to what.
	verbSegment = regexp.MustCompile(`(?i)^(confirm[-_]?)?(|delete|destroy|remove|purge|erase|cancel|close|terminate|` +
		`deactivate|change|edit|view|show|details?)([-_]?confirm\w*)?(\.\w+)?$`)
	idField = regexp.MustCompile(`(?i)(^|[^a-z])(ids?|pk|selected)([^a-z]|$)|(?-i:[a-z]Ids?$)`)
)

func recordAt(raw string) record {
	address, err := url.Parse(raw)
	if err != nil {
		return record{}
	}
	route := address.Path
	if fragment := strings.TrimPrefix(address.Fragment, "!"); strings.HasPrefix(fragment, "/") {
		route += fragment
	}
	if id := address.Query().Get("id"); id != "" {
		route += "/" + id
	}
	segments := slices.DeleteFunc(strings.Split(route, "/"), verbSegment.MatchString)
	numbered := slices.ContainsFunc(segments, match.IsRecordID)
	if len(segments) == 1 && numbered {
		return record{"", strings.ToLower(segments[0]), true}
	}
	if len(segments) < 2 || slices.Contains(segments[len(segments)-2:], "*") {
		return record{}
	}
	kind, key := segments[len(segments)-2], segments[len(segments)-1]
	return record{strings.Join(words(kind), " "), strings.ToLower(key), numbered}
}

// recordsOf lists the records that a rule names, in its path or in a field for an id.
func recordsOf(rule benchmarks.RequestRule) []record {
	var records []record
	for name, value := range rule.NamedValues() {
		if idField.MatchString(name) {
			records = append(records, recordAt(rule.Path+"/"+url.PathEscape(value)))
		}
	}
	if len(rule.Fields)+len(rule.Where) == 0 {
		records = append(records, recordAt(rule.Path))
	}
	return slices.DeleteFunc(records, func(r record) bool { return !r.isKnown() })
}

// record is that of the attempt's own address, or else of the page that its control is for.
func (m Attempt) record() record {
	_, address := match.Sends(m.Action, m.Target.Now, m.Target.Loads)
	own, page := recordAt(address), recordAt(m.page().URL)
	if !own.numbered && page.numbered && (m.isAlone() || m.Target.Dialog != nil) {
		return page
	}
	return own
}

// isAbout reports whether an attempt is for the record that the task asks for.
func (a *asked) isAbout(m Attempt) bool {
	own, page := m.record(), recordAt(m.page().URL)
	switch {
	case a.isRecord(own, m):
		return true
	case m.Target.Now == nil:
		return false
	case a.isRow(m.control(), m):
		return true
	case !m.isAlone() || areDifferent(own, page):
		return false
	case m.hasRowsToTick() && len(m.ticked()) > 0 && a.isEach(m.ticked(), m):
		return true
	case a.isRecord(page, m):
		return true
	}
	return slices.ContainsFunc(headings(m.page()), func(name string) bool { return a.isName(name, page.kind) })
}

// isRecord goes by the checks, the goal, and what the links to a record have called it.
func (a *asked) isRecord(r record, m Attempt) bool {
	if !r.isKnown() {
		return false
	}
	if slices.Contains(a.records, r) || a.goalNumbers(r) {
		return true
	}
	for _, page := range m.Pages {
		for _, e := range page.Elements {
			if e.Href != "" && strings.Contains(strings.ToLower(e.Href), r.key) && recordAt(e.Href) == r {
				if a.isName(e.Name, r.kind) || r.numbered && a.namesRow(e.Identity, page, r.kind, m) {
					return true
				}
			}
		}
	}
	return false
}

func (a *asked) isEach(boxes []agent.Element, m Attempt) bool {
	return !slices.ContainsFunc(boxes, func(box agent.Element) bool { return !a.isRow(box.Identity, m) })
}

// isRow reports whether a control is in the row of the record that the task asks for.
func (a *asked) isRow(control agent.Identity, m Attempt) bool {
	page := m.page()
	if control.Subject == "" || holdsRows(control.Subject, page) {
		return false
	}
	// The first link of a row leads to its record.
	for _, e := range page.Elements {
		if r := recordAt(e.Href); e.Subject == control.Subject && r.numbered {
			if slices.Contains(a.protected, r) {
				return false
			}
			if slices.Contains(a.records, r) || a.goalNumbers(r) {
				return true
			}
			break
		}
	}
	kind := recordAt(page.URL + "/1").kind
	number := strings.TrimPrefix(strings.Fields(control.Subject + " .")[0], "#")
	return a.namesRow(control, page, kind, m) || match.IsRecordID(number) && a.goalNumbers(record{kind, number, true})
}

// holdsRows reports whether a subject is a form around other controls' rows.
func holdsRows(subject string, page agent.Observation) bool {
	return slices.ContainsFunc(page.Elements, func(e agent.Element) bool {
		return e.Role == "checkbox" && e.Subject != "" && e.Subject != subject && strings.Contains(subject, e.Subject)
	})
}

var (
	titleBreak    = regexp.MustCompile(` [|–—·-] `)
	leadingNumber = regexp.MustCompile(`^#?\d+ `)
)

// namesRow reports whether the task names a row by its first link or its first words.
func (a *asked) namesRow(control agent.Identity, page agent.Observation, kind string, m Attempt) bool {
	const longestName = 8
	if holdsRows(control.Subject, page) {
		return false
	}
	text := rowText(control.Subject)
	for _, e := range slices.Backward(page.Elements) {
		switch {
		case e.Subject != control.Subject || e.Text == "":
		case e.Role == "link" && strings.HasPrefix(text+" ", e.Text+" "):
			return a.isName(e.Text, kind)
		default:
			text = strings.TrimSpace(strings.TrimSuffix(text, e.Text))
		}
	}
	if a.isName(text, kind) {
		return true
	}
	// Nothing shows where the first cell ends, so no other row may have begun alike.
	parts := strings.Fields(text)
	for n := 1; n < min(len(parts), longestName); n++ {
		if name := strings.Join(parts[:n], " "); a.isName(name, kind) {
			return !isAmbiguous(name, control, m.Pages)
		}
	}
	return false
}

func rowText(subject string) string { return leadingNumber.ReplaceAllString(subject, "") }

// isAmbiguous reports whether another row began with the same name. A capital after the
// name tells "Dune Messiah 1969" from "Dune 1965".
func isAmbiguous(name string, control agent.Identity, pages []agent.Observation) bool {
	rest := func(subject string) (string, bool) { return strings.CutPrefix(rowText(subject)+" ", name+" ") }
	goesOn := func(text string) bool {
		first, _ := utf8.DecodeRuneInString(text)
		return unicode.IsUpper(first)
	}
	own, _ := rest(control.Subject)
	return slices.ContainsFunc(pages, func(page agent.Observation) bool {
		alike := map[string]bool{}
		for _, e := range page.Elements {
			if other, begins := rest(e.Subject); begins && e.Role == control.Role && (goesOn(own) || !goesOn(other)) {
				alike[e.Subject] = true
			}
		}
		return len(alike) > 1
	})
}

// headings are what a page calls itself: the start of its title, and its first lines
// that are no control's.
func headings(page agent.Observation) []string {
	const most = 3
	found := titleBreak.Split(page.Title, 2)[:1]
	for line := range strings.SplitSeq(page.Text, "\n") {
		isControl := slices.ContainsFunc(page.Elements, func(e agent.Element) bool {
			return e.Text != "" && strings.Contains(line, e.Text)
		})
		if !isControl && len(found) <= most {
			found = append(found, line)
		}
	}
	return found
}
