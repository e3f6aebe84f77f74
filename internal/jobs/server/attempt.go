package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/sandbox/proc"
)

// attempt runs forge once, in the job's own folder, so that nothing is written
// under the root.
func (s *Server) attempt(ctx context.Context, a *activeJob, limit time.Duration) (ending, error) {
	if a.invocation.sharesSite {
		select {
		case s.site <- struct{}{}:
			defer func() { <-s.site }()
		case <-ctx.Done():
			return ending{}, context.Cause(ctx)
		}
	}
	started := time.Now()
	defer func() { a.spent += time.Since(started) }()
	ctx, cancel := context.WithTimeoutCause(ctx, limit-a.spent, errTimedOut)
	defer cancel()

	var stdout bytes.Buffer
	stderr := &proc.Tail{Max: 4000}
	cmd := exec.Command(s.config.Forge, append(a.invocation.args, "--json", "--out="+runDir)...)
	cmd.Dir = s.data(jobsDir, a.ID)
	cmd.Env = s.root.environ()
	cmd.Stdout, cmd.Stderr = &stdout, stderr
	cmd.WaitDelay = grace // a busy machine must not cut the result short
	if err := s.prepareFolder(cmd.Dir); err != nil {
		return ending{}, err
	}
	forge, err := proc.Start(cmd)
	if err != nil {
		return failure(labFailed, err.Error()), nil
	}
	select {
	case <-forge.Done():
		forge.Kill()
	case <-ctx.Done():
		forge.Stop(grace)
		return ending{}, context.Cause(ctx)
	}
	return endingOf(cmd.ProcessState, stdout.Bytes(), stderr.String()), nil
}

// prepareFolder makes a job's folder, with the root's record of audits for its reports.
func (s *Server) prepareFolder(dir string) error {
	copied := filepath.Join(dir, audit.File)
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return err
	}
	files, err := os.OpenRoot(s.root.dir)
	if err != nil {
		return err
	}
	defer files.Close()
	audits, err := files.ReadFile(audit.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(copied, audits, 0o600)
}

// endingOf reads how forge ended. A check that says no is a result like any other.
func endingOf(exit *os.ProcessState, stdout []byte, stderr string) ending {
	// Progress comes before the error.
	if at := strings.Index("\n"+stderr, "\nforge: "); at >= 0 {
		stderr = stderr[at+len("forge: "):]
	} else {
		stderr = strings.TrimSpace("forge ended with " + exit.String() + "\n" + stderr)
	}
	var end ending
	var result bytes.Buffer
	hasResult := json.Compact(&result, stdout) == nil
	switch status := exit.ExitCode(); {
	case hasResult && (status == 0 || status == 1 || status == 3):
		end.state = succeeded
	case status == 1:
		end = failure("altered-evidence", stderr)
	case status == 2:
		end = failure("invalid-request", stderr)
	default:
		end = failure(labFailed, stderr)
	}
	if exit.Exited() {
		end.exitCode = new(exit.ExitCode())
	}
	if hasResult && exit.ExitCode() <= 4 {
		end.result = result.Bytes()
	}
	return end
}
