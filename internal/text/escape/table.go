package escape

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table is rows of untrusted text, each as long as the first, the header.
type Table struct {
	Rows [][]string
	// Right lists the columns that are aligned to the right.
	Right []int
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t *Table) right(column int) bool { return slices.Contains(t.Right, column) }

// Terminal lays the table out in columns, indented by two spaces.
func (t *Table) Terminal() string {
	widths := map[int]int{}
	for _, row := range t.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(Line(cell)))
		}
	}
	var b strings.Builder
	for _, row := range t.Rows {
		line := ""
		for i, cell := range row {
			fill := runewidth.FillRight
			if t.right(i) {
				fill = runewidth.FillLeft
			}
			line += "  " + fill(Line(cell), widths[i])
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// Markdown writes the table as GitHub reads it.
func (t *Table) Markdown() string {
	var b strings.Builder
	for n, row := range t.Rows {
		for _, cell := range row {
			b.WriteString("| " + Markdown(cell) + " ")
		}
		b.WriteString("|\n")
		if n > 0 {
			continue
		}
		for i := range row {
			if t.right(i) {
				b.WriteString("|--:")
			} else {
				b.WriteString("|---")
			}
		}
		b.WriteString("|\n")
	}
	return b.String()
}
