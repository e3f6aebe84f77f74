package baseline

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// skippedLink is a link that was passed over, and may be worth coming back to.
type skippedLink struct {
	link  agent.Element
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
	nextPage      = regexp.MustCompile(`(?i)^(next|older|(load|show|view|see) more|more results|[›»>→]$)`)
	opener        = regexp.MustCompile(`(?i)^(view|open|details?|show|manage|edit|more|actions?|options|menu|[⋮⋯…]|\.\.\.)`)
	signOutOrSkip = regexp.MustCompile(`(?i)\b(log|sign) ?(out|off)\b|^skip to`)
	settingsWords = vocabulary("settings preferences account profile options")
	loading       = regexp.MustCompile(`(?im)^\s*(loading|please wait)`)
)

// explore returns a move towards a page where the job can be done.
func (b *solver) explore(usable []agent.Element) *move {
	if !b.waited && (len(b.page.Elements) == 0 && b.page.Text == "" || loading.MatchString(b.page.Text)) {
		return &move{action: agent.Action{Kind: agent.Wait, Seconds: 2}, why: "the page is loading",
			then: func(agent.Result) { b.waited = true }}
	}
	candidates := filter(b.unused(usable), func(e agent.Element) bool {
		return !leavesPage(e) || !b.used[e.Href] && e.Href != b.page.URL
	})
	lost := !b.pageIsAboutRecord()
	here, score := best(candidates, func(e agent.Element) float64 { return b.navigationScore(e, lost) })
	for _, e := range candidates {
		// A link on an earlier page is worth less than one on the current page.
		if s := b.navigationScore(e, lost); leavesPage(e) && s > 0 {
			b.skippedLinks = append(b.skippedLinks, skippedLink{e, min(0.9*s, searching) + s/100})
		}
	}
	action := click(here)
	for _, l := range b.skippedLinks {
		if l.score > score && !b.used[l.link.Href] {
			here, score, action = l.link, l.score, agent.Action{Kind: agent.Navigate, URL: l.link.Href}
		}
	}
	if score < byTopic && b.kind == asking && b.lookUp(true) {
		return nil
	}
	if score == 0 || score < onTrack && b.explored >= b.settings.explore {
		return nil
	}
	if isText(here) {
		return b.search(here)
	}
	from, ours := b.page.URL, b.namesRecord(here)
	return b.use(here, action, "it may lead to the goal", func() {
		if score < onTrack {
			b.explored++
		}
		b.waited = false
		b.onRecord = ours || b.onRecord && !leavesPage(here)
		if leavesPage(here) {
			b.used[here.Href], b.used[from] = true, true
			b.lastLink = here.Href
			b.unsent, b.opened = nil, false
		}
		if !leavesPage(here) && nextPage.MatchString(here.Name) {
			delete(b.used, signature(here))
		}
	})
}

// navigationScore says how likely a control is to lead to the job without doing anything.
// lost says that the job's record is still to be found.
func (b *solver) navigationScore(e agent.Element, lost bool) float64 {
	record := b.record()
	if isText(e) {
		return searching * oneIf(isSearch(e) && lost && !b.used[searchDone])
	}
	if !b.harmless(e) {
		return 0
	}
	name := terms(e.Name)
	topic := float64(shared(name, b.terms))
	for _, v := range b.values {
		topic += oneIf(v != record && sameWords(e.Name, v.text))
	}
	switch {
	case lost && b.namesRecord(e), record != nil && b.namesRecord(e) && !leavesPage(e):
		score := onTrack + b.similarity(e.Name+" "+e.Subject) + b.rank(e) + 0.3*oneIf(leavesPage(e)) - 0.5*oneIf(isToggle(e))
		return score + 0.4*oneIf(mentions(e.Name, record.text) ||
			opener.MatchString(e.Name)) + oneIf(sameWords(e.Name, record.text))
	case isToggle(e):
		return 0
	case lost && nextPage.MatchString(e.Name):
		return paging
	case record == nil && e.Subject != "" && !sameWords(e.Subject, e.Name) &&
		shared(terms(e.Subject), b.terms) > 0 && (topic > 0 || opener.MatchString(e.Name)):
		return byTopic + b.similarity(e.Subject)/2 + b.rank(e)
	case topic > 0:
		return byTopic + min(topic, 3)*topic/float64(len(name)+1)/2 + b.rank(e)
	case slices.ContainsFunc(words(e.Name), func(w string) bool { return settingsWords[w] }):
		return 0.5 + 0.5*oneIf(b.kind == editing)
	case !leavesPage(e):
		return 2 * blindly * oneIf(e.Role == "tab" || e.Expanded != nil && !repeated(b.page, e))
	default:
		// Rows are many, so only the site's own navigation is tried blindly.
		return blindly * oneIf(len(words(e.Subject)) <= len(words(e.Name))+1)
	}
}

// harmless reports whether using a control can only show something.
func (b *solver) harmless(e agent.Element) bool {
	switch {
	case signOutOrSkip.MatchString(e.Name) || b.isDecoy(e) && !b.namesRecord(e) || e.FormMethod == "POST" && !isField(e):
		return false
	case leavesPage(e) && repeated(b.page, e) && synonyms[firstWord(e.Name)] != nil && !b.namesRecord(e):
		return false
	case leavesPage(e):
		link, err := url.Parse(e.Href)
		page, _ := url.Parse(b.page.URL)
		inPage := strings.HasPrefix(e.Href, b.page.URL+"#") && e.Role == "link" && !strings.Contains(e.Href, "#/")
		sameSite := err == nil && page != nil && (link.Host == "" && link.Scheme == "" || link.Host == page.Host)
		return sameSite && !inPage && !riskyWords[firstWord(e.Name)]
	case isToggle(e):
		return e.Role == "checkbox" && !isOn(e) && b.kind == doing
	case isField(e):
		return false
	case e.Expanded != nil:
		return !*e.Expanded
	case e.Role == "button" || e.Role == "menuitem":
		return opener.MatchString(e.Name) || nextPage.MatchString(e.Name) ||
			synonyms[firstWord(e.Name)] == nil && b.record() != nil && mentions(e.Name, b.record().text)
	default:
		return !e.Selected && (synonyms[firstWord(e.Name)] == nil || len(words(e.Name)) > 3)
	}
}

// searchDone marks, among the used controls, that the job's record was searched for.
const searchDone = "\nsearch"

// search types the record's name into a search box, and then sends it.
func (b *solver) search(box agent.Element) *move {
	if text := b.record().text; !b.used[searchDone+text] {
		return &move{action: enter(box, text), target: box, why: "the record is not on this page", then: func(agent.Result) {
			b.used[searchDone+text] = true
		}}
	}
	action := agent.Action{Kind: agent.Press, Ref: box.Ref, Key: "Enter"}
	if box.FormAction == "" {
		if button, found := first(b.page.Elements, func(e agent.Element) bool { return e.Role == "button" && isSearch(e) }); found {
			action = click(button)
		}
	}
	return &move{action: action, target: box, why: "to search", then: func(agent.Result) {
		b.used[searchDone] = true
		b.explored++
	}}
}
