// Package container runs one command in a locked-down container, through Podman
// or Docker. It never pulls an image, and never runs anything on the host in a
// container's place.
package container

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/sandbox/proc"
	"github.com/forge/forge/trial"
)

// engineTimeout bounds an engine's answer to anything but running a container.
const engineTimeout = 2 * time.Minute

// engineNames lists the engines in the order in which they are asked for an image.
var engineNames = []string{"podman", "docker"}

// Image is an image that an engine holds.
type Image struct {
	// Engine is "podman" or "docker".
	Engine string
	// ID is "sha256:" and the digest. Unlike a tag, it cannot come to mean another image.
	ID string
	// Platform is as Go writes it, such as "linux/amd64".
	Platform string
	// NoCPULimit says that the engine may not limit a container's share of CPUs.
	NoCPULimit bool
	// Unlabelled says that SELinux is on, and so its separation is turned off for the
	// container. With it, a container could read a mount only after its files were
	// relabelled for good, and could not connect to a socket of the host's.
	Unlabelled bool

	// user is whom commands run as, so that what they write is the caller's.
	user string
}

var inspected = regexp.MustCompile(`^(?:sha256:)?([0-9a-f]{64}) (\S+)$`)

// Resolve finds a local image. Without an engine's name, it takes the first of
// [engineNames] that has it.
func Resolve(ctx context.Context, engine, name string) (Image, error) {
	engines := engineNames
	if engine != "" {
		if !slices.Contains(engines, engine) {
			return Image{}, fmt.Errorf("there is no container engine %q; use podman or docker", engine)
		}
		engines = []string{engine}
	}
	var failures []error
	for _, engine := range engines {
		if _, err := exec.LookPath(engine); err != nil {
			continue
		}
		image, err := inspect(ctx, engine, name)
		if err == nil {
			err = image.checkEngine(ctx)
			return image, err
		}
		failures = append(failures, err)
	}
	if failures == nil {
		return Image{}, fmt.Errorf("the image %q needs a container engine: install %s", name, strings.Join(engines, " or "))
	}
	return Image{}, fmt.Errorf("the image %q is not available; build or pull it first, and check that the engine runs\n%w", name, errors.Join(failures...))
}

func inspect(ctx context.Context, engine, name string) (Image, error) {
	out, err := engineOutput(ctx, engine, "image", "inspect", "--format", "{{.Id}} {{.Os}}/{{.Architecture}}", "--", name)
	if err != nil {
		return Image{}, err
	}
	fields := inspected.FindStringSubmatch(out)
	if fields == nil {
		return Image{}, fmt.Errorf("%s: %.200q is no image id", engine, out)
	}
	return Image{Engine: engine, ID: "sha256:" + fields[1], Platform: fields[2]}, nil
}

func command(engine string, args ...string) *exec.Cmd {
	// crun, Podman's default, refuses a machine with both versions of cgroups.
	if _, err := os.Stat("/sys/fs/cgroup/unified"); err == nil && engine == "podman" {
		if _, err := exec.LookPath("runc"); err == nil {
			args = append([]string{"--runtime", "runc"}, args...)
		}
	}
	return exec.Command(engine, args...)
}

// engineOutput runs a short command of the engine's, out of reach of the terminal's Ctrl-C.
func engineOutput(ctx context.Context, engine string, args ...string) (string, error) {
	var out bytes.Buffer
	stderr := proc.Tail{Max: 1000}
	cmd := command(engine, args...)
	cmd.Stdout, cmd.Stderr = &out, &stderr
	// Rootless Podman leaves a process that all of the user's containers need.
	client, err := proc.Options{SpareDaemons: true}.Start(cmd)
	if err != nil {
		return "", err
	}
	defer client.Kill()
	select {
	case <-client.Done():
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(engineTimeout):
		return "", fmt.Errorf("%s gave no answer in %s", engine, engineTimeout)
	}
	if err := client.Wait(); err != nil {
		return "", fmt.Errorf("%s: %s", engine, cmp.Or(stderr.String(), err.Error()))
	}
	return strings.TrimSpace(out.String()), nil
}

// BoundaryVariable tells forge in a container which one it is in.
const BoundaryVariable = "FORGE_CONTAINER"

// Inside reports whether this process runs an evaluation in a container that forge started.
func Inside() bool { return os.Getenv(BoundaryVariable) != "" }

// Boundary describes the container that this process is [Inside].
func Boundary() (trial.Boundary, error) {
	var b trial.Boundary
	if json.Unmarshal([]byte(os.Getenv(BoundaryVariable)), &b) != nil || b.Kind != trial.InContainer {
		return b, fmt.Errorf("the variable %s is forge's own; unset it", BoundaryVariable)
	}
	return b, nil
}
