package executor

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestOnlyWhatIsStartedAsBatchHasThatPolicy(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var policies []string
	startChild := func() {
		const policyField = "41" // of proc_pid_stat(5)
		policy, err := exec.Command("cut", "-d", " ", "-f", policyField, "/proc/self/stat").Output()
		if err != nil {
			t.Error(err)
		}
		policies = append(policies, strings.TrimSpace(string(policy)))
	}
	asBatch(startChild)
	startChild()
	if got := strings.Join(policies, " "); got != "3 0" {
		t.Errorf("the policies are %s, want batch (3) and then normal (0)", got)
	}
}
