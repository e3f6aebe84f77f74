//go:build all

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/jobs/cluster/clustertest"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/container/containertest"
)

func TestAllGatewayUnderBubblewrap(t *testing.T) { runGatewayScript(t, "bubblewrap") }

func TestAllGatewayInAContainer(t *testing.T) {
	self, err := os.Executable() // for its shared libraries
	if err != nil {
		t.Fatal(err)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatal(err)
	}
	image := containertest.Image(t, append(containertest.Browser(), containertest.Libraries(self)...)...)
	// A rootless Podman keeps its images and its state in the real home's folders.
	runGatewayScript(t, "container", "IMAGE="+image, "XDG_RUNTIME_DIR="+os.Getenv("XDG_RUNTIME_DIR"),
		"XDG_DATA_HOME="+cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")))
}

func TestAllGatewayOnAWorkerUsesTheWorkersKey(t *testing.T) {
	t.Parallel()
	f := &fleet{T: t, dir: t.TempDir(), flags: []string{"--temporal", clustertest.Temporal(t), "--blobs", t.TempDir()}}
	functions, err := os.ReadFile(callScript)
	f.must(err)
	f.write("site/index.html", "<!doctype html>apple")
	f.write("say.yaml", "goal: Say the word.\nsite: {dir: site}\nsuccess: [{answer: {contains: apple}}]")
	f.write("agent.sh", "%s\ncall m && say apple", functions)
	provider := llmtest.StartProvider(t, nil)
	var env []string
	for name, value := range provider.Env() {
		env = append(env, name+"="+value)
	}
	f.worker(env, "--trust")
	f.expect(f.submit(strings.Fields("say.yaml --trials=1 --min-success=1 --out=run --gateway --agent=stdio -- bash agent.sh")...), 0, "")
	v, err := runfolder.Verify(t.Context(), filepath.Join(f.dir, "run"))
	f.must(err)
	if u := v.Rows[0].Usage; u.Requests != 1 || u.InputTokens != llmtest.InputTokens || len(provider.Calls()) != 1 {
		t.Errorf("the usage is %+v", u)
	}
}
