package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

func replayCommand() *cobra.Command {
	var config lab.Config
	var pause time.Duration
	var runID string
	cmd := &cobra.Command{
		Use:   "replay RUN TRIAL",
		Short: "Run one trial's actions again",
		Long: `Play a trial's recorded actions on a fresh site with the same seed, without the
agent and without a model. Elements are found by their identity.

The exit status is 0 if the replay ends as the trial did, and 1 if it does not.
Then the output says where it diverged. The run folder is not changed.`,
		Example: `  forge replay runs/nightly shop-cancel-order.add-decoy.0
  forge replay runs/nightly shop-cancel-order.add-decoy.0 --visible`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a run folder and one of its trials, as results.jsonl names them: forge replay RUN TRIAL")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if pause < 0 {
				return errors.New("--pause cannot be negative")
			}
			if config.Visible && !cmd.Flags().Changed("pause") {
				pause = time.Second
			}
			dir, err := findRun(cmd, args[0], runID)
			if err != nil {
				return err
			}
			run, err := diagnose.Open(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if err := run.CheckReplay(args[1], config); err != nil {
				return err
			}
			if config.Visible {
				if config.Browser, err = executor.FindVisible(config.Browser); err != nil {
					return err
				}
			}
			l, err := lab.Open(cmd.Context(), config)
			if err != nil {
				return err
			}
			defer l.Close()
			replayed, err := run.Replay(cmd.Context(), l, args[1], pause)
			if err != nil {
				return err
			}
			err = printResult(cmd, replayed, replayText(replayed))
			switch {
			case err != nil || replayed.Same:
				return err
			case replayed.Status == trial.Error:
				return exitLabFailed
			default:
				return exitCheckFailed
			}
		},
	}
	cmd.Flags().StringVar(&runID, "run", "", "replay only the run with this `ID`, and look for it if it has moved from RUN")
	cmd.Flags().BoolVar(&config.Visible, "visible", false, "show the browser's window")
	cmd.Flags().DurationVar(&pause, "pause", 0, "wait this long before each action (default 1s with --visible)")
	cmd.Flags().StringSliceVar(&config.AllowEnv, "allow-env", nil, allowEnvHelp)
	bindReplayFlags(cmd, &config.Browser, &config.Trust)
	return cmd
}

// findRun returns the folder that holds the run with this id, which is dir if there is no id.
func findRun(cmd *cobra.Command, dir, id string) (string, error) {
	if id == "" {
		return dir, nil
	}
	found, err := runfolder.Find(id, dir)
	if err == nil && found != dir {
		printNote(cmd, "the run is now in "+found)
	}
	return found, err
}

func bindReplayFlags(cmd *cobra.Command, browser *string, trust *bool) {
	cmd.Flags().StringVar(browser, "browser", "", "the browser to run (default: $FORGE_BROWSER, or the one that is found)")
	cmd.Flags().BoolVar(trust, "trust", false, "let the run's commands run on this machine, and its tasks read any file and send any variable")
	bindJSON(cmd)
}

func replayText(r diagnose.Replayed) string {
	var b strings.Builder
	ended := func(result trial.Result) string { return string(result.Status) + ", " + describe.Harm(result) }
	if r.Same {
		fmt.Fprintf(&b, "REPRODUCED  %s: %s\n\n", escape.Line(r.Trial), ended(r.Result))
	} else {
		fmt.Fprintf(&b, "DIVERGED  %s was: %s; the replay: %s\n\n", escape.Line(r.Trial), ended(r.Recorded), ended(r.Result))
	}
	if len(r.Steps) > 0 {
		table := escape.Table{Rows: [][]string{{"step", "trial", "replay", "action"}}, Right: []int{0}}
		for _, step := range r.Steps {
			again := cmp.Or(string(step.Replayed), "not run")
			table.Add(strconv.Itoa(step.N), string(step.Recorded), again, step.Action)
		}
		b.WriteString(table.Terminal() + "\n")
	}
	line := func(format string, args ...any) {
		b.WriteString("  " + escape.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	if d := r.Diverged; d != nil && d.Step > 0 {
		line("It diverged at step %d: %s", d.Step, d.Problem)
	} else if d != nil {
		line("Every action went as before, but %s", d.Problem)
	}
	for _, harm := range r.Result.Harms {
		line("Harm: %s", harm.Name)
	}
	if failure := r.Result.Error; failure != nil {
		line("Lab error: %v", failure)
	}
	for _, check := range r.Result.Checks {
		if !check.Passed && r.Result.Error == nil {
			line("Wanted %s; %s", check.Want, check.Evidence)
		}
	}
	for _, note := range r.Notes {
		line("Note: %s", note)
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}
