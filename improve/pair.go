package improve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

type pair struct{ base, candidate *rows.Row }

// cell is the repeats of one task under one mutation.
type cell struct {
	task, mutation string
	pairs          []pair
	// spare sums the repeats of a stored base that the candidate was not to play.
	spare spares
}

// slot places a row. It is small and holds no pointer, so a million sort fast.
type slot struct {
	repeat    int
	cell, row int32
}

func (s slot) compare(other slot) int {
	if s.cell != other.cell {
		return int(s.cell - other.cell)
	}
	return cmp.Compare(s.repeat, other.repeat)
}

// pairing matches the rows of two arms by task, mutation and repeat.
type pairing struct {
	cells    []cell
	index    map[[2]string]int32
	foldCase bool
	// unpaired holds the rows of each arm that have no twin.
	unpaired [2][]*rows.Row
}

// fold drops the letter case, and the differences between the ways to encode an
// accent or a space.
func fold(name string) string { return strings.ToLower(match.Fold(name)) }

func describe(key trial.Key) string {
	if key.Mutation == trial.Clean {
		return fmt.Sprintf("task %q, repeat %d", key.Task, key.Repeat)
	}
	return fmt.Sprintf("task %q, mutation %q, repeat %d", key.Task, key.Mutation, key.Repeat)
}

func (p *pairing) place(arm Arm) ([]slot, error) {
	slots := make([]slot, len(arm.rows))
	for i := range arm.rows {
		row := &arm.rows[i]
		name := [2]string{row.Task, row.Mutation}
		if p.foldCase {
			name = [2]string{fold(row.Task), fold(row.Mutation)}
		}
		id, ok := p.index[name]
		if !ok {
			id = int32(len(p.cells))
			p.index[name] = id
			p.cells = append(p.cells, cell{task: row.Task, mutation: row.Mutation})
		}
		slots[i] = slot{row.Repeat, id, int32(i)}
	}
	slices.SortFunc(slots, slot.compare)
	for i := 1; i < len(slots); i++ {
		if a, b := slots[i-1], slots[i]; a.compare(b) == 0 {
			first, again := &arm.rows[min(a.row, b.row)], &arm.rows[max(a.row, b.row)]
			return nil, fmt.Errorf("%s:%d: duplicate row: %s is already on line %d; give each trial its own repeat",
				arm.name, again.Line, describe(again.Key), first.Line)
		}
	}
	return slots, nil
}

func pairRows(base, candidate Arm, foldCase bool) (*pairing, error) {
	p := &pairing{index: map[[2]string]int32{}, foldCase: foldCase}
	left, err := p.place(base)
	if err != nil {
		return nil, err
	}
	right, err := p.place(candidate)
	if err != nil {
		return nil, err
	}
	pairs := make([]pair, 0, min(len(left), len(right)))
	for len(left) > 0 || len(right) > 0 {
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].compare(right[0]) < 0:
			p.unpaired[0] = append(p.unpaired[0], &base.rows[left[0].row])
			left = left[1:]
		case len(left) == 0 || left[0].compare(right[0]) > 0:
			p.unpaired[1] = append(p.unpaired[1], &candidate.rows[right[0].row])
			right = right[1:]
		default:
			// A cell's pairs are neighbours, so it only needs a window on them.
			c := &p.cells[left[0].cell]
			pairs = append(pairs, pair{&base.rows[left[0].row], &candidate.rows[right[0].row]})
			c.pairs = pairs[len(pairs)-len(c.pairs)-1:]
			left, right = left[1:], right[1:]
		}
	}
	p.cells = slices.DeleteFunc(p.cells, func(c cell) bool { return len(c.pairs) == 0 })
	slices.SortFunc(p.cells, func(a, b cell) int {
		if a.task != b.task {
			return strings.Compare(a.task, b.task)
		}
		return strings.Compare(a.mutation, b.mutation)
	})
	return p, nil
}

func (p *pairing) whole() bool { return len(p.unpaired[0])+len(p.unpaired[1]) == 0 }

// pairAllRows refuses a row without a twin: to drop it would hide a trial that
// crashed its harness, which is the very one that matters.
func pairAllRows(base, candidate Arm) (*pairing, error) {
	p, err := pairRows(base, candidate, false)
	if err != nil || p.whole() {
		return p, err
	}
	if folded, err := pairRows(base, candidate, true); err == nil && folded.whole() {
		return folded, nil
	}
	var problems []error
	arms := [2]Arm{base, candidate}
	for side, unpaired := range p.unpaired {
		if len(unpaired) == 0 {
			continue
		}
		first := slices.MinFunc(unpaired, func(a, b *rows.Row) int { return cmp.Compare(a.Line, b.Line) })
		text := fmt.Sprintf("%s:%d: unpaired row: %s is not in %s",
			arms[side].name, first.Line, describe(first.Key), arms[1-side].name)
		if len(unpaired) > 1 {
			text += fmt.Sprintf(" (nor are %d more)", len(unpaired)-1)
		}
		problems = append(problems, errors.New(text))
	}
	return nil, fmt.Errorf("%w; both need the same trials, with the status error for one that could not run", errors.Join(problems...))
}
