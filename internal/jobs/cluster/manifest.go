package cluster

import (
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/jobs/blob"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// A run's inputs reach the workers as one archive, which a machine can unpack
// without any of the submitter's files.
//
// The archive is a gzipped tar file. Its first entry, parcel.json, holds the tasks,
// the policy and the settings. Every other entry has its absolute path on the
// sender's machine, less the first slash, so relative paths lead where they did.

const (
	// archiveVersion is the version of the archive's format.
	archiveVersion = 1
	manifestFile   = "parcel.json"
	// maxSize bounds the files, before compression.
	maxSize = blob.MaxSize
)

// manifest is the content of parcel.json.
type manifest struct {
	Version int `json:"version"`
	// Forge is the sender's version. Built-in apps and mutations are code, so
	// another version would play other trials.
	Forge string `json:"forge"`
	// Rules tell apart two builds that have no version.
	Rules trial.Rules `json:"rules_version"`
	// Run makes the archive this run's own, to be removed when it is over.
	Run string `json:"run"`

	Tasks       []packedTask    `json:"tasks"`
	Policy      agent.Policy    `json:"policy"`
	PolicyDir   string          `json:"policy_dir"`
	Mutations   []string        `json:"mutations"`
	Wordings    mutate.Wordings `json:"wordings"`
	Repeats     int             `json:"repeats"`
	Seed        uint64          `json:"seed"`
	Screenshots string          `json:"screenshots"`
	Isolation   string          `json:"isolation"`

	Trials []trial.Key `json:"trials"`
}

type packedTask struct {
	Source string          `json:"source"`
	Task   benchmarks.Task `json:"task"`
}

// fromWorkerVariable reports whether a path comes from a variable, which has its value,
// and so its file, on the receiving machine.
func fromWorkerVariable(path string) bool { return strings.Contains(path, "${env:") }

// relative spells a path as seen from dir, which is absolute.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) && !fromWorkerVariable(path) {
		return rel
	}
	return path
}
