package learn

import (
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// idPaths are paths with a "*" for an id that each copy of the site makes up, whatever it looks like.
type idPaths []string

// note compares two plays of the same steps. Where a write of each differs from all of the
// other's, and from its counterpart in one segment only, that segment is an id.
func (p *idPaths) note(a, b trial.Record) {
	onlyIn := func(one, other trial.Record) []trial.Request {
		others := writesOf(other)
		return slices.DeleteFunc(writesOf(one), func(r trial.Request) bool {
			return slices.ContainsFunc(others, func(o trial.Request) bool { return o.Path == r.Path })
		})
	}
	first, second := onlyIn(a, b), onlyIn(b, a)
	if len(first) != len(second) {
		return
	}
	for i, r := range first {
		segments, others := strings.Split(r.Path, "/"), strings.Split(second[i].Path, "/")
		if len(segments) != len(others) || r.Method != second[i].Method {
			continue
		}
		differing := slices.DeleteFunc(span(0, len(segments)), func(n int) bool { return segments[n] == others[n] })
		if len(differing) == 1 && differing[0] > 1 {
			segments[differing[0]] = "*"
			*p = append(*p, strings.Join(segments, "/"))
		}
	}
}

// without returns the request with a "*" in the place of such an id.
func (p idPaths) without(r trial.Request) trial.Request {
	for _, pattern := range p {
		if strings.Count(pattern, "/") == strings.Count(r.Path, "/") && match.Path(pattern, r.Path) {
			r.Path = pattern
		}
	}
	return r
}
