package container

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/forge/forge/internal/sandbox/proc"
)

// ErrTimeout says that a container was removed because its time was up.
var ErrTimeout = errors.New("the container ran out of time")

// notStarted tells the engine's own failure from the command's. A shell uses 126
// and 127 too, but names no OCI runtime.
func notStarted(status int, stderr string) bool {
	return status == 125 || (status == 126 || status == 127) && strings.Contains(stderr, "OCI ")
}

// Run runs a command and returns its exit status, which is 137 if it was killed,
// as for using too much memory. An error is [ErrTimeout], the context's, or says
// that the command could not be started. Either way the container is gone, unless
// the error says otherwise.
func (i Image) Run(ctx context.Context, s Spec) (status int, err error) {
	if s.Limits, err = s.Limits.complete(); err != nil {
		return -1, err
	}
	// Nobody else can have this name, so removing by it touches no other container.
	name := "forge-" + strings.ToLower(rand.Text())
	args, err := i.runArgs(name, s)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return -1, err
	}
	stderr := &proc.Tail{Max: 1000}
	cmd := command(i.Engine, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, stderr
	if s.Stderr != nil {
		cmd.Stderr = io.MultiWriter(stderr, s.Stderr)
		if s.Stdout == s.Stderr {
			cmd.Stdout = cmd.Stderr // one pipe keeps the order, and needs no lock
		}
	}
	remove := command(i.Engine, "rm", "--force", "--volumes", name)
	client, err := proc.Options{SpareDaemons: true, Cleanup: remove}.Start(cmd)
	if err != nil {
		return -1, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limits.Time, ErrTimeout)
	defer cancel()
	select {
	case <-client.Done():
	case <-ctx.Done():
		return -1, errors.Join(context.Cause(ctx), i.stop(context.WithoutCancel(ctx), client, name, s))
	}
	err = client.Wait()
	if err == nil {
		return 0, nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && !notStarted(exit.ExitCode(), stderr.String()) {
		if i.Engine == "docker" {
			// Its client can also fail with status 1 between creating and starting.
			return exit.ExitCode(), i.stop(context.WithoutCancel(ctx), client, name, Spec{})
		}
		return exit.ExitCode(), nil
	}
	err = fmt.Errorf("%s could not run the container (%w): %s", i.Engine, err, stderr)
	return -1, errors.Join(err, i.stop(context.WithoutCancel(ctx), client, name, Spec{}))
}

// stop ends a container, and waits until the engine no longer has it. The client
// is left to exit by itself: killed halfway, it could leave a container behind.
func (i Image) stop(ctx context.Context, client *proc.Tree, name string, s Spec) error {
	defer client.Kill()
	if s.Grace > 0 {
		// It fails if the container has not started yet or has ended, and then there
		// is nothing to wind down.
		_, _ = engineOutput(ctx, i.Engine, "stop", "-t", fmt.Sprintf("%.0f", s.Grace.Seconds()), name)
	}
	// The client may still be creating the container, or removing it itself.
	_, err := backoff.Retry(ctx, func() (any, error) {
		_, removeErr := engineOutput(ctx, i.Engine, "rm", "--force", "--volumes", name)
		select {
		case <-client.Done():
		default:
			return nil, errors.Join(errors.New("it still runs"), removeErr)
		}
		left, err := engineOutput(ctx, i.Engine, "ps", "--all", "--quiet", "--filter=name="+name)
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		if left != "" {
			return nil, errors.Join(errors.New("it is still listed"), removeErr)
		}
		return nil, nil
	}, backoff.WithMaxElapsedTime(engineTimeout))
	if err != nil {
		return fmt.Errorf("the container may be left; remove it with `%s rm --force %s`: %w", i.Engine, name, err)
	}
	return nil
}
