// Package sandbox runs an agent's or a site's command apart from the user's own
// files and variables. On the host that prevents accidents, and stops no
// attacker; under [Bubblewrap] the kernel holds the command to it.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/sandbox/peer"
	"github.com/forge/forge/internal/sandbox/proc"
)

// MaxOutput is how many bytes of a command's output are kept, from its end.
const MaxOutput = 64 << 10

// Command is a program to start once for each trial.
type Command struct {
	Args []string
	// Dir is where it runs. Empty means forge's own working folder.
	Dir string
	// Env names the variables that it gets, besides PATH and forge's own.
	Env []string
	// Confine, if set, is the boundary around it.
	Confine *Bubblewrap
	// Grace is how long it has between SIGTERM and its end, if forge is killed.
	Grace time.Duration
}

// Check reports why the command could not be started, if that is plain already.
func (c Command) Check() error {
	if _, err := c.program(); err != nil {
		return err
	}
	return c.checkPlaceholders()
}

func (c Command) program() (string, error) {
	if len(c.Args) == 0 {
		return "", errors.New("the agent has no command; give one after --")
	}
	name := c.Args[0]
	if strings.ContainsRune(name, filepath.Separator) && !filepath.IsAbs(name) {
		var err error
		if name, err = filepath.Abs(filepath.Join(c.Dir, name)); err != nil {
			return "", err
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("the command %q cannot be run: %w", c.Args[0], errors.Unwrap(err))
	}
	return path, nil
}

// Process is one run of a command.
type Process struct {
	// Dir is a private folder that lasts until Close, for files that forge and the
	// command exchange.
	Dir string

	scratch *scratch.Dir
	command Command
	env     []string
	tree    *proc.Tree
	output  proc.Tail
	// revoke takes back the command's right to its trial's endpoint.
	revoke func()
}

var privateFolders = []struct{ variable, folder string }{
	{"HOME", "home"}, {"TMPDIR", "tmp"}, {"XDG_RUNTIME_DIR", "run"}, {"XDG_CONFIG_HOME", "home/.config"},
	{"XDG_CACHE_HOME", "home/.cache"}, {"XDG_DATA_HOME", "home/.local/share"}, {"XDG_STATE_HOME", "home/.local/state"},
}

// New prepares the private folders of one run. The caller must call Close.
func New(c Command) (*Process, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	p := &Process{Dir: dir.Path, scratch: dir, command: c, output: proc.Tail{Max: MaxOutput}}
	for _, private := range privateFolders {
		path := filepath.Join(p.Dir, private.folder)
		if err := os.MkdirAll(path, 0o700); err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.env = append(p.env, private.variable+"="+path)
	}
	// The last value of a name counts, so a user can pass a real HOME on purpose.
	for _, name := range append([]string{"PATH"}, c.Env...) {
		if value, set := os.LookupEnv(name); set {
			p.env = append(p.env, name+"="+value)
		}
	}
	return p, nil
}

// Start starts the command with forge's own variables, given as "NAME=value". A
// nil stdin is empty, and a nil stdout joins the standard error in Output.
func (p *Process) Start(stdin, stdout *os.File, variables ...string) error {
	path, err := p.command.program()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: path, Args: p.command.Args, Dir: p.command.Dir, Env: append(p.env, variables...)}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if stdin != nil {
		cmd.Stdin = stdin
	}
	if stdout != nil {
		cmd.Stdout = stdout
	}
	if p.command.Confine != nil {
		return p.startConfined(cmd, variables)
	}
	// The command may connect before its start has been reported here.
	started := make(chan struct{})
	defer close(started)
	if endpoint, _ := endpointAndUploads(variables); endpoint != "" {
		p.revoke = peer.Invite(endpoint, func() []int {
			<-started
			if p.tree == nil {
				return nil
			}
			return p.tree.Members()
		})
	}
	p.tree, err = proc.Options{Grace: p.command.Grace}.Start(cmd)
	return err
}

// PID is the id of the process that all of the started command's descend from.
func (p *Process) PID() int { return p.tree.PID() }

// Wait waits for the command, and returns its failure.
func (p *Process) Wait() error { return p.tree.Wait() }

// Stop asks the command to end, gives it up to grace, and then ends its whole tree.
func (p *Process) Stop(grace time.Duration) { p.tree.Stop(grace) }

// Done is closed once the command has exited.
func (p *Process) Done() <-chan struct{} { return p.tree.Done() }

// End gives the command up to grace to exit by itself, and then ends its whole
// process tree. It returns the command's failure only if it did exit by itself.
func (p *Process) End(grace time.Duration) error {
	defer p.tree.Kill()
	select {
	case <-p.tree.Done():
	case <-time.After(grace):
	}
	select {
	case <-p.tree.Done():
		if exit, failed := errors.AsType[*exec.ExitError](p.tree.Wait()); failed {
			return exit
		}
	default:
	}
	return nil
}

// Output is the end of what the command wrote.
func (p *Process) Output() string { return p.output.String() }

// Close ends the process tree and removes the private folders.
func (p *Process) Close() error {
	if p.tree != nil {
		p.tree.Kill()
	}
	if p.revoke != nil {
		p.revoke()
	}
	return p.scratch.Remove()
}
