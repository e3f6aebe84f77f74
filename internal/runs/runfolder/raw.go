package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/forge/forge/internal/file/chain"
)

// Raw is a trial's chain as it is stored, with the two ends that it must join.
// Nothing in it has been checked.
type Raw struct {
	Genesis string `json:"genesis"`
	chain.Head
	Lines []byte `json:"-"`
}

// Raw reads a trial's chain without decoding it. files holds the run folder.
func (f *Folder) Raw(files fs.FS, id string) (Raw, error) {
	if _, planned := f.planned[id]; !planned {
		return Raw{}, &Altered{File: resultsFile, Trial: id, Problem: "it has a row for a trial that is not in the plan"}
	}
	var r receipt
	receiptPath, eventsPath := path.Join(trialsDir, id, receiptFile), path.Join(trialsDir, id, eventsFile)
	if stored, err := fs.ReadFile(files, receiptPath); err != nil || json.Unmarshal(stored, &r) != nil {
		return Raw{}, &Altered{File: receiptPath, Trial: id, Problem: "the trial's receipt is missing or damaged"}
	}
	lines, err := fs.ReadFile(files, eventsPath)
	if err != nil {
		return Raw{}, &Altered{File: eventsPath, Trial: id, Problem: "the trial's evidence is missing"}
	}
	return Raw{f.genesis(id), r.Head, lines}, nil
}

// Seal returns the seal of a closed run, and is empty for one that is still
// going or was killed. It checks the manifest and the files that it covers, but
// no trial.
func (f *Folder) Seal() (string, error) {
	m, err := f.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if err := f.checkFiles(m); err != nil {
		return "", err
	}
	return m.Seal, nil
}

// Stamp changes whenever a run gains a row or is closed, or one of the other
// files in its folder changes.
func Stamp(dir string, others ...string) string {
	var stamp []byte
	for _, name := range append([]string{resultsFile, manifestFile}, others...) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			stamp = fmt.Appendf(stamp, "%x-%x", info.Size(), info.ModTime().UnixNano())
		}
		stamp = append(stamp, '.')
	}
	return string(stamp)
}
