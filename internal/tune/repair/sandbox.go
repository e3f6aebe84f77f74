package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/sandbox/proc"
)

// DefaultImage has a shell and the POSIX tools. It is never pulled unasked.
const DefaultImage = "docker.io/library/debian:stable-slim"

// Sandbox is where commands run. Each gets a private home and no variable unasked.
type Sandbox struct {
	// Local runs them on this machine as the user, which is no boundary.
	Local         bool
	Engine, Image string
	Network       bool
	// Limits bound each command. Only Time applies to a local one.
	Limits container.Limits
	// Env names the variables that commands get.
	Env []string

	image container.Image
}

// Run is how a command ended.
type Run struct {
	// Exit is -1 for a command that was killed.
	Exit     int  `json:"exit"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Output is the end of what it wrote.
	Output string `json:"output"`
}

// Passed reports whether the command succeeded.
func (r Run) Passed() bool { return r.Exit == 0 }

func (r Run) String() string {
	if r.TimedOut {
		return "ran out of time\n" + r.Output
	}
	return fmt.Sprintf("exit %d\n%s", r.Exit, r.Output)
}

func (s Sandbox) String() string {
	if s.Local {
		return "local"
	}
	network := "no network"
	if s.Network {
		network = "with network"
	}
	summary := fmt.Sprintf("container %s, %s", cmp.Or(s.image.ID, s.Image, DefaultImage), network)
	return strings.Join(append([]string{summary}, s.image.Caveats()...), "; ")
}

func (s *Sandbox) open(ctx context.Context) (err error) {
	if !s.Local {
		if s.image, err = container.Resolve(ctx, s.Engine, cmp.Or(s.Image, DefaultImage)); err != nil {
			return fmt.Errorf("%w; --container-image names another image, and --sandbox local needs none but is weaker", err)
		}
	}
	return nil
}

// run runs a command in a copy. An error is the sandbox's or the context's.
func (s Sandbox) run(ctx context.Context, dir string, args []string, variables ...string) (r Run, err error) {
	s.Limits.Time = cmp.Or(s.Limits.Time, 10*time.Minute)
	// Python trusts its cache by the second and the size, which a quick edit can both keep.
	variables = append(variables, "PYTHONDONTWRITEBYTECODE=1")
	if s.Local {
		return s.runLocally(ctx, dir, args, variables)
	}
	const mounted = "/repo"
	output := &proc.Tail{Max: sandbox.MaxOutput}
	r.Exit, err = s.image.Run(ctx, container.Spec{
		Args: args, Dir: mounted, Env: variables, Pass: s.Env, Network: s.Network, Limits: s.Limits,
		Mounts: []container.Mount{{Source: dir, Target: mounted, Writable: true}}, Stdout: output, Stderr: output,
	})
	if errors.Is(err, container.ErrTimeout) {
		r.Exit, r.TimedOut, err = -1, true, nil
	}
	r.Output = output.String()
	return r, err
}

func (s Sandbox) runLocally(ctx context.Context, dir string, args, variables []string) (r Run, err error) {
	p, err := sandbox.New(sandbox.Command{Args: args, Dir: dir, Env: s.Env})
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if err := p.Start(nil, nil, variables...); err != nil {
		return r, err
	}
	select {
	case <-p.Done():
	case <-time.After(s.Limits.Time):
		r.TimedOut = true
	case <-ctx.Done():
		return r, ctx.Err()
	}
	p.Stop(0)
	exit, failed := errors.AsType[*exec.ExitError](p.Wait())
	if r.TimedOut {
		r.Exit = -1
	} else if failed {
		r.Exit = exit.ExitCode()
	}
	r.Output = p.Output()
	return r, nil
}
