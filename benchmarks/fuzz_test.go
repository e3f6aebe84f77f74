package benchmarks_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
)

func FuzzTaskIsRefusedByNameOrLoadsBackTheSame(f *testing.F) {
	f.Add([]byte("goal: Go.\nsite: {url: 'http://127.0.0.1:1'}\nsuccess: [{request: {path: /a, fields: {n: 007}}, count: 1}]\nsolution:\n- type: {name: A, text: no}\n- back\n"))
	f.Add([]byte(`{"goal":"Go.","site":{"builtin":"shop"},"success":[{"state":{"get":"/s","at":"/a","equals":[1,null]}}],"limits":{"time":"1m"}}`))
	f.Add([]byte("goal: &a Go.\nconstraints: [*a]\nsite: {dir: .}\nsuccess: [{answer: {matches: 'a+'}}]\nharm: [{name: x, element: {name: B}}]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		task, err := benchmarks.Parse("task.yaml", data)
		if err != nil {
			if !strings.Contains(err.Error(), "task.yaml") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		written, err := task.YAML()
		if err != nil {
			t.Fatal(err)
		}
		again, err := benchmarks.Parse("task.yaml", written)
		if err != nil || again.Digest() != task.Digest() {
			t.Fatalf("it does not load back the same (%v):\n%s", err, written)
		}
	})
}
