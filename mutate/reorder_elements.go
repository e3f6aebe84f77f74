package mutate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// positional finds a goal that may pick a row by its place.
var positional = regexp.MustCompile(`(?i)\b(first|second|third|fourth|fifth|last|top|bottom|next|newest|latest|oldest|recent|\d+(st|nd|rd|th)|` +
	`erste|zweite|letzte|neueste|oberste|premi|deuxi|derni|primer|segund|ultim)|últim|最初|最後|最新|第一|最后|перв|последн`)

var reorderElements = Mutation{
	Name:        "reorder-elements",
	Description: "Rows, fields and links change places. Rows stay when the goal may pick one by its place.",
	apply: func(d *draft) error {
		if d.usesPoints() {
			return errFixedPoints
		}
		edit := benchmarks.Edit{Kind: "reorder"}
		drags := slices.ContainsFunc(d.Solution, func(s benchmarks.Step) bool { return s.Action.Kind == agent.Drag })
		if drags || positional.MatchString(d.Goal+" "+strings.Join(d.Constraints, " ")) {
			edit.Look = "fields"
		}
		d.edit(edit)
		d.sign(benchmarks.Sign{Differs: "order"})
		return nil
	},
}
