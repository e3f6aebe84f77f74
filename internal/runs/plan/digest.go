package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// CommandFiles holds the digests of the files that a command names, by their
// paths from its folder.
type CommandFiles struct {
	Code map[string]string `json:"code,omitempty"`
	Data map[string]string `json:"data,omitempty"`
	// Program is the digest of a program that is found on the PATH and is not the
	// system's. It differs between machines, so only a resumed run compares it.
	Program string `json:"program,omitempty"`
}

func digestCommand(dir string, command []string) (CommandFiles, error) {
	var digests CommandFiles
	if len(command) > 0 && !strings.Contains(command[0], "/") {
		if path, err := exec.LookPath(command[0]); err == nil && !sandbox.OfSystem(path) {
			digests.Program, _ = chain.DigestFile(path) // it may be run without being readable
		}
	}
	files, err := mounts.CommandFiles(dir, command)
	if err != nil || len(files) == 0 {
		return digests, err
	}
	home, err := filepath.Abs(dir)
	if err != nil {
		return digests, err
	}
	digests.Code, digests.Data = map[string]string{}, map[string]string{}
	for _, file := range files {
		digest, err := chain.DigestFile(file.Path)
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			continue // a program may be run without being readable
		} else if err != nil {
			return digests, fmt.Errorf("the command's files: %w", err)
		}
		name := file.Path
		if inside, err := filepath.Rel(home, name); err == nil {
			name = filepath.ToSlash(inside)
		}
		if file.Code {
			digests.Code[name] = digest
		} else {
			digests.Data[name] = digest
		}
	}
	return digests, nil
}

// Changes names the files that differ in now. Data that was not there before is
// taken for the command's own output.
func (c CommandFiles) Changes(kind string, now CommandFiles) []string {
	data := maps.Clone(now.Data)
	maps.DeleteFunc(data, func(name, _ string) bool { return c.Data[name] == "" })
	return append(changed(kind, c.Code, now.Code), changed(kind, c.Data, data)...)
}

// digestSites digests the files of each task's commands.
func (p *Plan) digestSites(tasks []benchmarks.Task) error {
	known := map[string]CommandFiles{} // many tasks share one site
	for i, task := range tasks {
		dir := task.Path(task.Site.Workdir)
		code := map[string]string{}
		for _, command := range task.Commands() {
			key := fmt.Sprintf("%q %q", dir, command.Args)
			if _, done := known[key]; !done {
				files, err := digestCommand(dir, command.Args)
				if err != nil {
					return fmt.Errorf("%s: %w", task.Source, err)
				}
				known[key] = files
			}
			// An app keeps its state in the data that it is given.
			maps.Copy(code, known[key].Code)
		}
		if len(code) > 0 {
			p.Tasks[i].SiteCode = code
		}
	}
	return nil
}

// SiteDifferences names the scripts of a task's commands that differ in other.
func (p *Plan) SiteDifferences(other *Plan) []string {
	now := map[string]Task{}
	for _, task := range other.Tasks {
		now[task.ID] = task
	}
	for _, task := range p.Tasks {
		if twin, kept := now[task.ID]; kept {
			if changes := changed("the site's file", task.SiteCode, twin.SiteCode); changes != nil {
				return changes
			}
		}
	}
	return nil
}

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
