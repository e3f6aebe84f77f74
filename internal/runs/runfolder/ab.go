package runfolder

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
)

// The folder of a comparison holds a run folder for each arm, and abFile.
const (
	BaseDir      = "base"
	CandidateDir = "candidate"
	abFile       = "ab.json"
)

// Stop says why a comparison stopped.
type Stop string

// Why a comparison stops.
const (
	Completed   Stop = "completed"
	Decided     Stop = "decided" // early, by the sequential test
	OutOfTrials Stop = "trials"
	OutOfTime   Stop = "time"
	OutOfTokens Stop = "tokens"
	Interrupted Stop = "interrupted"
)

// Budget says that a budget was spent.
func (s Stop) Budget() bool { return s == OutOfTrials || s == OutOfTime || s == OutOfTokens }

// AB is what the two run folders of a comparison cannot say of it themselves.
type AB struct {
	Version int  `json:"version"`
	Stop    Stop `json:"stop"`
	// ElapsedMS is the time spent so far, over every resumption.
	ElapsedMS int64 `json:"elapsed_ms"`
	// Base and Candidate are the arms' seals, and Seal covers all of this.
	Base      string `json:"base"`
	Candidate string `json:"candidate"`
	Seal      string `json:"seal"`
}

func (ab AB) seal() string {
	return chain.Sum("forge/ab/1", fmt.Append(nil, ab.Version), []byte(ab.Stop), fmt.Append(nil, ab.ElapsedMS), []byte(ab.Base), []byte(ab.Candidate))
}

// Arms returns the two run folders of the comparison in dir.
func Arms(dir string) [2]string {
	return [2]string{filepath.Join(dir, BaseDir), filepath.Join(dir, CandidateDir)}
}

// IsAB reports whether a comparison was started in dir.
func IsAB(dir string) bool {
	return file.Exists(dir, abFile) || Exists(Arms(dir)[0]) && Exists(Arms(dir)[1])
}

// WriteAB records how the comparison in dir stopped. Both arms must be closed.
func WriteAB(dir string, stop Stop, elapsedMS int64) error {
	var seals, runs [2]string
	for i, arm := range Arms(dir) {
		f, err := Open(arm)
		if err != nil {
			return err
		}
		m, err := f.readManifest()
		if err != nil {
			return err
		}
		seals[i], runs[i] = m.Seal, m.Run
	}
	ab := AB{Version: version, Stop: stop, ElapsedMS: elapsedMS, Base: seals[0], Candidate: seals[1]}
	ab.Seal = ab.seal()
	if err := dropOutdatedReports(dir, runs[1], ab.Seal); err != nil {
		return err
	}
	return writeDocument(filepath.Join(dir, abFile), ab)
}

// ReadAB reads the record of the comparison in dir. A comparison that has never
// stopped in good order has none, and the error is [fs.ErrNotExist].
func ReadAB(dir string) (AB, error) {
	var ab AB
	data, err := os.ReadFile(filepath.Join(dir, abFile))
	if err != nil {
		return ab, err
	}
	if json.Unmarshal(data, &ab) != nil || ab.Version != version || ab.Seal != ab.seal() {
		return AB{}, &Altered{File: abFile, Problem: "it does not match its seal"}
	}
	return ab, nil
}
