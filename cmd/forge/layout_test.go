package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/forge/forge/"

// layers lists packages from the bottom up. None may depend on one in a higher
// layer, not even through packages that are not listed.
var layers = [][]string{
	{"internal/file/chain", "internal/score/stats", "internal/sandbox", "internal/text/redact"},
	{"agent"},
	{"trial"},
	{"benchmarks"},
	{"mutate", "environments", "executor", "validator", "verifier", "rca", "improve"},
	{"internal/runs/evidence", "internal/runs/plan", "internal/runs/runfolder", "internal/lab"},
	{"experiments"},
	{"internal/agents/llm", "internal/agents/stdio", "internal/agents/mcp", "internal/agents/cdp"},
	{"internal/agents"},
	{"internal/report", "internal/jobs/server", "internal/jobs/cluster", "internal/tune/repair"},
	{"cmd/forge"},
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, strings.TrimPrefix(path, module)) })
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil || !strings.Contains(string(out), module+"agent ") {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		name, layer := strings.TrimPrefix(words[0], module), layerOf(words[0])
		if layer < 0 && !strings.HasPrefix(name, "internal/") && !strings.HasPrefix(name, "examples/") {
			t.Errorf("%s is a public package, so it needs a layer", name)
		}
		for _, dependency := range words[1:] {
			if layer >= 0 && layerOf(dependency) > layer {
				t.Errorf("%s depends on %s, which is above it", name, dependency)
			}
			host, _, _ := strings.Cut(dependency, "/")
			if name == "agent" && strings.Contains(host, ".") && !strings.HasPrefix(dependency, module) {
				t.Errorf("agent depends on %s, which is not in the standard library", dependency)
			}
		}
	}
}
