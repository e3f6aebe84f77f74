// Package sandbox runs an agent's or a site's command apart from the user's own
// files and variables. On the host that prevents accidents, and stops no
// attacker; under [Bubblewrap] the kernel holds the command to it.
package sandbox

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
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
	// KeepFromSites closes the ports of sites' commands to it, where it shares their network.
	KeepFromSites bool
	// Grace is how long it has between SIGTERM and its end, if forge is killed.
	Grace time.Duration
	// Gateway is set if it calls its model through forge.
	Gateway Gateway
}

// Gateway is a trial's endpoint for model calls, which even a confined command can reach.
type Gateway struct {
	Address string
	// Variables point the command at it, as "NAME=value".
	Variables []string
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
	// Tree is nil until Start.
	*proc.Tree
	// Dir is a private folder that lasts until Close, for files that forge and the
	// command exchange.
	Dir string

	scratch *scratch.Dir
	command Command
	env     []string
	output  proc.Tail
	// stdout is nil unless [Process.KeepStdout] was called.
	stdout *proc.Tail
	spares spares
	// revoke takes back the command's right to its trial's endpoint.
	revoke func()
}

const tempFolder = "tmp"

var privateFolders = []struct{ variable, folder string }{
	{"HOME", "home"}, {"TMPDIR", tempFolder}, {"XDG_RUNTIME_DIR", "run"}, {"XDG_CONFIG_HOME", "home/.config"},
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
	if base := pythonUserBase(); base != "" && c.Confine == nil {
		p.env = append(p.env, "PYTHONUSERBASE="+base)
	}
	// The last value of a name counts, so a user can pass a real HOME on purpose.
	for _, name := range append([]string{"PATH"}, c.Env...) {
		if value, set := os.LookupEnv(name); set {
			p.env = append(p.env, name+"="+value)
		}
	}
	p.env = append(p.env, c.Gateway.Variables...)
	return p, nil
}

// TempDir is the command's private TMPDIR.
func (p *Process) TempDir() string { return filepath.Join(p.Dir, tempFolder) }

// Start starts the command with forge's own variables, given as "NAME=value". A
// nil stdin is empty, and a nil stdout joins the standard error in Output.
func (p *Process) Start(stdin, stdout *os.File, variables ...string) error {
	path, err := p.command.program()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: path, Args: p.command.Args, Dir: p.command.Dir, Env: append(p.env, variables...)}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if p.stdout != nil {
		cmd.Stdout = io.MultiWriter(&p.output, p.stdout)
	}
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
			if p.Tree == nil {
				return nil
			}
			return p.Members()
		})
	}
	start := func() (err error) {
		p.Tree, err = proc.Options{Grace: p.command.Grace}.Start(cmd)
		return err
	}
	if p.command.KeepFromSites {
		return withoutSitePorts(start)
	}
	return start()
}

// End gives the command up to grace to exit by itself, and then ends its whole
// process tree. It returns the command's failure only if it did exit by itself.
func (p *Process) End(grace time.Duration) error {
	defer p.Kill()
	select {
	case <-p.Done():
	case <-time.After(grace):
	}
	select {
	case <-p.Done():
		if exit, failed := errors.AsType[*exec.ExitError](p.Wait()); failed {
			return exit
		}
	default:
	}
	return nil
}

// Output is the end of what the command wrote.
func (p *Process) Output() string { return p.output.String() }

// KeepStdout, before Start, has the last size bytes of standard output kept apart too.
func (p *Process) KeepStdout(size int) (stdout fmt.Stringer) {
	p.stdout = &proc.Tail{Max: size}
	return p.stdout
}

// Getenv returns a variable that the command has, before those of Start.
func (p *Process) Getenv(name string) (value string) {
	for _, variable := range p.env {
		if rest, found := strings.CutPrefix(variable, name+"="); found {
			value = rest
		}
	}
	return value
}

// OutputSize counts all the bytes that the command wrote.
func (p *Process) OutputSize() int64 { return p.output.Size() }

// Close ends the process tree and removes the private folders.
func (p *Process) Close() error {
	if p.Tree != nil {
		p.Kill()
	}
	if p.revoke != nil {
		p.revoke()
	}
	p.spares.close()
	return p.scratch.Remove()
}

// RequireEnv reports the first of the variables that is not set, or is empty, as a
// CI secret is on a fork's pull request. A command would fail for the lack of it,
// and that would count against the agent.
func RequireEnv(names []string) error {
	for _, name := range names {
		if bare, _, hasValue := strings.Cut(name, "="); hasValue {
			return fmt.Errorf("--allow-env takes a name alone; set %s in forge's environment", bare)
		}
		if strings.TrimSpace(os.Getenv(name)) == "" {
			return fmt.Errorf("the environment variable %s is not set, or is empty; "+
				"export it, or take it out of the policy's env and --allow-env", name)
		}
	}
	return nil
}

// Goal is the value of FORGE_GOAL and {goal}: the goal with its constraints, for
// an agent that takes its whole task as one text.
func Goal(goal string, constraints []string) string {
	if len(constraints) == 0 {
		return goal
	}
	return goal + "\n\nConstraints:\n- " + strings.Join(constraints, "\n- ")
}

// Fill returns the command with each {name} in its arguments replaced. Other
// braces stay, and so do placeholders inside a value.
func (c Command) Fill(values map[string]string) Command {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, "{"+name+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	c.Args = slices.Clone(c.Args)
	for i := 1; i < len(c.Args); i++ {
		c.Args[i] = replacer.Replace(c.Args[i])
	}
	return c
}

// Fill is [Command.Fill] before Start, for values that are paths in Dir.
func (p *Process) Fill(values map[string]string) { p.command = p.command.Fill(values) }

// Brief tells the command of its task, and of whatever else is in values. It fills each
// {name} in, and returns the variables FORGE_NAME to start the command with.
func (p *Process) Brief(brief agent.Brief, values map[string]string) (variables []string) {
	all := map[string]string{"goal": Goal(brief.Goal, brief.Constraints), "start_url": brief.StartURL}
	maps.Copy(all, values)
	p.Fill(all)
	for name, value := range all {
		variables = append(variables, "FORGE_"+strings.ToUpper(name)+"="+value)
	}
	return variables
}

var (
	interpreter    = regexp.MustCompile(`^((ba|da|k|z|fi|a)?sh|python[\d.]*|node(js)?|bun|ruby|perl)$`)
	inlineCodeFlag = regexp.MustCompile(`^(-[a-z]*c|-e|--eval)$`)
	// freeText matches the placeholders whose value a task or a model can write.
	freeText = regexp.MustCompile(`\{(goal|start_url|task|prompt)\}`)
)

// checkPlaceholders refuses a command such as sh -c "agent {goal}", in which
// the text of a task would be run as code.
func (c Command) checkPlaceholders() error {
	for i, word := range c.Args {
		if !interpreter.MatchString(filepath.Base(word)) {
			continue
		}
		for flag := i + 1; flag+1 < len(c.Args) && strings.HasPrefix(c.Args[flag], "-"); flag++ {
			found := freeText.FindStringSubmatch(c.Args[flag+1])
			if found != nil && inlineCodeFlag.MatchString(c.Args[flag]) {
				return fmt.Errorf("%s inside %s %s would be run as code; read the variable FORGE_%s there instead",
					found[0], word, c.Args[flag], strings.ToUpper(found[1]))
			}
		}
	}
	return nil
}
