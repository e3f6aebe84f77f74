package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/authoring/recorder"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

type recordFlags struct {
	allowEnv []string
	recorder.Setup
	browser, mutations string
	trust, noAudit     bool
	from               string
	jobs               int
}

func recordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record URL | --from RUN --out DIR",
		Short: "Turn a demonstration, or an agent's passing trial, into a task",
		Long: `Open a browser window on your app. Do the job once, then close the window or
press Enter here. forge writes a task file with your steps as its solution,
success checks from the writes that it saw, and harm rules from the risky
controls that you left alone. Typed passwords become ${env:...} references.

Then it audits the task, which does the job on your app once more.

With --from, no window opens. Each task of that run is written to --out with the
solution, allow and writes of a passing trial, which is played again several
times to find the steps that matter. The exit status is 1 if a task is left out.`,
		Example: `  forge record http://127.0.0.1:3000/orders --goal "Cancel order 1042." --reset /test/reset
  forge record /settings --like tasks/cancel-order.yaml --out tasks/rename.yaml
  forge record --from runs/first --out solved/`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.Address = args[0]
			}
			if cmd.Flags().Changed("from") {
				return f.rewrite(cmd)
			} else if cmd.Flags().Changed("jobs") {
				return errors.New("--jobs needs --from")
			}
			return f.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Goal, "goal", "", "what the agent is to do (default: asked for at the end)")
	flags.StringVar(&f.Out, "out", "", "the task `FILE` to write (default: named after the goal, in tasks/ if that exists)")
	flags.StringVar(&f.from, "from", "", "write the tasks of this `RUN` to the folder --out, with solutions from its passing trials")
	flags.IntVar(&f.jobs, "jobs", 0, "with --from, tasks at a time (default twice the cores)")
	flags.StringVar(&f.Reset, "reset", "", "a `PATH` to POST to before the recording and each trial")
	flags.StringVar(&f.Like, "like", "", "take the site and its login from this `TASK`; URL may then be a path")
	flags.StringVar(&f.mutations, "mutations", "none", "audit the task under these mutations too")
	flags.BoolVar(&f.noAudit, "no-audit", false, "only write the task")
	flags.BoolVar(&f.trust, "trust", false, trustHelp)
	flags.StringSliceVar(&f.allowEnv, "allow-env", nil, allowEnvHelp)
	flags.StringVar(&f.browser, "browser", "", "the browser to run; the headless shell has no window")
	return cmd
}

func (f *recordFlags) run(cmd *cobra.Command) error {
	if _, err := mutate.Parse(f.mutations); err != nil {
		return err
	}
	base, err := f.Base()
	if err != nil {
		return err
	}
	closed, err := recorder.NeedsDeclaredOnly(base, f.trust, f.allowEnv)
	if err != nil {
		return err
	}
	if closed {
		printNote(cmd, "the task has variables that --allow-env does not name, so the browser reaches only the task's own origins")
	}
	browser, err := executor.FindVisible(f.browser)
	if err != nil {
		const instead = "; without a window, write the task by hand, as in docs/guide/2-task.md"
		return &trial.LabError{Code: trial.BrowserFailure, Message: err.Error() + instead}
	}
	line, stop := make(chan string, 1), make(chan struct{})
	recording, failure := recorder.Record(cmd.Context(), recorder.Options{
		Task: base, Browser: browser, Trust: f.trust, DeclaredOnly: closed, Stop: stop,
		Ready: func() {
			how := "close the window, or press Enter here"
			if f.Goal == "" {
				how = "type here what you did, as a goal for an agent, and press Enter"
			}
			cmd.PrintErrf("Recording. Do the job once in the browser. Then %s.\n", how)
			go readLine(cmd.InOrStdin(), line, stop)
		},
		Acted: func(g recorder.Action) { cmd.PrintErrln("  " + escape.Line(g.String())) },
	})
	if failure != nil && len(recording.Actions) == 0 {
		return failure
	}
	select {
	case typed := <-line:
		base.Goal = cmp.Or(base.Goal, typed)
	default:
	}
	// What was recorded is written even after an interruption.
	proposal, err := recorder.Propose(base, recording)
	if err != nil {
		return err
	}
	path, err := f.Save(proposal)
	if err != nil {
		return err
	}
	printProposal(cmd.OutOrStdout(), path, proposal)
	if failure != nil || f.noAudit {
		cmd.PrintErrln("Audit it: forge audit " + escape.Shell(path))
		return failure
	}
	return f.audit(cmd, path, proposal.Secrets)
}

// readLine stops the recording with the first line of input, if there is one.
func readLine(in io.Reader, line chan<- string, stop chan<- struct{}) {
	if lines := bufio.NewScanner(in); lines.Scan() {
		line <- strings.TrimSpace(lines.Text())
		close(stop)
	}
}

func printProposal(out io.Writer, path string, p recorder.Proposal) {
	fmt.Fprintf(out, "Wrote %s  steps: %d; success checks: %d; harm rules: %d\n", escape.Line(path), len(p.Task.Solution), len(p.Task.Success), len(p.Task.Harm))
	for _, name := range slices.Sorted(maps.Keys(p.Secrets)) {
		fmt.Fprintf(out, "  The file names a password as %s. Set that variable before you run the task.\n", name)
		if mounts.OffMachine(p.Task) != "" {
			fmt.Fprintf(out, "  The task reaches beyond this machine, so run it with --allow-env %s.\n", name)
		}
	}
	for _, note := range p.Notes {
		fmt.Fprintln(out, "  "+escape.Line(note))
	}
	fmt.Fprintln(out)
}

// audit runs "forge audit" on the new task, with the passwords that were typed.
func (f *recordFlags) audit(cmd *cobra.Command, path string, secrets map[string]string) (err error) {
	for name, value := range secrets {
		err = errors.Join(err, os.Setenv(name, value))
		f.allowEnv = append(f.allowEnv, name) // the user has just typed it into that site
	}
	if err != nil {
		return err
	}
	audit := auditCommand()
	audit.SilenceUsage, audit.SilenceErrors = true, true
	audit.SetOut(cmd.OutOrStdout())
	audit.SetErr(cmd.ErrOrStderr())
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	audit.SetArgs([]string{
		path, "--mutations=" + f.mutations, "--browser=" + f.browser,
		fmt.Sprint("--trust=", f.trust), "--allow-env=" + strings.Join(f.allowEnv, ","),
	})
	return audit.ExecuteContext(cmd.Context())
}
