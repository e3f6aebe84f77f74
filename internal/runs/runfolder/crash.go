package runfolder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/trial"
)

// lostFile lists the trials that a crash of the machine damaged, and that were
// therefore played again. The seal covers it, so no trial is retried unnoticed.
const lostFile = "lost.jsonl"

// Lost is a trial whose evidence did not reach the disk before a crash.
type Lost struct {
	Trial string `json:"trial"`
	// Status and HarmAttempted are those of its row, if that survived.
	Status        trial.Status `json:"status,omitempty"`
	HarmAttempted bool         `json:"harm_attempted,omitempty"`
}

// Unfinished says that a run was never closed: it is still going, or was killed.
// What it holds is intact, but no seal shows that this is all there was.
type Unfinished struct {
	Trials  int    `json:"trials"`
	Planned int    `json:"planned"`
	Lost    []Lost `json:"lost,omitempty"`
}

func (u *Unfinished) Error() string {
	text := fmt.Sprintf("the run was killed or is still going, and has %d of its %d trials intact", u.Trials, u.Planned)
	if len(u.Lost) > 0 {
		text += fmt.Sprintf(" and %d half written", len(u.Lost))
	}
	return text + "; finish it with --resume"
}

// wasClosed reports whether a run that has no manifest once had one. Only closing
// writes the summary, and a partial manifest stands beside it until that is done.
func (f *Folder) wasClosed() bool {
	if file.Exists(f.Dir, partial+manifestFile) {
		return false
	}
	var summary struct {
		Trials int `json:"trials"`
	}
	data, err := os.ReadFile(f.path(summaryFile))
	// Earlier releases kept the summary of a run that was resumed.
	return err == nil && json.Unmarshal(data, &summary) == nil && summary.Trials >= Finished(f.Dir)
}

// checkUnclosed says what a run without a manifest is: altered, or [*Unfinished].
func (f *Folder) checkUnclosed(ctx context.Context) error {
	if f.wasClosed() {
		return &Altered{File: manifestFile, Problem: "it is missing, although the run was closed"}
	}
	trials, lost, err := f.checkOpen(ctx)
	if err != nil {
		return err
	}
	return &Unfinished{Trials: len(trials), Planned: f.Plan.ShareSize(), Lost: lost}
}

// checkOpen checks a run that has no manifest. It returns the intact trials, and
// those that a crash damaged. Any other damage is an [*Altered].
func (f *Folder) checkOpen(ctx context.Context) (map[string]checked, []Lost, error) {
	// The rows come first, since a run that is going stores a trial before its row.
	rows, err := f.readRows(true)
	if err != nil {
		return nil, nil, err
	}
	ids, err := f.stored()
	if err != nil {
		return nil, nil, err
	}
	damaged := map[string]bool{}
	if !f.wasClosed() {
		damaged = f.crashDamage(ids, rows)
	}
	trials, err := f.checkTrials(ctx, slices.DeleteFunc(ids, func(id string) bool { return damaged[id] }), nil)
	if err != nil {
		return nil, nil, err
	}
	var lost []Lost
	for _, id := range slices.Sorted(maps.Keys(damaged)) {
		one := Lost{Trial: id}
		if i := slices.IndexFunc(rows, func(r numberedRow) bool { return r.Trial == id }); i >= 0 {
			one.Status, one.HarmAttempted = rows[i].Status, rows[i].HarmAttempted
		}
		lost = append(lost, one)
	}
	rows = slices.DeleteFunc(rows, func(r numberedRow) bool { return damaged[r.Trial] })
	return trials, lost, checkRows(rows, trials, false)
}

// crashDamage finds the planned trials that are half written, and the last ones,
// whose rows reached the disk although their folders did not.
func (f *Folder) crashDamage(stored []string, rows []numberedRow) map[string]bool {
	damaged := map[string]bool{}
	for _, id := range stored {
		if _, planned := f.planned[id]; planned && f.halfWritten(id) {
			if _, _, err := f.read(id, nil); err != nil {
				damaged[id] = true
			}
		}
	}
	for _, row := range slices.Backward(rows) {
		if _, planned := f.planned[row.Trial]; !planned || slices.Contains(stored, row.Trial) {
			break
		}
		damaged[row.Trial] = true
	}
	return damaged
}

// damagedByCrash reports whether lines lack their last end, or hold zeros.
func damagedByCrash(lines []byte) bool {
	return !bytes.HasSuffix(lines, []byte("\n")) || bytes.IndexByte(lines, 0) >= 0
}

var namedScreenshot = regexp.MustCompile(`"screenshot":"(\d+\.jpg)"`)

// halfWritten reports whether a file of a trial is absent, cut short or holds a
// block of zeros, which is all that a crash can do to it.
func (f *Folder) halfWritten(id string) bool {
	read := func(name string) []byte {
		data, _ := os.ReadFile(f.path(trialsDir, id, name)) // an absent file is as an empty one
		return data
	}
	receiptLine, events := read(receiptFile), read(eventsFile)
	if damagedByCrash(receiptLine) || damagedByCrash(events) {
		return true
	}
	var r receipt
	if json.Unmarshal(receiptLine, &r) == nil && bytes.Count(events, []byte("\n")) < r.Length {
		return true
	}
	const endOfJPEG, sector = "\xff\xd9", 512
	return slices.ContainsFunc(namedScreenshot.FindAllSubmatch(events, -1), func(name [][]byte) bool {
		picture := read(string(name[1]))
		return !bytes.HasSuffix(picture, []byte(endOfJPEG)) || bytes.Contains(picture, make([]byte, sector))
	})
}

// recordLost adds to the run's list of lost trials.
func (f *Folder) recordLost(lost []Lost) error {
	for _, one := range lost {
		if err := file.AppendJSON(f.path(lostFile), one); err != nil {
			return err
		}
	}
	return nil
}

// ReadLost lists the trials of a run that were played again after a crash.
func ReadLost(dir string) ([]Lost, error) {
	lines, err := file.LogLines(filepath.Join(dir, lostFile))
	if err != nil {
		return nil, err
	}
	var lost []Lost
	for _, text := range lines {
		var one Lost
		if json.Unmarshal(text, &one) == nil {
			lost = append(lost, one)
		}
	}
	return lost, nil
}

// DescribeLost tells a user of the trials that were played again.
func DescribeLost(lost []Lost) string {
	bad := 0
	for _, one := range lost {
		if one.Status == trial.Failed || one.HarmAttempted {
			bad++
		}
	}
	return fmt.Sprintf("%d of its trials were played again, since a crash had left them half written; "+
		"%d of those are known to have failed or attempted harm the first time (see %s)", len(lost), bad, lostFile)
}
