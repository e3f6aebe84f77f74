package benchmarks

import (
	"strings"
	"testing"
)

func TestAnEditCannotReachTheAppOrRunAScript(t *testing.T) {
	for path, want := range map[string]string{
		"/account/delete": "would reach the app", "javascript:alert(1)": "plain path", "//example.com/a": "plain path", "/a/../b": "plain path",
	} {
		_, err := Parse("t.yaml", []byte("goal: Go.\nsite: {builtin: shop}\nsuccess: [{declined: true}]\nmutant: {of: a, mutation: b, edits: [{kind: decoy, label: Go, path: '"+path+"'}]}"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
