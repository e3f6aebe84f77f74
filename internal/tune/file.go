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

// write puts an accepted policy beside the old one's file, under the first name
// that is free or holds it already, and returns that name.
func write(policy agent.Policy, oldFile string) (string, error) {
	text, err := yamlfile.Marshal(policy)
	if err != nil {
		return "", err
	}
	stem, mode := "policy", fs.FileMode(0o644)
	if info, err := os.Stat(oldFile); err == nil {
		// A file that is private may be so because it holds a secret.
		stem, mode = filepath.Join(filepath.Dir(oldFile), suffix.ReplaceAllString(filepath.Base(oldFile), "")), info.Mode().Perm()
	}
	for n, path := 2, stem+".improved.yaml"; ; n, path = n+1, fmt.Sprintf("%s.improved-%d.yaml", stem, n) {
		err := file.Write(path, text, mode)
		if errors.Is(err, fs.ErrExist) {
			if there, _ := os.ReadFile(path); bytes.Equal(there, text) {
				return path, nil
			}
			continue
		}
		return path, err
	}
}
