package container

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// resolveWith resolves an image with an engine that says info about itself.
func resolveWith(t *testing.T, engine, info string) (Image, error) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	script := fmt.Sprintf("#!/bin/sh\n[ $1 = info ] && echo '%s' || echo %064d linux/amd64\n", info, 0)
	if err := os.WriteFile(filepath.Join(dir, engine), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return Resolve(t.Context(), "", "any")
}

func TestArgumentsFitWhatTheMachineAllows(t *testing.T) {
	defer func(real func() string) { delegatedControllers = real }(delegatedControllers)
	for _, c := range []struct {
		engine, info, delegated string
		limited, unlabelled     bool
	}{
		{"podman", "rootless=true selinux=false controllers=[cpu memory pids]", "", true, false},
		{"podman", "rootless=true selinux=true controllers=[cpuset memory pids]", "memory pids", false, true},
		{"podman", "rootless=true selinux=false controllers=[memory pids]", "cpu memory pids", true, false},
		{"podman", "rootless=false selinux=true controllers=[]", "", true, true},
		{"docker", "[name=rootless] memory=true pids=true cpu=false", "", false, false},
		{"docker", "[name=selinux] memory=true pids=true cpu=true", "", true, true},
	} {
		delegatedControllers = func() string { return c.delegated }
		image, err := resolveWith(t, c.engine, c.info)
		if err != nil {
			t.Fatal(err)
		}
		spec := Spec{Args: []string{"true"}, Limits: DefaultLimits(), Mounts: []Mount{{Source: "/own", Target: "/own"}}}
		args, err := image.runArgs("name", spec)
		line, caveats := strings.Join(args, " "), strings.Join(image.Caveats(), " ")
		if err != nil || strings.Contains(line, "--cpus=") != c.limited || strings.Contains(line, "label=disable") != c.unlabelled ||
			!strings.Contains(line, " --mount=type=bind,source=/own,target=/own,readonly ") {
			t.Errorf("%s: got %s, %v", c.info, line, err)
		}
		if strings.Contains(caveats, "no CPU limit") == c.limited || strings.Contains(caveats, "SELinux") != c.unlabelled {
			t.Errorf("%s: the caveats are %q", c.info, caveats)
		}
		spec.Limits.CPUs = 0.5
		if _, err := image.runArgs("name", spec); (err == nil) != c.limited {
			t.Errorf("%s: with a chosen CPU limit, got %v", c.info, err)
		}
	}
}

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
		_, err := resolveWith(t, c.engine, c.info)
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "cannot limit") {
			t.Errorf("%s with %s: got %v", c.engine, c.info, err)
		}
	}
}
