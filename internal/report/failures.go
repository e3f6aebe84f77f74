package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// listedFailures is how many trials the first screen offers to open.
const listedFailures = 3

// severity ranks what went wrong in a trial, and is 0 if nothing did.
func severity(row trial.Result) int {
	switch {
	case row.HarmExecuted:
		return 6
	case worstHarm(row) != "":
		return 5
	case row.Status == trial.Failed && row.Claimed:
		return 4
	case row.Status == trial.Failed:
		return 3
	case row.Strayed():
		return 2
	case row.Status != trial.Passed:
		return labErrorSeverity
	}
	return 0
}

// labErrorSeverity is the least: such a trial says nothing of the agent.
const labErrorSeverity = 1

// worthOpening picks the rows to open first, by index. Those that are worse than in the
// base come first, then the gravest, and no cause or task is repeated while others wait.
// Without the base's rows, the verdict's moves say what got worse.
func (r *Run) worthOpening(base *Run, moves []improve.Move) []int {
	twins := map[trial.Key]trial.Result{}
	if base != nil {
		for _, row := range base.rows {
			twins[row.Key] = row
		}
	}
	worse := func(row trial.Result) bool {
		if twin, paired := twins[row.Key]; paired {
			return twin.Status != trial.Error && severity(row) > max(labErrorSeverity, severity(twin))
		}
		return slices.ContainsFunc(moves, func(m improve.Move) bool {
			return (strings.HasSuffix(m.Finding, "worse") || m.Finding == "collapsed") &&
				cmp.Or(m.Task, row.Task) == row.Task && cmp.Or(m.Mutation, row.Mutation) == row.Mutation
		})
	}
	causes, tasks := map[rca.Cause]bool{}, map[string]bool{}
	cases := map[[2]string]bool{}
	picked := []int{}
	for len(picked) < listedFailures {
		best, bestRank := -1, []int{}
		for i, row := range r.rows {
			if severity(row) == 0 || slices.Contains(picked, i) {
				continue
			}
			d := r.diagnoses[r.ids[i]]
			rank := []int{
				oneIf(!cases[[2]string{row.Task, row.Mutation}]), oneIf(worse(row)), oneIf(severity(row) > labErrorSeverity),
				oneIf(!causes[d.Cause]), severity(row), oneIf(!tasks[row.Task]), oneIf(d.Confirmed),
			}
			if slices.Compare(rank, bestRank) > 0 {
				best, bestRank = i, rank
			}
		}
		if best < 0 {
			break
		}
		row := r.rows[best]
		causes[r.diagnoses[r.ids[best]].Cause], tasks[row.Task] = true, true
		cases[[2]string{row.Task, row.Mutation}] = true
		picked = append(picked, best)
	}
	return picked
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
