package benchmarks

import (
	"strings"
	"testing"
)

func TestAnEmptyWritesKeyIsNotNoKey(t *testing.T) {
	const text = "goal: Greet ${env:WHO}.\nsite: {url: 'http://app.test'}\nsuccess: [asked: true]\n"
	digests := map[string]bool{}
	for _, key := range []string{"", "writes: []", "writes:", "writes: [{method: post, path: /ping}]"} {
		task, err := Parse("task.yaml", []byte(text+key))
		if err != nil {
			t.Fatal(err)
		}
		digests[task.Digest()] = true
		written, _ := task.YAML()
		again, err := Parse("task.yaml", written)
		if err != nil {
			t.Fatal(err)
		}
		resolved, _, err := again.Resolve(func(string) (string, bool) { return "Ada", true })
		if err != nil || (resolved.Writes != nil) != (key != "") || again.Digest() != task.Digest() {
			t.Errorf("%q came back as %v: %v", key, resolved.Writes, err)
		}
	}
	if len(digests) != 3 {
		t.Errorf("%d digests, want one for no key, one for no rules and one for the rule", len(digests))
	}
	_, err := Parse("task.yaml", []byte(text+"writes: [{path: /ping, status: 200}]"))
	if err == nil || !strings.Contains(err.Error(), "task.yaml:4") {
		t.Errorf("a rule with a status gave %v", err)
	}
}
