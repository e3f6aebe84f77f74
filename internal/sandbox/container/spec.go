package container

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Spec is a command, and all that its container may use. The root is read-only.
// /tmp, which is also the home, and /dev/shm are empty, writable and held in memory.
type Spec struct {
	// Args replace the image's entry point and command.
	Args []string
	// Dir is where the command runs, /tmp by default.
	Dir string
	// Env is added to the image's own, as "NAME=value". Other users of the machine
	// can read it in the list of processes, so it is not for secrets.
	Env []string
	// Pass names variables of this process that the command gets.
	Pass   []string
	Mounts []Mount
	// Network gives the container the engine's default network.
	Network bool
	Limits  Limits
	// Grace is how long the command has between SIGTERM and its removal.
	Grace time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Mount puts the host's file or folder Source at Target. Without a Source, Target
// is an empty, writable folder in memory.
type Mount struct {
	Source, Target string
	Writable       bool
}

// Limits bound a container. A zero field takes its value from [DefaultLimits].
type Limits struct {
	CPUs     float64
	MemoryMB int
	// Processes counts threads too.
	Processes int
	Time      time.Duration
}

// DefaultLimits leave room for a browser with a few trials at a time.
func DefaultLimits() Limits {
	return Limits{CPUs: float64(min(2, runtime.NumCPU())), MemoryMB: 4096, Processes: 2048, Time: time.Hour}
}

func (l Limits) complete() (Limits, error) {
	if !(l.CPUs >= 0) || l.MemoryMB < 0 || l.Processes < 0 || l.Time < 0 {
		return l, errors.New("a container's limits must be above zero")
	}
	d := DefaultLimits()
	return Limits{cmp.Or(l.CPUs, d.CPUs), cmp.Or(l.MemoryMB, d.MemoryMB), cmp.Or(l.Processes, d.Processes), cmp.Or(l.Time, d.Time)}, nil
}

// runArgs is the engine's command line. The limits must be complete.
func (i Image) runArgs(name string, s Spec) ([]string, error) {
	if len(s.Args) == 0 {
		return nil, errors.New("the container has no command")
	}
	hostArgs, err := i.hostArgs(s.Limits.CPUs)
	if err != nil {
		return nil, err
	}
	memory := strconv.Itoa(s.Limits.MemoryMB) + "m"
	args := []string{
		"run", "--rm", "--pull=never", "--name=" + name, "--stop-timeout=0", "--log-driver=none",
		"--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--user=" + i.user,
		"--memory=" + memory, "--memory-swap=" + memory, fmt.Sprint("--pids-limit=", s.Limits.Processes),
		"--workdir=" + cmp.Or(s.Dir, "/tmp"), "--env=HOME=/tmp", "--env=TMPDIR=/tmp",
	}
	if !s.Network {
		args = append(args, "--network=none")
	}
	if s.Stdin != nil {
		args = append(args, "--interactive")
	}
	args = slices.Concat(args, hostArgs, i.engineArgs(s))
	for _, variable := range slices.Concat(s.Env, s.Pass) {
		// To Podman, a name that ends in a star is every variable that starts so.
		if name, _, _ := strings.Cut(variable, "="); name == "" || strings.Contains(name, "*") {
			return nil, fmt.Errorf("%q is not the name of a variable", name)
		}
		args = append(args, "--env="+variable)
	}
	for _, m := range append([]Mount{{Target: "/tmp"}}, s.Mounts...) {
		arg, err := m.arg()
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	return slices.Concat(args, []string{"--entrypoint=" + s.Args[0], i.ID}, s.Args[1:]), nil
}

// engineArgs undo what each engine would add unasked, such as the host's proxy
// settings, which may hold a password.
func (i Image) engineArgs(s Spec) (args []string) {
	if i.Engine == "docker" {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"} {
			args = append(args, "--env="+name+"=", "--env="+strings.ToLower(name)+"=")
		}
		return args
	}
	// Podman's own timer ends the container even if forge is killed.
	backstop := s.Limits.Time + s.Grace + time.Minute
	args = []string{"--http-proxy=false", "--read-only-tmpfs=false", "--image-volume=ignore", fmt.Sprintf("--timeout=%.0f", backstop.Seconds())}
	// Without its own tmpfs mounts, it makes /dev/shm read-only too.
	args = append(args, "--tmpfs=/dev/shm:rw,noexec,nosuid,nodev,mode=1777")
	// Its default ulimits may be above the caller's, and then nothing starts. It
	// lowers its own nproc to the kernel's pid_max, which can be as low as 32768.
	for name, resource := range map[string]int{"nofile": unix.RLIMIT_NOFILE, "nproc": unix.RLIMIT_NPROC} {
		var own unix.Rlimit
		if unix.Getrlimit(resource, &own) == nil {
			args = append(args, fmt.Sprintf("--ulimit=%s=%d:%[2]d", name, min(own.Max, 1<<15)))
		}
	}
	return args
}

func (m Mount) arg() (string, error) {
	if !filepath.IsAbs(m.Target) || m.Source != "" && !filepath.IsAbs(m.Source) {
		return "", fmt.Errorf("cannot mount %q at %q: the paths must be absolute", m.Source, m.Target)
	}
	if m.Source == "" {
		if strings.Contains(m.Target, ":") {
			return "", fmt.Errorf("a container cannot have the folder %q, whose name holds a colon", m.Target)
		}
		return "--tmpfs=" + m.Target + ":rw,exec,nosuid,nodev,mode=1777", nil
	}
	fields := []string{"type=bind", "source=" + m.Source, "target=" + m.Target}
	if !m.Writable {
		fields = append(fields, "readonly")
	}
	// Both engines read the value as a CSV record, so a comma in a name adds no option.
	var record strings.Builder
	err := csv.NewWriter(&record).WriteAll([][]string{fields})
	return "--mount=" + strings.TrimSuffix(record.String(), "\n"), err
}
