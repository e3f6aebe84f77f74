//go:build all

package main

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// The run folder is a small file system in a mount namespace of the test's own.
const fullDisk = `set -eu
mkdir disk
mount -t tmpfs -o size=64k tmpfs disk
run() { forge evaluate . --trials=12 --jobs=2 --screenshots=none --out disk/run --resume --agent=stdio -- sh -c "$1"; }
status=0
run "$1" || status=$?
echo "status $status"
mount -o remount,size=16m disk
run "$1"
cp -R disk/run run`

func TestAllFullDiskStopsTheRunAndLosesNothing(t *testing.T) {
	r := newFaultRun(t)
	r.addTask("go", "go", "fetch('/done')", "2m", nil)
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c", fullDisk, "sh", faultAgent)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, append(os.Environ(), "TMPDIR="+r.tmp), &output, &output
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	for _, want := range []string{"no space left on device", "status 4", "12 of 12 trials passed"} {
		if !bytes.Contains(output.Bytes(), []byte(want)) {
			t.Errorf("the output lacks %q:\n%s", want, &output)
		}
	}
	if rows := r.verified(&output); len(rows) != 12 {
		t.Errorf("got %d rows", len(rows))
	}
}
