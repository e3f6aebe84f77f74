package environments

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/sandbox/proc"
	"github.com/forge/forge/internal/text/redact"
)

// stopGrace lets a site's command clean up what forge cannot, such as a container.
const stopGrace = 2 * time.Second

func checkCommand(task benchmarks.Task, command benchmarks.Command, opts Options) error {
	if !opts.Trust {
		return fmt.Errorf("%s would run %q on this machine; read the task, then pass --trust to allow it",
			command.Key, command.Args)
	}
	for _, name := range task.Site.Env {
		if _, ok := os.LookupEnv(name); !ok {
			return fmt.Errorf("site.env names %s, which is not set", name)
		}
	}
	if strings.Contains(command.Args[0], "${env:") {
		return nil // known once the task is resolved
	}
	if err := taskCommand(task, command.Args).Check(); err != nil {
		return fmt.Errorf("%s cannot start: %w", command.Key, err)
	}
	return nil
}

func taskCommand(task benchmarks.Task, args []string) sandbox.Command {
	return sandbox.Command{Args: args, Dir: task.Path(task.Site.Workdir), Env: task.Site.Env, Grace: stopGrace}
}

// startCommand runs the site's command and returns its address once it listens.
func (e *Env) startCommand(ctx context.Context, opts Options) (string, error) {
	port, err := reservePort()
	if err != nil {
		return "", err
	}
	e.onClose(func() { reservedPorts.Delete(port) })
	process, err := sandbox.New(taskCommand(e.task, e.task.Site.Command).Fill(map[string]string{"port": port}))
	if err != nil {
		return "", err
	}
	e.onClose(func() { _ = process.Close() }) // what is left goes with a later sweep

	hide := e.hideSiteVariables()
	if err := process.Start(nil, nil, "PORT="+port); err != nil {
		return "", unavailable("site.command cannot start: %v", err)
	}
	e.onClose(func() { process.Stop(stopGrace) })
	e.health.output = func() string {
		// Secrets go before the cut, which could otherwise leave half of one.
		end := proc.Tail{Max: 2000}
		_, _ = hide.WriteString(&end, process.Output())
		return "; its output ends:\n" + cmp.Or(end.String(), "(none)")
	}

	host, err := awaitPort(ctx, process, port, cmp.Or(opts.startTimeout, time.Minute))
	if err != nil {
		return "", unavailable("site.command %v%s", err, e.health.output())
	}
	go func() { e.fail("site.command ended during the trial (" + exitText(process) + ")") }()
	return "http://" + net.JoinHostPort(host, port), nil
}

// hideSiteVariables reports the secrets in site.env, and returns what takes them out of
// a command's output.
func (e *Env) hideSiteVariables() *strings.Replacer {
	var pairs []string
	for _, name := range e.task.Site.Env {
		if value := os.Getenv(name); redact.IsSecret(name, value) {
			pairs = append(pairs, value, "${env:"+name+"}")
			e.reportSecrets(value)
		}
	}
	return strings.NewReplacer(pairs...)
}

// awaitPort polls, since nothing signals that another process has begun to listen.
func awaitPort(ctx context.Context, process *sandbox.Process, port string, limit time.Duration) (host string, err error) {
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
		case <-process.Done():
			return "", fmt.Errorf("ended before it listened on port %s (%s)", port, exitText(process))
		case <-ctx.Done():
			return "", fmt.Errorf("did not listen on port %s within %s; give it {port} or have it read PORT", port, limit)
		}
	}
}

// exitText waits for the command to end.
func exitText(process *sandbox.Process) string {
	if err := process.Wait(); err != nil {
		return err.Error()
	}
	return "exit status 0; it must stay in the foreground"
}

var reservedPorts sync.Map

// reservePort picks a free port below those that the kernel hands out. Otherwise
// another trial's proxy could take it while the command is still starting.
func reservePort() (string, error) {
	count := sandbox.SitePorts
	if container.Inside() {
		count = sandbox.ClosedSitePorts
	}
	for range 100 {
		port := strconv.Itoa(sandbox.FirstSitePort + rand.IntN(count))
		if _, taken := reservedPorts.LoadOrStore(port, true); taken {
			continue
		}
		if probe, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, probe.Close()
		}
		reservedPorts.Delete(port)
	}
	return "", fmt.Errorf("found no free port from %d to %d for site.command", sandbox.FirstSitePort, sandbox.FirstSitePort+count-1)
}
