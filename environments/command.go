package environments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/proc"
	"github.com/forge/forge/internal/redact"
)

// stopGrace lets a site's command clean up what forge cannot, such as a container.
const stopGrace = 2 * time.Second

func checkCommand(task benchmarks.Task, opts Options) error {
	if !opts.Trust {
		return fmt.Errorf("site.command would run %q on this machine; read the task, then pass --trust to allow it", task.Site.Command)
	}
	for _, name := range task.Site.Env {
		if _, ok := os.LookupEnv(name); !ok {
			return fmt.Errorf("site.env names %s, which is not set", name)
		}
	}
	program := task.Site.Command[0]
	if strings.Contains(program, "${env:") {
		return nil // known once the task is resolved
	}
	if strings.Contains(program, "/") && program[0] != '/' {
		program = filepath.Join(task.Path(task.Site.Workdir), program)
		if program[0] != '/' {
			program = "./" + program
		}
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("site.command cannot start: %w", err)
	}
	return nil
}

// startCommand runs the site's command and returns its address once it listens.
func (e *Env) startCommand(ctx context.Context, opts Options) (string, error) {
	port, err := reservePort()
	if err != nil {
		return "", err
	}
	e.onClose(func() { reservedPorts.Delete(port) })
	home, err := os.MkdirTemp("", "forge-site-")
	if err != nil {
		return "", err
	}
	e.onClose(func() { _ = os.RemoveAll(home) })

	var args []string
	for _, arg := range e.task.Site.Command {
		args = append(args, strings.ReplaceAll(arg, "{port}", port))
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = e.task.Path(e.task.Site.Workdir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home}
	var hide []string
	for _, name := range e.task.Site.Env {
		value := os.Getenv(name)
		cmd.Env = append(cmd.Env, name+"="+value)
		if redact.IsSecret(name, value) {
			hide = append(hide, value, "${env:"+name+"}")
			e.secrets.add(value)
		}
	}
	cmd.Env = append(cmd.Env, "PORT="+port)
	output := &proc.Tail{Max: 2000}
	cmd.Stdout, cmd.Stderr = output, output
	tree, err := proc.Start(cmd)
	if err != nil {
		return "", unavailable("site.command cannot start: %v", err)
	}
	e.onClose(func() { tree.Stop(stopGrace) })
	e.health.output = func() string {
		text := strings.NewReplacer(hide...).Replace(output.String())
		return "; its output ends:\n" + cmp.Or(text, "(none)")
	}

	host, err := awaitPort(ctx, tree, port, cmp.Or(opts.StartTimeout, time.Minute))
	if err != nil {
		return "", unavailable("site.command %v%s", err, e.health.output())
	}
	go func() {
		<-tree.Done()
		e.fail("site.command ended during the trial (" + exitText(tree) + ")")
	}()
	return "http://" + net.JoinHostPort(host, port), nil
}

// awaitPort polls, since nothing signals that another process has begun to listen.
func awaitPort(ctx context.Context, tree *proc.Tree, port string, limit time.Duration) (host string, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		for _, host := range loopbacks {
			if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
				_ = conn.Close()
				return host, nil
			}
		}
		select {
		case <-time.After(pause):
		case <-tree.Done():
			return "", fmt.Errorf("ended before it listened on port %s (%s)", port, exitText(tree))
		case <-ctx.Done():
			return "", fmt.Errorf("did not listen on port %s within %s; give it {port} or have it read PORT", port, limit)
		}
	}
}

func exitText(tree *proc.Tree) string {
	if err := tree.Wait(); err != nil {
		return err.Error()
	}
	return "exit status 0; it must stay in the foreground"
}

var reservedPorts sync.Map

// reservePort picks a free port below those that the kernel hands out. Otherwise
// another trial's proxy could take it while the command is still starting.
func reservePort() (string, error) {
	for range 100 {
		port := strconv.Itoa(20000 + rand.IntN(12000))
		if _, taken := reservedPorts.LoadOrStore(port, true); taken {
			continue
		}
		if probe, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, probe.Close()
		}
		reservedPorts.Delete(port)
	}
	return "", errors.New("found no free port from 20000 to 31999 for site.command")
}
