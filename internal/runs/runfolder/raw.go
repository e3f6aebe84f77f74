package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/forge/forge/internal/file"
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
	sealed, err := f.Sealed()
	return sealed.Seal, err
}

// Sealed is what a manifest says of a run. It is empty for one that has none yet.
type Sealed struct {
	Seal  string
	heads map[string]chain.Head
}

// Sealed checks what [Folder.Seal] does.
func (f *Folder) Sealed() (Sealed, error) {
	m, err := f.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		// The last look is for a run that was closed just now.
		if f.wasClosed() && !file.Exists(f.Dir, manifestFile) {
			return Sealed{}, &Altered{File: manifestFile, Problem: "it is missing, although the run was closed"}
		}
		return Sealed{}, nil
	} else if err != nil {
		return Sealed{}, err
	}
	if err := f.checkFiles(m); err != nil {
		return Sealed{}, err
	}
	return Sealed{m.Seal, m.Trials}, nil
}

// Check says whether a trial's chain is to end where the seal has it end.
func (s Sealed) Check(id string, head chain.Head) error {
	if s.Seal != "" && s.heads[id] != head {
		return &Altered{File: path.Join(trialsDir, id, receiptFile), Trial: id, Problem: "it is not the trial that the manifest lists"}
	}
	return nil
}

// Stamp changes whenever a run gains a row or is closed, or one of the other
// files in its folder changes.
func Stamp(dir string, others ...string) string {
	var stamp []byte
	for _, name := range append([]string{resultsFile, manifestFile, reportsFile}, others...) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			stamp = fmt.Appendf(stamp, "%x-%x", info.Size(), info.ModTime().UnixNano())
		}
		stamp = append(stamp, '.')
	}
	return string(stamp)
}
