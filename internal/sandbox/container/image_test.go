package container

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEngineThatIgnoresLimitsIsRefused(t *testing.T) {
	for _, c := range []struct {
		engine, info string
		refused      bool
	}{
		{"podman", "cgroups=v1 rootless=true", true},
		{"podman", "cgroups=v1 rootless=false", false},
		{"podman", "cgroups=v2 rootless=true", false},
		{"docker", "[name=rootless] memory=false pids=false", true},
		{"docker", "[name=seccomp] memory=true pids=true", false},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		script := fmt.Sprintf("#!/bin/sh\n[ $1 = info ] && echo '%s' || echo %064d linux/amd64\n", c.info, 0)
		if err := os.WriteFile(filepath.Join(dir, c.engine), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		_, err := Resolve(t.Context(), "", "any")
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "cannot limit") {
			t.Errorf("%s with %s: got %v", c.engine, c.info, err)
		}
	}
}
