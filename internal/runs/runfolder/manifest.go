package runfolder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/plan"
)

// manifest closes a run. A run without one is being written, or was killed.
type manifest struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	// Complete says that every planned trial is there.
	Complete bool `json:"complete"`
	// Files holds the SHA-256 of each of coveredFiles, and of lostFile if there is one.
	Files  map[string]string     `json:"files"`
	Trials map[string]chain.Head `json:"trials"`
	// Seal covers all of the above: one hash that stands for the whole run.
	Seal string `json:"seal"`
}

var coveredFiles = []string{plan.File, resultsFile, summaryFile}

// covered lists the files whose digests the run's manifest holds, or is to hold.
func (f *Folder) covered(m *manifest) []string {
	if _, listed := m.Files[lostFile]; listed || file.Exists(f.Dir, lostFile) {
		return append(slices.Clone(coveredFiles), lostFile)
	}
	return coveredFiles
}

// checkFiles compares the covered files with their digests in the manifest.
func (f *Folder) checkFiles(m *manifest) error {
	for _, name := range f.covered(m) {
		if digest, err := chain.DigestFile(f.path(name)); err != nil || digest != m.Files[name] {
			return &Altered{File: name, Problem: "it was changed after the run"}
		}
	}
	return nil
}

func (m *manifest) seal() string {
	var fields [][]byte
	add := func(texts ...string) {
		for _, text := range texts {
			fields = append(fields, []byte(text))
		}
	}
	add(strconv.Itoa(m.Version), m.Run, strconv.FormatBool(m.Complete), strconv.Itoa(len(m.Files)))
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		add(name, m.Files[name])
	}
	for _, id := range slices.Sorted(maps.Keys(m.Trials)) {
		add(id, m.Trials[id].Hash, strconv.Itoa(m.Trials[id].Length))
	}
	return chain.Sum("forge/manifest/1", fields...)
}

func (f *Folder) readManifest() (*manifest, error) {
	data, err := os.ReadFile(f.path(manifestFile))
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, &Altered{File: manifestFile, Problem: err.Error()}
	}
	if m.Version != version {
		return nil, &Altered{File: manifestFile, Problem: fmt.Sprintf("it has version %d, and this forge reads version %d", m.Version, version)}
	}
	if again, err := document(m); err != nil || !bytes.Equal(data, again) || m.Seal != m.seal() {
		return nil, &Altered{File: manifestFile, Problem: "it does not match its seal"}
	}
	if m.Files[plan.File] != f.digest || m.Run != f.Plan.Run {
		return nil, &Altered{File: plan.File, Problem: "it was changed after the run"}
	}
	return &m, nil
}
