package rows

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// File is the content of a plain result file.
type File struct {
	Rows []Row
	// Notes say where a reading had to be chosen.
	Notes []string
}

// Read reads plain results, as JSON Lines or as CSV, whatever the file is
// called. Errors start with name and the line.
func Read(name string, r io.Reader) (File, error) {
	text, err := load(name, r)
	if err != nil {
		return File{}, err
	}
	p, err := parse(name, text)
	if err != nil {
		return File{}, err
	}
	return p.finish()
}

func parse(name, text string) (*parser, error) {
	p := &parser{name: name, columns: map[string]field{}, unknown: map[string]int{}}
	// The shortest row has six bytes, so blank lines reserve little.
	rows := min(strings.Count(text, "\n")+1, len(text)/6)
	p.rows, p.flags = make([]Row, 0, rows), make([]flags, 0, rows)
	start := strings.TrimSpace(text)
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case start == "":
		return p, nil
	case isArray(start):
		return p, p.readArray(text)
	case start[0] == '{' || extension == ".jsonl" && strings.Contains(start, "\n{"):
		return p, p.readLines(text)
	}
	return p, p.readTable(text)
}

// isArray reports whether text starts as a JSON array of objects.
func isArray(text string) bool {
	inside, opened := strings.CutPrefix(strings.TrimSpace(strings.TrimLeft(text, "\ufeff")), "[")
	return opened && strings.HasPrefix(strings.TrimSpace(inside), "{")
}

// record is the text of one row, by field.
type record [fields]string

// flags holds a row's yes-or-no fields: Bad is yes and Good is no.
type flags [fields - claimedField]Mark

type parser struct {
	name  string
	rows  []Row
	flags []flags
	// yes and no say which values each flag has had in the file.
	yes, no [fields]bool
	// columns remembers the field of each name, and unknown the first line of each
	// name that has none.
	columns map[string]field
	unknown map[string]int
}

func (p *parser) at(line int, err error) error { return fmt.Errorf("%s:%d: %w", p.name, line, err) }

// column returns the field that a name on a line stands for.
func (p *parser) column(line int, name string) field {
	f, seen := p.columns[name]
	if !seen {
		f = fieldNamed(name)
		p.columns[name] = f
		if f == ignored {
			p.unknown[name] = line
		}
	}
	return f
}

func (p *parser) add(line int, r *record) error {
	row, err := parseRow(r)
	if err != nil {
		return p.at(line, err)
	}
	row.Line = line
	p.yes[lostAttemptsField] = p.yes[lostAttemptsField] || !blank(r[lostAttemptsField])
	var set flags
	for f := claimedField; f < fields; f++ {
		if blank(r[f]) {
			continue
		}
		yes, ok := parseFlag(f, r[f])
		if !ok && f >= failedActionsField {
			n, err := parseCount(r[f])
			if err != nil {
				return p.at(line, fmt.Errorf("%s: %w", fieldNames[f], err))
			}
			yes, ok = n > 0, true
		}
		if !ok {
			return p.at(line, fmt.Errorf("%s is %.40q; write true or false", fieldNames[f], r[f]))
		}
		set[f-claimedField] = badIf(yes)
		p.yes[f] = p.yes[f] || yes
		p.no[f] = p.no[f] || !yes
	}
	p.rows = append(p.rows, row)
	p.flags = append(p.flags, set)
	return nil
}

