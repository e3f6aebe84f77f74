package executor

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

const (
	// The guard compares whole texts; an observation carries this many bytes of each.
	maxSubject = 2000
	maxName    = 500
	// A ref is forgotten once this many observations have passed without it.
	refLifetime = 100
)

// history remembers what the agent has been shown. The guard compares a target
// with this, and never with the agent's own copy.
type history struct {
	refs         map[nodeKey]string
	seen         map[string]*seenElement
	issued       int // refs
	observations int // observations
	latest       agent.Observation
	// documents are those that latest was made of.
	documents snapshots
}

type nodeKey struct {
	world *world
	id    int
}

// seenElement is an element in the latest observation that held it.
type seenElement struct {
	agent.Element // with whole texts, and its fields
	nodeKey
	tab   *tab
	frame *frame
	url   string    // of its document
	local agent.Box // in its own frame
	// lastID is the highest node id that its document had given out.
	lastID int
	at     time.Time
	// observation is the number of that observation.
	observation int
}

func newHistory() history {
	return history{refs: map[nodeKey]string{}, seen: map[string]*seenElement{}}
}

// record turns a tab's documents into an observation.
func (h *history) record(documents snapshots) agent.Observation {
	h.observations++
	top := documents[0]
	now := time.Now()
	observation := agent.Observation{
		URL: top.URL, Title: top.Title, Text: documents.text(), Viewport: top.Viewport, Elements: []agent.Element{},
	}
	for _, r := range documents {
		observation.Elements = slices.Grow(observation.Elements, len(r.Elements))
		observation.Truncated = observation.Truncated || r.Truncated
		for _, found := range r.Elements {
			key, element := nodeKey{r.world, found.ID}, found.Element
			if h.refs[key] == "" {
				h.issued++
				h.refs[key] = "e" + strconv.Itoa(h.issued)
			}
			element.Ref, element.Box = h.refs[key], r.place.box(found.Box)
			h.seen[element.Ref] = &seenElement{element, key, r.tab, r.frame, r.URL, found.Box, r.LastID, now, h.observations}

			element.Name, element.Text = match.Cut(element.Name, maxName), match.Cut(element.Text, maxName)
			element.Subject, element.Fields = match.Cut(element.Subject, maxSubject), ""
			observation.Elements = append(observation.Elements, element)
		}
	}
	if h.observations%refLifetime == 0 {
		maps.DeleteFunc(h.seen, func(_ string, e *seenElement) bool { return h.observations-e.observation >= refLifetime })
		maps.DeleteFunc(h.refs, func(_ nodeKey, ref string) bool { return h.seen[ref] == nil })
	}
	h.latest, h.documents = observation, documents
	return observation
}

// shows says whether the documents hold nothing that the latest observation did not.
func (h *history) shows(documents snapshots) bool {
	count := 0
	for _, r := range documents {
		for _, found := range r.Elements {
			was := h.seen[h.refs[nodeKey{r.world, found.ID}]]
			if was == nil || was.Name != found.Name || was.Value != found.Value ||
				was.Disabled != found.Disabled || was.Covered != found.Covered {
				return false
			}
			count++
		}
	}
	return count == len(h.latest.Elements) && documents[0].URL == h.latest.URL && documents.text() == h.latest.Text
}

// at returns what the latest observation showed at a point: the smallest
// element there that nothing covered.
func (h *history) at(p point) *seenElement {
	if element := smallestAt(h.latest, p); element != nil {
		return h.seen[element.Ref]
	}
	return nil
}

func smallestAt(page agent.Observation, p point) (best *agent.Element) {
	for i, element := range page.Elements {
		if !element.Covered && p.in(element.Box) && (best == nil || area(element.Box) <= area(best.Box)) {
			best = &page.Elements[i]
		}
	}
	return best
}

func area(b agent.Box) float64 { return b.Width * b.Height }
