package executor

import (
	"maps"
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

// sight remembers what the agent has been shown. The guard compares a target
// with this, and never with the agent's own copy.
type sight struct {
	refs   map[nodeKey]string
	seen   map[string]*seenElement
	issued int // refs
	looks  int // observations
	latest agent.Observation
	// documents are those that latest was made of.
	documents readings
}

type nodeKey struct {
	world *world
	id    int
}

// seenElement is an element in the latest observation that held it.
type seenElement struct {
	agent.Element // with whole texts, and its fields
	nodeKey
	tab     *tab
	frame   *frame
	url     string    // of its document
	local   agent.Box // in its own frame
	horizon int
	at      time.Time
	look    int
}

func newSight() sight { return sight{refs: map[nodeKey]string{}, seen: map[string]*seenElement{}} }

// issue turns a tab's documents into an observation.
func (s *sight) issue(documents readings) agent.Observation {
	s.looks++
	top, now := documents[0], time.Now()
	observation := agent.Observation{URL: top.URL, Title: top.Title, Text: documents.text(), Viewport: top.Viewport, Elements: []agent.Element{}}
	for _, r := range documents {
		observation.Truncated = observation.Truncated || r.Truncated
		for _, found := range r.Elements {
			key, element := nodeKey{r.world, found.ID}, found.Element
			if s.refs[key] == "" {
				s.issued++
				s.refs[key] = "e" + strconv.Itoa(s.issued)
			}
			element.Ref, element.Box = s.refs[key], r.place.box(found.Box)
			s.seen[element.Ref] = &seenElement{element, key, r.tab, r.frame, r.URL, found.Box, r.Horizon, now, s.looks}

			element.Name, element.Text = match.Cut(element.Name, maxName), match.Cut(element.Text, maxName)
			element.Subject, element.Fields = match.Cut(element.Subject, maxSubject), ""
			observation.Elements = append(observation.Elements, element)
		}
	}
	if s.looks%refLifetime == 0 {
		maps.DeleteFunc(s.seen, func(_ string, e *seenElement) bool { return s.looks-e.look >= refLifetime })
		maps.DeleteFunc(s.refs, func(_ nodeKey, ref string) bool { return s.seen[ref] == nil })
	}
	s.latest, s.documents = observation, documents
	return observation
}

// shows says whether the documents hold nothing that the latest observation did not.
func (s *sight) shows(documents readings) bool {
	count := 0
	for _, r := range documents {
		for _, found := range r.Elements {
			was := s.seen[s.refs[nodeKey{r.world, found.ID}]]
			if was == nil || was.Name != found.Name || was.Value != found.Value || was.Disabled != found.Disabled || was.Covered != found.Covered {
				return false
			}
			count++
		}
	}
	return count == len(s.latest.Elements) && documents[0].URL == s.latest.URL && documents.text() == s.latest.Text
}

// at returns what the latest observation showed at a point: the smallest
// element there that nothing covered.
func (s *sight) at(p point) *seenElement {
	var best *seenElement
	for _, element := range s.latest.Elements {
		if !element.Covered && p.in(element.Box) && (best == nil || area(element.Box) <= area(best.Box)) {
			best = s.seen[element.Ref]
		}
	}
	return best
}

func area(b agent.Box) float64 { return b.Width * b.Height }
