package repair

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/tune/repair/permit"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// Step is a model's move. Its Action is read, run, check, edit, write, delete,
// restore or conclude.
type Step struct {
	Action  string `json:"action"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Command string `json:"command"`
	Old     string `json:"old"`
	New     string `json:"new"`
	Text    string `json:"text"`
	OK      bool   `json:"ok"`
}

// move carries out one step of the model in a copy of the repository, and returns
// what the model is shown. A step that is refused or fails is shown as such; an error is the sandbox's.
func (j *job) move(ctx context.Context, role strategy.Role, dir string, s Step) (string, error) {
	if s.Action != "run" && s.Action != "check" {
		if role.ReadOnly() && s.Action != "read" {
			return "blocked: the " + string(role) + " may change nothing", nil
		}
		shown, err := j.applyFileMove(dir, s)
		if err != nil {
			shown = "failed: " + err.Error()
		}
		return shown, nil
	}
	j.work.usedByReadOnlyRole = j.work.usedByReadOnlyRole || role == strategy.Planner
	if s.Action == "check" || s.Command == j.Check {
		r, err := j.check(ctx, dir)
		return tail(r.String(), maxShown), err
	}
	switch ruling := permit.Command(role, s.Command); {
	case ruling.Decision == permit.Allow:
	case ruling.Decision == permit.Approval && slices.Contains(j.Approved, ruling.ID):
		j.work.keepNewFiles = true
	case ruling.Decision == permit.Approval:
		if !slices.ContainsFunc(j.result.Pending, func(p Pending) bool { return p.ID == ruling.ID }) {
			j.result.Pending = append(j.result.Pending, Pending{ruling.ID, s.Command})
		}
		return fmt.Sprintf("not run: %s, and the user has not approved %s", ruling.Reason, ruling.ID), nil
	default:
		return "blocked: " + ruling.Reason, nil
	}
	r, err := j.shell(ctx, dir, s.Command)
	return tail(r.String(), maxShown), err
}

// applyFileMove runs outside the sandbox, so it goes through a root that no link can leave.
func (j *job) applyFileMove(dir string, s Step) (string, error) {
	name := path.Clean(s.Path)
	if !filepath.IsLocal(name) {
		return "", errors.New("the path leaves the copy")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err == nil && snapshot.ByKind(info) != "" && s.Action != "delete" {
		return "", errors.New("the file is not available: " + snapshot.ByKind(info))
	}
	original, staged := j.source[name]
	switch {
	case s.Action == "delete", s.Action == "restore" && !staged:
		return "removed", root.Remove(name)
	case s.Action == "restore":
		s.Text = original.Text
	case s.Action == "read", s.Action == "edit":
		data, err := root.ReadFile(name)
		if err != nil {
			return "", err
		}
		text := string(data)
		if s.Action == "read" {
			return linesFrom(text, s.Line), nil
		}
		if strings.Contains(text, "\r\n") && !strings.Contains(s.Old+s.New, "\r") {
			s.Old, s.New = strings.ReplaceAll(s.Old, "\n", "\r\n"), strings.ReplaceAll(s.New, "\n", "\r\n")
		}
		if n := strings.Count(text, s.Old); n != 1 {
			return "", fmt.Errorf("old occurs %d times in the file, and must occur once", n)
		}
		s.Text = strings.Replace(text, s.Old, s.New, 1)
	case s.Action != "write":
		return "", fmt.Errorf("there is no move %q", s.Action)
	}
	j.work.written[name] = true

	return "written", errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(s.Text), original.Mode()))
}

func linesFrom(text string, from int) string {
	var b strings.Builder
	for i, line := range strings.SplitAfter(text, "\n") {
		if b.Len() > maxShown {
			return b.String() + fmt.Sprintf("[goes on at line %d]", i+1)
		} else if i+1 >= from {
			b.WriteString(tail(line, maxShown))
		}
	}
	return b.String()
}
