package snapshot

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Changed lists the paths that differ between two states.
func Changed(before, after Files) (names []string) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	return slices.DeleteFunc(both.Names(), func(name string) bool {
		old, was := before[name]
		now, is := after[name]
		return old == now && was == is
	})
}

// Diff is the patch between two states, as git apply reads it.
func Diff(before, after Files) string {
	var b strings.Builder
	for _, name := range Changed(before, after) {
		old, was := before[name]
		now, is := after[name]
		from, to := "a/"+name, "b/"+name
		fmt.Fprintf(&b, "diff --git %s %s\n", from, to)
		switch {
		case !was:
			from = "/dev/null"
			fmt.Fprintf(&b, "new file mode 100%o\n", uint32(now.Mode()))
		case !is:
			to = "/dev/null"
			fmt.Fprintf(&b, "deleted file mode 100%o\n", uint32(old.Mode()))
		case old.Executable != now.Executable:
			fmt.Fprintf(&b, "old mode 100%o\nnew mode 100%o\n", uint32(old.Mode()), uint32(now.Mode()))
		}
		b.WriteString(udiff.Unified(from, to, old.Text, now.Text))
	}
	return b.String()
}

// Apply returns the files as a patch from [Diff] leaves them.
func (f Files) Apply(patch string) (Files, error) {
	parts, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, err
	}
	patched := maps.Clone(f)
	for _, part := range parts {
		if part.IsDelete {
			delete(patched, part.OldName)
			continue
		}
		if !filepath.IsLocal(part.NewName) {
			return nil, fmt.Errorf("%q leaves the repository", part.NewName)
		}
		file := f[part.OldName]
		var text strings.Builder
		if err := gitdiff.Apply(&text, strings.NewReader(file.Text), part); err != nil {
			return nil, fmt.Errorf("%s: %w", part.NewName, err)
		}
		file.Text = text.String()
		if part.NewMode != 0 {
			file.Executable = part.NewMode&0o100 != 0
		}
		patched[part.NewName] = file
	}
	return patched, nil
}
