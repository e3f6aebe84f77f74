// Package clustertest starts the real servers that make test-all installs, on
// loopback and for the length of one test.
package clustertest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/forge/forge/internal/sandbox/proc"
)

// Temporal starts a development server, and returns its address.
func Temporal(t testing.TB) string {
	t.Helper()
	address := freeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	start(t, func() bool {
		return tool(t, "temporal", "operator", "namespace", "describe", "--namespace=default", "--address="+address).Run() == nil
	}, "temporal", "server", "start-dev", "--headless", "--ip="+host, "--port="+port, "--log-level=error",
		"--db-filename="+filepath.Join(t.TempDir(), "temporal.db"), "--sqlite-pragma=journal_mode=WAL", "--sqlite-pragma=synchronous=OFF",
		"--dynamic-config-value=frontend.enableServerVersionCheck=false")
	return address
}

// Bucket starts an S3-compatible server with the bucket "forge". It returns the
// variables that lead to it, and the folder in which it keeps the bucket.
func Bucket(t testing.TB) (env map[string]string, dir string) {
	t.Helper()
	address, root := freeAddress(t), t.TempDir()
	dir = filepath.Join(root, "forge")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	start(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, "rclone", "serve", "s3", root, "--addr="+address, "--auth-key=tester,tester-secret")
	return map[string]string{
		"AWS_ENDPOINT_URL_S3": "http://" + address, "AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "tester-secret", "AWS_SESSION_TOKEN": "",
	}, dir
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// tool gets none of the user's settings, which could lead it to another server.
func tool(t testing.TB, name string, args ...string) *exec.Cmd {
	_, here, _, _ := runtime.Caller(0)
	cmd := exec.Command(filepath.Join(here, "../../../../../.tools/cluster/bin", name), args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "TEMPORAL_VERSION_CHECK_DISABLED=true"}
	return cmd
}

func start(t testing.TB, ready func() bool, name string, args ...string) {
	t.Helper()
	cmd, output := tool(t, name, args...), &proc.Tail{Max: 4 << 10}
	cmd.Stdout, cmd.Stderr = output, output
	server, err := proc.Start(cmd)
	if err != nil {
		t.Fatalf("%v; make test-all installs it", err)
	}
	t.Cleanup(func() {
		server.Kill()
		if t.Failed() {
			t.Logf("%s wrote:\n%s", name, output)
		}
	})
	for deadline := time.After(3 * time.Minute); !ready(); {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-server.Done():
			t.Fatalf("%s ended: %s", name, output)
		case <-deadline:
			t.Fatalf("%s did not start: %s", name, output)
		}
	}
}