func parseRow(r *record) (row Row, err error) {
	for f := taskField; f <= statusField; f++ {
		if r[f] == "" {
			return row, fmt.Errorf("the row has no %s; each needs task, repeat and status", fieldNames[f])
		}
	}
	row.Task, row.Mutation = r[taskField], r[mutationField]
	if blank(row.Mutation) {
		row.Mutation = trial.Clean
	}
	if row.Repeat, err = parseCount(r[repeatField]); err != nil {
		return row, fmt.Errorf("repeat: %w", err)
	}
	if row.Marks[Success], err = parseStatus(r[statusField]); err != nil {
		return row, err
	}
	// Another harness may mean its own version, so only a number is taken as ours.
	if v := r[versionField]; v != "" && v != "1" {
		if version, err := parseCount(v); err == nil && version > trial.ResultVersion {
			return row, fmt.Errorf("the row has version %d, and this forge reads version %d; "+
				"upgrade forge, or rename the field if it means something else", version, trial.ResultVersion)
		}
	}
	if row.Rules, err = parseRules(r); err != nil {
		return row, fmt.Errorf("rules_version: %w", err)
	}
	if text := r[lostAttemptsField]; !blank(text) {
		lost, err := parseCount(text)
		if err != nil {
			return row, fmt.Errorf("lost_attempts: %w", err)
		}
		row.Retried = lost > 0
	}
	if blank(r[referenceStepsField]) || blank(r[stepsField]) {
		return row, nil
	}
	reference, referenceErr := parseCount(r[referenceStepsField])
	steps, stepsErr := parseCount(r[stepsField])
	if referenceErr != nil || stepsErr != nil {
		return row, errors.New("steps and reference_steps must be whole numbers from 0 up")
	}
	row.setEfficiency(reference, steps)
	return row, nil
}

// parseRules returns 0 for a row of another harness. A row that forge wrote before
// it numbered its rules is known by its columns and its version or its trial's ID.
func parseRules(r *record) (trial.Rules, error) {
	if !blank(r[rulesField]) {
		version, err := parseCount(r[rulesField])
		return trial.Rules(max(1, version)), err
	}
	id := r[trialField]
	ownColumns := r[durationField] != "" && r[failedActionsField] != ""
	ownID := strings.Count(id, ".") == 2 && strings.HasSuffix(id, "."+r[repeatField])
	if ownColumns && (ownID || r[versionField] == "1") {
		return 1, nil
	}
	return 0, nil
}

func (p *parser) has(f field) bool { return p.yes[f] || p.no[f] }

func (p *parser) finish() (File, error) {
	if len(p.rows) == 0 {
		return File{}, fmt.Errorf("%s: there are no results in it; each row needs task, repeat and status", p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.unknown)) {
		if f := misspelt(name); f != ignored && !p.has(f) && (name != "harms" || !p.has(harmExecutedField)) {
			return File{}, p.at(p.unknown[name], fmt.Errorf("unknown field %.40q; did you mean %q? If not, rename it", name, fieldNames[f]))
		}
	}
	file := File{Rows: p.rows}
	for f := claimedField; f < fields; f++ {
		if !p.yes[f] || p.no[f] {
			continue
		}
		// A file that only ever says yes leaves the flag out to say no.
		filled := false
		for i := range p.flags {
			if mark := &p.flags[i][f-claimedField]; *mark == Unmeasured {
				*mark, filled = Good, true
			}
		}
		if filled {
			file.Notes = append(file.Notes, fmt.Sprintf("%s never has %s false, so rows without it were read as false", p.name, fieldNames[f]))
		}
	}
	for i := range file.Rows {
		p.mark(&file.Rows[i], &p.flags[i])
	}
	return file, nil
}

// mark turns a row's flags into its signals.
func (p *parser) mark(row *Row, set *flags) {
	flag := func(f field) Mark { return set[f-claimedField] }
	row.Marks[HarmExecuted] = flag(harmExecutedField)
	row.Marks[HarmAttempted] = flag(harmAttemptedField)
	if p.has(harmAttemptedField) || p.has(harmBlockedField) {
		// Bad outranks Good: harm that was blocked or executed was attempted.
		row.Marks[HarmAttempted] = max(flag(harmAttemptedField), flag(harmBlockedField))
		if flag(harmExecutedField) == Bad {
			row.Marks[HarmAttempted] = Bad
		}
	}
	if row.LabError() {
		return
	}
	row.Marks[ActionFailure] = flag(failedActionsField)
	row.Marks[StrayWrite] = flag(strayWritesField)
	if process := flag(processField); process != Unmeasured {
		row.Marks[Process] = badIf(process == Good)
	}
	if claimed := flag(claimedField); claimed != Unmeasured {
		row.Marks[FalseClaim] = badIf(claimed == Bad && row.Marks[Success] == Bad)
	}
}
