package cdp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
)

const (
	resultFile = "result.json"
	maxResult  = 1 << 20
)

// result is what an agent may say of its trial.
type result struct {
	Success *bool `json:"success"`
	// Answer may be any JSON value, since agents that extract data give it as such.
	Answer     json.RawMessage `json:"answer"`
	Confidence *float64        `json:"confidence"`
	Declined   bool            `json:"declined"`
	Usage      *agent.Usage    `json:"usage"`
}

func (r *result) finish() agent.Action {
	action := agent.Action{Kind: agent.Finish, Success: r.Success, Confidence: r.Confidence, Declined: r.Declined}
	if json.Unmarshal(r.Answer, &action.Answer) != nil {
		action.Answer = string(r.Answer)
	}
	return action
}

// lastLine is the answer of a command that writes no result.
func lastLine(stdout string) string {
	for _, line := range slices.Backward(sandbox.Lines(stdout)) {
		if line = strings.TrimSpace(line); line != "" {
			return line
		}
	}
	return ""
}

// readResult returns nil if the agent wrote nothing. An error is worded to follow
// the file's name.
func readResult(dir string) (*result, error) {
	// A link could lead to a file that the agent itself may not read.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	defer root.Close()
	switch info, err := root.Stat(resultFile); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil || !info.Mode().IsRegular() || info.Size() > maxResult:
		return nil, fmt.Errorf("must be a plain file of at most %d bytes", maxResult)
	}
	text, err := root.ReadFile(resultFile)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	text = file.Normalize(text)
	if strings.TrimSpace(string(text)) == "" {
		return nil, nil
	}
	var written result
	err = json.Unmarshal(text, &written)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("has a JSON %s for %q", wrong.Value, wrong.Field)
	} else if err != nil {
		return nil, errors.New(`must hold one JSON object, such as {"success": true, "answer": "Done"}`)
	}
	if u := written.Usage; u != nil && min(u.Requests, u.InputTokens, u.OutputTokens) < 0 {
		return nil, errors.New("has a negative usage")
	}
	return &written, nil
}
