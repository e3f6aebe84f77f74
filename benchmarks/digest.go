package benchmarks

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/forge/forge/internal/file/chain"
)

// Digest identifies the task's content, as SHA-256 in hex. The files and the
// folder that it names count by what they hold, so moving a task together with
// them keeps its digest.
func (t Task) Digest() string {
	t.Site.Workdir = ""
	// More copies, or a newer session in the state file, do not make another task.
	t.Site.Copies = nil
	if t.Site.StateFile() != "" {
		t.Site.Login = new(*t.Site.Login)
		t.Site.Login.State = "a file"
	}
	t.Site.Dir = t.digestOf(t.Site.Dir, folderDigest)
	t.Site.MiniWoB = t.digestOf(t.Site.MiniWoB, miniWoBDigest)
	t.Site.CA = t.digestOf(t.Site.CA, chain.DigestFile)
	t.Files = slices.Clone(t.Files)
	for i, file := range t.Files {
		t.Files[i].Path = t.digestOf(file.Path, chain.DigestFile)
	}
	text, err := json.Marshal(t)
	if err != nil {
		text = []byte(t.ID + ": " + err.Error()) // no task that loads gets here
	}
	return chain.Digest(append([]byte("forge task 1\n"), text...))
}

// digestOf falls back on the name, so that a task whose file is gone differs
// from the task that had it.
func (t Task) digestOf(name string, digest func(path string) (string, error)) string {
	if name == "" {
		return ""
	}
	sum, err := digest(t.Path(name))
	if err != nil {
		return "unreadable " + name
	}
	return sum
}

func folderDigest(root string) (string, error) {
	var listing []byte
	err := walk(root, func(path string) error {
		sum, err := chain.DigestFile(path)
		if err != nil {
			sum = "unreadable"
		}
		name, err := filepath.Rel(root, path)
		listing = fmt.Appendf(listing, "%q %s\n", filepath.ToSlash(name), sum)
		return err
	})
	return chain.Digest(listing), err
}
