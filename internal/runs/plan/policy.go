package plan

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
)

// digestPolicy returns the digest of a policy, and of each file that it lists.
func digestPolicy(policy agent.Policy) (string, map[string]string, error) {
	files := map[string]string{}
	for _, name := range policy.Files {
		if err := digestTree(files, policy.Dir, name); err != nil {
			return "", nil, fmt.Errorf("the policy's files: %w", err)
		}
	}
	// The mode is a setting, so naming the default must not change the policy.
	policy.Guard.Mode = ""
	encoded, err := json.Marshal([]any{policy, files})
	if err != nil {
		return "", nil, fmt.Errorf("the policy: %w", err)
	}
	return chain.Sum("forge/policy/1", encoded), files, nil
}

func digestTree(files map[string]string, dir, name string) error {
	root, err := filepath.EvalSymlinks(file.From(dir, name))
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Running the agent changes these folders, and forge's own runs are in one.
		if entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__") {
			return filepath.SkipDir
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return err
		}
		key := filepath.ToSlash(filepath.Join(name, strings.TrimPrefix(path, root)))
		files[key], err = chain.DigestFile(path)
		return err
	})
}
