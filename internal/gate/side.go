package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// Source identifies a set of results.
type Source struct {
	Path string `json:"path"`
	// Verified is true for a run folder whose evidence was checked, and false for a
	// plain file, which is taken at its word.
	Verified bool `json:"verified"`
	// Seal is the run's, or the SHA-256 of a plain file.
	Seal string `json:"seal"`
	// Run, Agent and Policy, a digest, are known for a run folder.
	Run    string `json:"run,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Policy string `json:"policy,omitempty"`
	// PolicyFile is the policy's file, if it has one.
	PolicyFile string `json:"policy_file,omitempty"`
	// Rules judged the results. They are unknown for another harness's.
	Rules trial.Rules `json:"rules_version,omitempty"`
}

// SourceOf describes the run folder at path, as far as its plan does.
func SourceOf(path string, p *plan.Plan) Source {
	return Source{Path: path, Run: p.Run, Agent: p.Policy.Agent, Policy: p.PolicyDigest, PolicyFile: p.PolicySource, Rules: p.Rules}
}

// Side is a run folder or a plain result file, loaded.
type Side struct {
	Source
	Arm improve.Arm
	// Evidence is nil for a plain file.
	Evidence *runfolder.Verification
}

// Load verifies a run folder, or reads a plain result file.
func Load(ctx context.Context, path string) (Side, error) {
	file, err := os.Open(path)
	if err != nil {
		return Side{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Side{}, err
	}
	if !info.IsDir() {
		hash := sha256.New()
		arm, err := improve.ReadArm(path, hashed{file, hash})
		source := Source{Path: path, Seal: fmt.Sprintf("%x", hash.Sum(nil)), Rules: arm.Rules()}
		return Side{Source: source, Arm: arm}, err
	}
	if runfolder.IsAB(path) {
		arms := runfolder.Arms(path)
		return Side{}, fmt.Errorf("%s holds two runs; name %s or %s", path, arms[0], arms[1])
	}
	v, err := runfolder.Verify(ctx, path)
	if err != nil {
		return Side{}, fmt.Errorf("%s: %w", path, err)
	}
	source := SourceOf(path, v.Plan)
	source.Verified, source.Seal = true, v.Seal
	return Side{source, improve.NewArm(path, v.Rows), &v}, nil
}

// hashed is a file that is hashed as it is read, and still tells its size.
type hashed struct {
	fs.File
	hash io.Writer
}

func (h hashed) Read(p []byte) (int, error) { return io.TeeReader(h.File, h.hash).Read(p) }
