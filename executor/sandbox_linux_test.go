//go:build all

package executor_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/sandbox/proc"
)

// asNobody runs a test again as a user for whom Chromium has a sandbox.
func asNobody(t *testing.T) {
	const nobody = 65534
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = "/", append(os.Environ(), "HOME=/nonexistent", "TMPDIR=/tmp")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("as the user nobody: %v\n%s", err, output)
	}
}

// hasProcess reports whether a browser of this test has a process with a text in
// its command line, and another in its status.
func hasProcess(argument, status string) bool {
	for _, pid := range proc.OwnProcesses() {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if bytes.Contains(command, []byte(argument)) && bytes.Contains(state, []byte(status)) {
			return true
		}
	}
	return false
}

// It needs a user for whom Chromium has a sandbox, and so user namespaces.
func TestAllNetworkAndDrawingLeaveTheMainProcess(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Parallel()
		asNobody(t)
		return
	}
	if !(executor.Config{}).SandboxesServices() {
		t.Fatal("the browser's sandboxes are turned off")
	}
	v := open(t, "Hello", executor.Options{})
	for !hasProcess("--type=gpu-process", "Seccomp:\t2") || !hasProcess("network.mojom.NetworkService", "") {
		if v.ctx.Err() != nil {
			t.Fatal("the browser lacks a sandboxed GPU process, or a process for the network")
		}
		time.Sleep(50 * time.Millisecond)
	}
	if (executor.Config{TrustedPages: true}).SandboxesServices() {
		t.Error("trusted pages do not get the faster browser")
	}
	t.Setenv("FORGE_BROWSER_SANDBOX", "pages")
	if (executor.Config{}).SandboxesServices() {
		t.Error("FORGE_BROWSER_SANDBOX=pages does not give the faster browser")
	}
}
