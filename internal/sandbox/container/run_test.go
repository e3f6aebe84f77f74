//go:build all

package container

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/sandbox/container/containertest"
)

func testImage(t *testing.T) Image {
	t.Helper()
	image, err := Resolve(t.Context(), "podman", containertest.Image(t))
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestAllContainerHasOnlyWhatItWasGiven(t *testing.T) {
	input, out, home := filepath.Join(t.TempDir(), `a,b "c"`), t.TempDir(), t.TempDir()
	secret := filepath.Join(home, "secret")
	if err := errors.Join(os.WriteFile(input, []byte("given\n"), 0o600), os.WriteFile(secret, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	t.Setenv("PASSED", "passed")
	t.Setenv("KEPT", "kept")
	script := fmt.Sprintf(`cat /input -
echo "$SET $PASSED $KEPT."
try() { if (eval "$2") 2>/dev/null; then echo "$1 yes"; else echo "$1 no"; fi; }
try listener ': </dev/tcp/127.0.0.1/%d'
try home 'test -e %s'
try root 'touch /probe'
try input 'echo >>/input'
try tmp 'touch /tmp/probe'
try shm 'touch /dev/shm/probe'
try out 'touch /out/probe'
ls /sys/class/net
grep CapEff /proc/self/status
cd /sys/fs/cgroup
cat pids.max memory.max pids/pids.max memory/memory.limit_in_bytes 2>/dev/null
cat cpu.max cpu/cpu.cfs_quota_us 2>/dev/null | sed 's/ .*//'
exit 7`, listener.Addr().(*net.TCPAddr).Port, secret)
	var got strings.Builder
	status, err := testImage(t).Run(t.Context(), Spec{
		Args: []string{"bash", "-c", script}, Env: []string{"SET=set"}, Pass: []string{"PASSED"},
		Mounts: []Mount{{Source: input, Target: "/input"}, {Source: out, Target: "/out", Writable: true}},
		Limits: Limits{CPUs: 0.5, MemoryMB: 64, Processes: 50}, Stdin: strings.NewReader("typed\n"), Stdout: &got, Stderr: &got,
	})
	const want = "given\ntyped\nset passed .\nlistener no\nhome no\nroot no\ninput no\ntmp yes\nshm yes\nout yes\nlo\nCapEff:\t0000000000000000\n50\n67108864\n50000\n"
	if status != 7 || err != nil || got.String() != want {
		t.Errorf("got status %d, %v and\n%s\nwant 7 and\n%s", status, err, &got, want)
	}
	if _, err := os.Stat(filepath.Join(out, "probe")); err != nil {
		t.Error(err)
	}
}

// This machine may have neither SELinux nor a rootless engine, but Podman must take the arguments for both.
func TestAllContainerRunsUnlabelledAndWithoutACPULimit(t *testing.T) {
	image := testImage(t)
	image.Unlabelled, image.NoCPULimit = true, true
	var got strings.Builder
	script := "cd /sys/fs/cgroup; cat pids.max pids/pids.max cpu.max cpu/cpu.cfs_quota_us 2>/dev/null | sed 's/^max.*/-1/'"
	_, err := image.Run(t.Context(), Spec{Args: []string{"sh", "-c", script}, Limits: Limits{Processes: 50}, Stdout: &got})
	if err != nil || strings.TrimSuffix(got.String(), "-1\n") != "50\n" {
		t.Errorf("got %q and %v, want a limit of 50 processes and none on CPUs", &got, err)
	}
}

// sleeper starts a container that ignores SIGTERM, and returns its id once it runs.
func sleeper(ctx context.Context, t *testing.T, image Image) (id string, ended <-chan error) {
	t.Helper()
	from, to := io.Pipe()
	done := make(chan error, 1)
	go func() {
		_, err := image.Run(ctx, Spec{Args: []string{"sh", "-c", "cat /etc/hostname; echo; sleep 600"}, Stdout: to, Grace: time.Second})
		to.CloseWithError(err)
		done <- err
	}()
	id, err := bufio.NewReader(from).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(io.Discard, from) }()
	return strings.TrimSpace(id), done
}

func TestAllTimeoutAndCancelRemoveTheirOwnContainerAlone(t *testing.T) {
	image := testImage(t)
	listed := func(filter string) string {
		return containertest.Output(t, "podman", "ps", "--all", "--quiet", "--filter="+filter)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	bystander, ended := sleeper(ctx, t, image)

	// The first limit is over before the container exists.
	for _, limit := range []time.Duration{time.Millisecond, 2 * time.Second} {
		mark := t.TempDir()
		_, err := image.Run(t.Context(), Spec{Args: []string{"sleep", "600"}, Mounts: []Mount{{Source: mark, Target: mark}}, Limits: Limits{Time: limit}})
		if !errors.Is(err, ErrTimeout) || err.Error() != ErrTimeout.Error() || listed("volume="+mark) != "" {
			t.Errorf("after %s: got %v, with %q left", limit, err, listed("volume="+mark))
		}
	}
	if listed("id="+bystander) == "" {
		t.Error("another container was removed")
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || listed("id="+bystander) != "" {
		t.Errorf("got %v, with %q left", err, listed("id="+bystander))
	}
}

func TestAllMissingImageOrProgramIsAnError(t *testing.T) {
	_, err := Resolve(t.Context(), "podman", "localhost/forge-test:missing")
	if err == nil || !strings.Contains(err.Error(), "build or pull it") {
		t.Errorf("got %v", err)
	}
	if _, err := testImage(t).Run(t.Context(), Spec{Args: []string{"no-such-program"}}); err == nil || !strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("got %v", err)
	}
}
