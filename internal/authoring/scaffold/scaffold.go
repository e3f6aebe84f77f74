// Package scaffold writes the files that a new project starts from.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	githubactions "github.com/forge/forge/examples/github-actions"
	"github.com/forge/forge/internal/file"
)

// The files that the first command names, from the project's folder.
const (
	Task   = "tasks/add-note.yaml"
	Policy = "agent/policy.yaml"
)

//go:embed files
var templates embed.FS

// Schemas makes each kind of JSON Schema.
var Schemas = map[string]func() ([]byte, error){"task": taskSchema, "policy": policySchema}

// File is one file of a new project, and what became of it.
type File struct {
	Path  string `json:"path"`
	About string `json:"about"`
	// Status is "created", "unchanged" if it was there already, or "kept" if another
	// file of that name was.
	Status string `json:"status"`

	content func() ([]byte, error)
}

func workflow() ([]byte, error) { return []byte(githubactions.Workflow), nil }

// Write adds the files that dir lacks. It changes none that is there.
func Write(dir string) ([]File, error) {
	files := []File{
		{Path: Task, About: "a task: the goal, its checks and its solution"},
		{Path: "tasks/demo/index.html", About: "the page that it runs on"},
		{Path: Policy, About: "the agent under test"},
		{Path: ".github/workflows/forge-gate.yml", About: "gates each pull request", content: workflow},
		{Path: "schemas/task.schema.json", About: "completion in editors", content: Schemas["task"]},
		{Path: "schemas/policy.schema.json", About: "the same for policies", content: Schemas["policy"]},
	}
	for i, file := range files {
		if file.content == nil {
			file.content = func() ([]byte, error) { return templates.ReadFile("files/" + file.Path) }
		}
		content, err := file.content()
		if err != nil {
			return files[:i], err
		}
		files[i].Path = filepath.Join(dir, filepath.FromSlash(file.Path))
		if files[i].Status, err = create(files[i].Path, content); err != nil {
			return files[:i], err
		}
	}
	return files, nil
}

func create(path string, content []byte) (status string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	err = file.Write(path, content, 0o644)
	if errors.Is(err, fs.ErrExist) {
		if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, content) {
			return "unchanged", nil
		}
		return "kept", nil
	}
	return "created", err
}
