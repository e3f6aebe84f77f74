package container

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
)

const (
	dockerFacts = "{{.SecurityOptions}} memory={{.MemoryLimit}} pids={{.PidsLimit}} cpu={{.CPUCfsQuota}}"
	podmanFacts = "cgroups={{.Host.CgroupsVersion}} rootless={{.Host.Security.Rootless}} " +
		"selinux={{.Host.Security.SELinuxEnabled}} controllers={{.Host.CgroupControllers}}"

	delegateCPU = "to allow it, put the lines [Service] and Delegate=cpu memory pids in " +
		"/etc/systemd/system/user@.service.d/delegate.conf, and log in again"
)

var (
	ignoresLimits = regexp.MustCompile(`(memory|pids)=false|cgroups=v1 rootless=true`)
	usesSELinux   = regexp.MustCompile(`selinux=true|name=selinux`)
	cpuController = regexp.MustCompile(`\bcpu\b`)
)

// checkEngine asks the engine whom to run as and what it can enforce. It refuses one that
// would only warn that it ignores the limits on memory and processes.
func (i *Image) checkEngine(ctx context.Context) error {
	format := podmanFacts
	if i.Engine == "docker" {
		format = dockerFacts
	}
	facts, err := engineOutput(ctx, i.Engine, "info", "--format", format)
	if err != nil {
		return err
	}
	if ignoresLimits.MatchString(facts) {
		return fmt.Errorf("%s cannot limit a container's memory and processes here; a rootless engine needs version 2 of cgroups for that", i.Engine)
	}
	// Under a rootless engine the caller is the container's root, and Podman is
	// rootless for everyone but root.
	i.user = "0:0"
	if i.Engine == "docker" && !strings.Contains(facts, "rootless") {
		i.user = fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid())
	}
	i.Unlabelled = usesSELinux.MatchString(facts)
	if i.Engine == "docker" {
		i.NoCPULimit = strings.Contains(facts, "cpu=false")
	} else if strings.Contains(facts, "rootless=true") {
		i.NoCPULimit = !cpuController.MatchString(facts + " " + delegatedControllers())
	}
	return nil
}

// delegatedControllers lists the cgroup controllers that systemd hands to this user. Podman
// reports those of the caller's own cgroup, which in a desktop's terminal are fewer.
var delegatedControllers = func() string {
	const path = "/sys/fs/cgroup/user.slice/user-%d.slice/user@%[1]d.service/cgroup.controllers"
	list, _ := os.ReadFile(fmt.Sprintf(path, os.Geteuid())) // without systemd there are none
	return string(list)
}

// Caveats say what the engine's containers go without on this machine, and why.
func (i Image) Caveats() (caveats []string) {
	if i.NoCPULimit {
		caveats = append(caveats, "the container has no CPU limit, since the cpu controller is not delegated to you; "+delegateCPU)
	}
	if i.Unlabelled {
		caveats = append(caveats, "the container runs without SELinux separation, which would need your files to be relabelled")
	}
	return caveats
}

// hostArgs are the arguments that depend on what the machine allows. Only the default
// CPU limit may be left out: one that the user chose holds, or nothing runs.
func (i Image) hostArgs(cpus float64) (args []string, err error) {
	if i.Unlabelled {
		args = append(args, "--security-opt=label=disable")
	}
	switch {
	case !i.NoCPULimit:
		args = append(args, fmt.Sprint("--cpus=", cpus))
	case cpus != DefaultLimits().CPUs:
		return nil, fmt.Errorf("%s cannot limit a container to %v CPUs, since the cpu controller is not delegated to you; %s",
			i.Engine, cpus, delegateCPU)
	}
	return args, nil
}
