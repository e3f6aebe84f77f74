package tune

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
)

var suffix = regexp.MustCompile(`(\.improved(-\d+)?)?(\.[^.]*)?$`)

// writePolicy puts an accepted policy beside the old one's file, under the first name
// that is free or holds it already, and returns that name.
func writePolicy(policy agent.Policy, oldFile string) (string, error) {
	text, err := yamlfile.Marshal(policy)
	if err != nil {
		return "", err
	}
	stem, mode := "policy", fs.FileMode(0o644)
	if info, err := os.Stat(oldFile); err == nil {
		// A file that is private may be so because it holds a secret.
		mode = info.Mode().Perm()
		stem = filepath.Join(filepath.Dir(oldFile), suffix.ReplaceAllString(filepath.Base(oldFile), ""))
	}
	path := stem + ".improved.yaml"
	for n := 2; ; n++ {
		if err := file.Write(path, text, mode); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		if there, _ := os.ReadFile(path); bytes.Equal(there, text) {
			return path, nil
		}
		path = fmt.Sprintf("%s.improved-%d.yaml", stem, n)
	}
}
