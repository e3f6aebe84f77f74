package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See forge find a fault in an agent, and gate its fix",
		Long: `Test a built-in agent in a real browser, with no key: on clean tasks, then on
mutants of them. Confirm why it fails, change its policy, and gate the change.

Each step shows the command that it runs. All files go to a new folder,
forge-demo. Exit 1 if a step does not turn out as the demo tells it.`,
		Example: "  forge demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := demo{out: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), oldPolicy: carelessPolicy, newPolicy: carefulPolicy}
			return d.play(cmd.Context())
		},
	}
}

// demo runs forge's own commands in a folder of its own, and says what they found.
type demo struct {
	out, stderr          io.Writer
	oldPolicy, newPolicy string

	// dir is the demo's folder, as an absolute path.
	dir string
}

func (d *demo) play(ctx context.Context) (err error) {
	if err := pinBrowser(); err != nil {
		return &trial.LabError{Code: trial.BrowserFailure, Message: err.Error()}
	}
	if d.dir, err = newDemoFolder("."); err != nil {
		if d.dir, err = os.MkdirTemp("", "forge-demo-"); err != nil {
			return err
		}
	}
	if d.dir, err = filepath.Abs(d.dir); err != nil {
		return err
	}
	// The commands keep their history in the working folder, which must not be the user's.
	if err := os.Chdir(d.dir); err != nil {
		return err
	}
	if err := file.Write(".gitignore", []byte("*\n"), 0o644); err != nil {
		return err
	}
	d.say("This demo tests an agent in a real browser. It needs no key and no network.")
	d.say("Its files go to %s, where you can repeat each command.", d.dir)
	for _, step := range []func(context.Context) error{d.passClean, d.failMutants, d.confirmCauses, d.changePolicy, d.gateChange} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	d.say("")
	d.say("The verdict's report:  %s", filepath.Join(d.dir, candidateRun, report.HTMLFile))
	d.say("The failures' report:  %s", filepath.Join(d.dir, baseRun, report.HTMLFile))
	d.say("Now for your own app:  %s record http://localhost:3000", escape.Shell(os.Args[0]))
	return nil
}

// pinBrowser makes sure that there is a browser, and that it is found from another folder too.
func pinBrowser() error {
	browser, _, err := lab.FindBrowser("")
	if err != nil || !file.Exists(browser) { // a remote one is no file
		return err
	}
	if browser, err = filepath.Abs(browser); err != nil {
		return err
	}
	return os.Setenv("FORGE_BROWSER", browser)
}

// newDemoFolder makes the first of forge-demo, forge-demo-2 and so on that does not exist.
func newDemoFolder(parent string) (string, error) {
	dir := filepath.Join(parent, "forge-demo")
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = filepath.Join(parent, fmt.Sprintf("forge-demo-%d", n))
	}
}

func (d *demo) say(format string, args ...any) {
	fmt.Fprintln(d.out, escape.Line(fmt.Sprintf(format, args...)))
}

func (d *demo) heading(text string) { fmt.Fprintf(d.out, "\n%s\n\n", text) }

// run shows a command, given in lines of plain words, and runs it. What the command
// prints is shown only if it fails, except for its progress on a terminal.
func (d *demo) run(ctx context.Context, lines ...string) error {
	fmt.Fprintf(d.out, "   $ forge %s\n", strings.Join(lines, " \\\n       "))
	var printed strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(strings.Join(lines, " ")))
	root.SetOut(&printed)
	root.SetErr(&printed)
	if screen, ok := d.stderr.(*os.File); ok && term.IsTerminal(int(screen.Fd())) {
		root.SetErr(screen)
	}
	status := exitCode(execute(ctx, root))
	d.say("")
	if status == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	fmt.Fprintln(d.out, printed.String())
	if status == exitLabFailed {
		d.say("The demo stops here, since trials could not be played. To see why: %s doctor", escape.Shell(os.Args[0]))
		return status
	}
	return d.unexpected(fmt.Sprintf("The command should have succeeded, but its exit status is %d.", status))
}

// unexpected ends a demo whose runs do not bear its story out.
func (d *demo) unexpected(expectation string) error {
	d.heading("This step did not turn out as it should, so the demo stops here.")
	d.say("   %s", expectation)
	d.say("   Its runs and their reports are in %s", d.dir)
	return exitCheckFailed
}
