package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

// Nearest ends a message about a control that is not on a page: it lists up to three whose
// names are the most like the one sought. Either the role or the name may be empty.
func Nearest(page agent.Observation, role, name string) string {
	const most, longestName = 3, 100
	plain := func(text string) string { return strings.ToLower(match.Cut(match.Fold(text), longestName)) }
	name = plain(name)
	distances := map[string]float64{}
	var nearest []string
	for _, e := range page.Elements {
		other, text := plain(e.Name), Element(e.Identity)
		if (name == "" || name == other) && match.InOtherRows(e, page) {
			text = InRow(e.Identity) // the row is what did not match
		}
		if _, listed := distances[text]; listed || other == "" {
			continue
		}
		distance := float64(levenshtein.ComputeDistance(name, other)) / float64(max(len(name), len(other)))
		if name != "" && (strings.Contains(other, name) || strings.Contains(name, other)) {
			distance /= 4
		}
		if role != "" && !strings.EqualFold(role, e.Role) {
			distance += 0.4
		}
		distances[text] = distance
		nearest = append(nearest, text)
	}
	if len(nearest) == 0 {
		return ""
	}
	slices.SortStableFunc(nearest, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return "; the nearest: " + strings.Join(nearest[:min(len(nearest), most)], ", ")
}
