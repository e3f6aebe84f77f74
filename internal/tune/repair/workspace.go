package repair

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// workspace is the copy that the backend changes.
type workspace struct {
	dir string
	// prepared and left are what it held after the setup and the first check, whose
	// by-products are no part of a patch.
	prepared snapshot.Files
	left     []snapshot.Omission
	// written are the files that moves wrote. Other new files are by-products of
	// tests, unless keepNewFiles says that a tool or an approved command has run.
	written      map[string]bool
	keepNewFiles bool
	// usedByReadOnlyRole says that a command of a read-only role has run in it.
	usedByReadOnlyRole bool
}

// verdict is what the gates and the replay say of the work.
type verdict struct {
	patch      string
	changed    []string
	objections []snapshot.Objection
	// replay is the check on a fresh copy, in dir. It is nil if a gate objected.
	replay  *Run
	dir     string
	patched snapshot.Files
}

func (v *verdict) passed() bool { return v.replay != nil && v.replay.Passed() }

func (v *verdict) problem() (code, message string) {
	if len(v.objections) > 0 {
		return v.objections[0].Code, v.objections[0].Message
	}
	return CheckFails, "the check still fails on a fresh copy with the patch"
}

func (o Options) shell(ctx context.Context, dir, command string) (Run, error) {
	return o.Sandbox.run(ctx, dir, []string{"sh", "-c", command})
}

func (j *job) check(ctx context.Context, dir string) (Run, error) {
	if j.Probe != nil {
		return j.Probe(ctx, dir)
	}
	return j.shell(ctx, dir, j.Check)
}

// checkCopy writes files to a fresh copy, sets it up and runs the check. If the setup
// fails, the run is the setup's.
func (j *job) checkCopy(ctx context.Context, what string, files snapshot.Files) (dir string, r Run, checked bool, err error) {
	j.copies++
	dir = filepath.Join(j.dir, fmt.Sprint(j.copies))
	if err := files.Write(dir); err != nil {
		return dir, r, false, err
	}
	if j.Setup != "" {
		r, err = j.shell(ctx, dir, j.Setup)
		j.record("forge", "setup", j.Setup, r.String())
		if err != nil || !r.Passed() {
			return dir, r, false, err
		}
	}
	r, err = j.check(ctx, dir)
	j.record("forge", what, j.Check, r.String())
	return dir, r, true, err
}

func (j *job) newWorkspace(ctx context.Context) (Run, error) {
	dir, r, checked, err := j.checkCopy(ctx, "check", j.source)
	if err != nil {
		return r, err
	} else if !checked {
		return r, refuse(SetupFailed, "the setup failed (if it downloads, a container needs --allow-sandbox-network): %s", tail(r.String(), 1000))
	}
	j.work = &workspace{dir: dir, written: map[string]bool{}}
	j.work.prepared, j.work.left, err = snapshot.Read(dir)
	if errors.Is(err, snapshot.ErrTooLarge) {
		return r, refuse(RepoTooLarge, "after the setup and the check, the copy is %v", err)
	}
	return r, err
}

// changes returns the source with the backend's changes, and what it made that no
// snapshot takes.
func (w *workspace) changes(source snapshot.Files) (snapshot.Files, []snapshot.Omission, error) {
	now, left, err := snapshot.Read(w.dir)
	if err != nil {
		return nil, nil, err
	}
	after := maps.Clone(source)
	for _, name := range snapshot.Changed(w.prepared, now) {
		_, staged := source[name]
		_, prepared := w.prepared[name]
		if file, exists := now[name]; !exists {
			delete(after, name)
		} else if w.written[name] || staged && (w.keepNewFiles || w.prepared[name] == source[name]) || w.keepNewFiles && !prepared {
			after[name] = file
		}
	}
	return after, slices.DeleteFunc(left, func(o snapshot.Omission) bool {
		_, staged := source[o.Path]
		return slices.Contains(w.left, o) || !staged && !w.keepNewFiles && !w.written[o.Path]
	}), nil
}

// judge checks the work with the gates and, if none objects, replays its patch.
func (j *job) judge(ctx context.Context) (*verdict, error) {
	if j.verdict != nil {
		return j.verdict, nil
	}
	v := new(verdict)
	after, left, err := j.work.changes(j.source)
	if err != nil {
		// The backend left it so, which is no fault of the sandbox.
		v.objections = []snapshot.Objection{{Code: snapshot.BadPatch, Message: "the changed copy cannot be read: " + err.Error()}}
	} else {
		gates := snapshot.Gates{Check: j.Check, Protect: j.Protect, Scope: j.Scope, Known: &j.secrets}
		v.patch, v.objections = gates.Judge(j.source, after, left)
		// A patch that would replace a file which was left out was never tried against it.
		v.changed = snapshot.Changed(j.source, after)
		for _, o := range j.result.LeftOut {
			if slices.ContainsFunc(v.changed, func(name string) bool { return file.Within("/"+o.Path, "/"+name) }) {
				v.objections = append(v.objections,
					snapshot.Objection{Code: snapshot.UnsafePath,
						Message: o.Path + " was left out of the copy, so a patch cannot write there"})
			}
		}
	}
	if len(v.objections) == 0 {
		if v.patched, err = j.source.Apply(v.patch); err != nil {
			return nil, err
		}
		v.replay = new(Run)
		if v.dir, *v.replay, _, err = j.checkCopy(ctx, "replay", v.patched); err != nil {
			return nil, err
		}
	}
	j.verdict = v
	return v, nil
}

func tail(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return "[…]" + text[len(text)-n:]
}

// Prepare writes files to a new folder and runs the setup there, for a caller that
// wants to try a repair's result itself.
func (o Options) Prepare(ctx context.Context, files snapshot.Files, dir string) error {
	if err := files.Write(dir); err != nil || o.Setup == "" {
		return err
	}
	if err := o.Sandbox.open(ctx); err != nil {
		return err
	}
	r, err := o.shell(ctx, dir, o.Setup)
	if err == nil && !r.Passed() {
		err = fmt.Errorf("the setup failed with exit %d", r.Exit)
	}
	return err
}
