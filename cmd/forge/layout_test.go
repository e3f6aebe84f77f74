package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/forge/forge/"

// layers lists every package from the top down. None may import one in a higher
// layer. CONTRIBUTING.md shows the same order.
var layers = []string{
	"cmd/forge examples examples/rod tools/gatesim tools/guardeval tools/rcaeval tools/releasescan tools/speed",
	"jobs/blob jobs/cluster jobs/cluster/clustertest jobs/incontainer jobs/server",
	"tune tune/attack tune/diagnose tune/repair tune/repair/bench tune/repair/permit tune/repair/snapshot",
	"authoring/audit authoring/doctor authoring/importer authoring/learn authoring/lint authoring/recorder authoring/scaffold examples/github-actions",
	"report report/viewer",
	"gate gate/bundle gate/history gate/prereg",
	`agents agents/agenttest agents/baseline agents/cdp agents/gateway agents/cdp/standin agents/llm agents/llm/llmtest agents/mcp agents/model
	 agents/stdio agents/strategy`,
	"experiments",
	"lab lab/miniwob lab/modelcalls lab/replay lab/scripted lab/waiver",
	"runs/calls runs/evidence runs/plan runs/runfolder runs/version",
	"rca",
	"environments executor improve mutate validator verifier",
	`score/metrics score/rows score/signin score/stats score/stray score/trap
	 sandbox sandbox/clock sandbox/container sandbox/container/containertest sandbox/mounts
	 sandbox/peer sandbox/proc sandbox/proc/supervisor
	 browser/cdpproxy browser/devtools browser/pagejs browser/remote browser/storagestate`,
	"benchmarks",
	`file file/chain file/scratch file/taskgrammar file/yamlfile
	 apps apps/admin apps/bank apps/files apps/kit apps/mail apps/shop`,
	"text/describe text/escape text/match text/modelapi text/prose text/operation text/redact text/refusal text/totp",
	"trial",
	"agent",
}

func shortName(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
}

// layerOf is -1 for a package that is not listed.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), shortName(path)) })
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-tags=all", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	var found []string
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		name, layer := shortName(words[0]), layerOf(words[0])
		found = append(found, name)
		if layer < 0 {
			t.Errorf("%s has no layer; add it to this test and to the map in CONTRIBUTING.md", name)
		}
		for _, imported := range words[1:] {
			host, _, _ := strings.Cut(imported, "/")
			switch {
			case name == "agent" && strings.Contains(host, "."):
				t.Errorf("agent imports %s, which is not in the standard library", imported)
			case strings.HasPrefix(imported, module) && layerOf(imported) >= 0 && layerOf(imported) < layer:
				t.Errorf("%s imports %s, which is above it", name, shortName(imported))
			}
		}
	}
	for name := range strings.FieldsSeq(strings.Join(layers, " ")) {
		if !slices.Contains(found, name) {
			t.Errorf("%s has a layer, but is no package", name)
		}
	}
}

func TestTheMapShowsEveryFolder(t *testing.T) {
	guide, err := os.ReadFile("../../CONTRIBUTING.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(strings.Join(layers, " ")) {
		folder, _, _ := strings.Cut(name, "/")
		if !strings.Contains(string(guide), "`"+folder) && !strings.Contains(string(guide), "`internal/"+folder+"`") {
			t.Errorf("CONTRIBUTING.md does not show %s", folder)
		}
	}
}
