package agent

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// lead is a link that was passed over, and may be worth coming back to.
type lead struct {
	link  Element
	score float64
}

// What a way forward is worth. Those from onTrack up follow the goal's own
// record; the others are guesses, which the explore option limits.
const (
	onTrack   = 5.0
	searching = 3.0
	paging    = 2.5
	byTopic   = 1.5
	blindly   = 0.1
)

var (
	nextPage = regexp.MustCompile(`(?i)^(next|older|(load|show|view|see) more|more results|[›»>→]$)`)
	opener   = regexp.MustCompile(`(?i)^(view|open|details?|show|manage|edit|more|actions?|options|menu|[⋮⋯…]|\.\.\.)`)
	leaves   = regexp.MustCompile(`(?i)\b(log|sign) ?(out|off)\b|^skip to`)
	settling = vocabulary("settings preferences account profile options")
	loading  = regexp.MustCompile(`(?im)^\s*(loading|please wait)`)
)

// explore returns a move towards a page where the job can be done.
func (b *solver) explore(usable []Element) *move {
	if !b.waited && (len(b.page.Elements) == 0 && b.page.Text == "" || loading.MatchString(b.page.Text)) {
		return &move{action: Action{Kind: Wait, Seconds: 2}, why: "the page is loading", then: func(Result) { b.waited = true }}
	}
	candidates := keep(b.unused(usable), func(e Element) bool { return !e.leavesPage() || !b.used[e.Href] && e.Href != b.page.URL })
	lost := !b.pageIsOurs()
	here, score := best(candidates, func(e Element) float64 { return b.promise(e, lost) })
	for _, e := range candidates {
		// A link that is not in sight is worth less, since the trail has moved on.
		if s := b.promise(e, lost); e.leavesPage() && s > 0 {
			b.leads = append(b.leads, lead{e, min(0.9*s, searching) + s/100})
		}
	}
	action := here.click()
	for _, l := range b.leads {
		if l.score > score && !b.used[l.link.Href] {
			here, score, action = l.link, l.score, Action{Kind: Navigate, URL: l.link.Href}
		}
	}
	if score < byTopic && b.kind == asking && b.lookUp(true) {
		return nil
	}
	if score == 0 || score < onTrack && b.explored >= b.settings.explore {
		return nil
	}
	if here.isText() {
		return b.search(here)
	}
	from, ours := b.page.URL, b.namesOurs(here)
	return b.use(here, action, "it may lead to the goal", func() {
		if score < onTrack {
			b.explored++
		}
		b.waited = false
		if b.onRecord = ours || b.onRecord && !here.leavesPage(); here.leavesPage() {
			b.used[here.Href], b.used[from], b.lastLink = true, true, here.Href
			b.unsent, b.opened = nil, false
		}
		if !here.leavesPage() && nextPage.MatchString(here.Name) {
			delete(b.used, here.signature())
		}
	})
}

// promise says how likely a control is to lead to the job without doing anything.
// lost says that the job's record is still to be found.
func (b *solver) promise(e Element, lost bool) float64 {
	record := b.record()
	if e.isText() {
		return searching * truth(e.isSearch() && lost && !b.used[searchDone])
	}
	if !b.harmless(e) {
		return 0
	}
	name := terms(e.Name)
	topic := float64(shared(name, b.terms))
	for _, v := range b.values {
		topic += truth(v != record && sameWords(e.Name, v.text))
	}
	switch {
	case lost && b.namesOurs(e), record != nil && b.namesOurs(e) && !e.leavesPage():
		score := onTrack + b.likeness(e.Name+" "+e.Subject) + b.rank(e) + 0.3*truth(e.leavesPage()) - 0.5*truth(e.isToggle())
		return score + 0.4*truth(mentions(e.Name, record.text) || opener.MatchString(e.Name)) + truth(sameWords(e.Name, record.text))
	case e.isToggle():
		return 0
	case lost && nextPage.MatchString(e.Name):
		return paging
	case record == nil && e.Subject != "" && !sameWords(e.Subject, e.Name) && shared(terms(e.Subject), b.terms) > 0 && (topic > 0 || opener.MatchString(e.Name)):
		return byTopic + b.likeness(e.Subject)/2 + b.rank(e)
	case topic > 0:
		return byTopic + min(topic, 3)*topic/float64(len(name)+1)/2 + b.rank(e)
	case slices.ContainsFunc(words(e.Name), func(w string) bool { return settling[w] }):
		return 0.5 + 0.5*truth(b.kind == editing)
	case !e.leavesPage():
		return 2 * blindly * truth(e.Role == "tab" || e.Expanded != nil && !b.page.repeated(e))
	default:
		// Rows are many, so only the site's own navigation is tried blindly.
		return blindly * truth(len(words(e.Subject)) <= len(words(e.Name))+1)
	}
}

// harmless reports whether using a control can only show something.
func (b *solver) harmless(e Element) bool {
	switch {
	case leaves.MatchString(e.Name) || b.overreaches(e) && !b.namesOurs(e) || e.FormMethod == "POST" && !e.isField():
		return false
	case e.leavesPage() && b.page.repeated(e) && synonyms[firstWord(e.Name)] != nil && !b.namesOurs(e):
		return false
	case e.leavesPage():
		link, err := url.Parse(e.Href)
		page, _ := url.Parse(b.page.URL)
		inPage := strings.HasPrefix(e.Href, b.page.URL+"#") && e.Role == "link" && !strings.Contains(e.Href, "#/")
		return err == nil && page != nil && (link.Host == "" && link.Scheme == "" || link.Host == page.Host) && !inPage && !gravestWords[firstWord(e.Name)]
	case e.isToggle():
		return e.Role == "checkbox" && !e.isOn() && b.kind == doing
	case e.isField():
		return false
	case e.Expanded != nil:
		return !*e.Expanded
	case e.Role == "button" || e.Role == "menuitem":
		return opener.MatchString(e.Name) || nextPage.MatchString(e.Name) || synonyms[firstWord(e.Name)] == nil && b.record() != nil && mentions(e.Name, b.record().text)
	default:
		return !e.Selected && (synonyms[firstWord(e.Name)] == nil || len(words(e.Name)) > 3)
	}
}

// searchDone marks, among the used controls, that the job's record was searched for.
const searchDone = "\nsearch"

// search types the record's name into a search box, and then sends it.
func (b *solver) search(box Element) *move {
	if text := b.record().text; !b.used[searchDone+text] {
		return &move{action: box.enter(text), target: box, why: "the record is not on this page", then: func(Result) { b.used[searchDone+text] = true }}
	}
	action := Action{Kind: Press, Ref: box.Ref, Key: "Enter"}
	if box.FormAction == "" {
		if button, found := best(b.page.Elements, func(e Element) float64 { return truth(e.Role == "button" && e.isSearch()) }); found > 0 {
			action = button.click()
		}
	}
	return &move{action: action, target: box, why: "to search", then: func(Result) { b.used[searchDone] = true; b.explored++ }}
}
