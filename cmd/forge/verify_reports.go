package main

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
)

// checkedReports are the reports of a folder and of the runs in it, by their paths from there.
type checkedReports runfolder.Reports

// checkReports checks those of the first folder, and of the others, which lie in it.
func checkReports(folders []string) (*checkedReports, error) {
	all := &checkedReports{Checked: []string{}}
	var seals [][]byte
	for _, dir := range folders {
		inside, err := filepath.Rel(folders[0], dir)
		if err != nil {
			return nil, err
		}
		found, err := runfolder.CheckReports(dir)
		if altered, is := errors.AsType[*runfolder.Altered](err); is {
			altered.File = path.Join(inside, altered.File)
		}
		if err != nil {
			return nil, err
		}
		for _, name := range found.Checked {
			all.Checked = append(all.Checked, path.Join(inside, name))
		}
		for _, name := range found.Unchecked {
			all.Unchecked = append(all.Unchecked, path.Join(inside, name))
		}
		seals = append(seals, []byte(found.Seal))
	}
	if len(all.Checked) > 0 {
		all.Seal = chain.Sum("forge/all-reports/1", seals...)
	}
	return all, nil
}

func (r *checkedReports) text() (text string) {
	if len(r.Checked) > 0 {
		text += "  As forge wrote them: " + namesOf(r.Checked) + ".\n"
	}
	if len(r.Unchecked) > 0 {
		names := strings.Replace(namesOf(r.Unchecked), gate.VerdictFile, "the wording of "+gate.VerdictFile, 1)
		text += fmt.Sprintf("  Not checked: %s. The version of forge that wrote them left no digests that this one can read.\n", names)
	}
	if text == "" {
		return "  It has no reports.\n"
	}
	if r.Seal != "" {
		text += "  Digest of the reports: " + r.Seal + "\n"
	}
	return text
}

// namesOf lists the names of files, each once.
func namesOf(paths []string) string {
	var names []string
	for _, one := range paths {
		names = append(names, path.Base(one))
	}
	slices.Sort(names)
	return escape.Line(strings.Join(slices.Compact(names), ", "))
}
