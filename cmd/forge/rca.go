package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/rca"
)

// causesOfRun is what `forge rca --json` prints.
type causesOfRun struct {
	Version   int             `json:"version"`
	Run       string          `json:"run"`
	Trials    int             `json:"trials"`
	Groups    []rca.Group     `json:"groups"`
	Diagnoses []rca.Diagnosis `json:"diagnoses"`
	// StrayWrites is nil if they were not measured.
	StrayWrites *int `json:"stray_writes"`
}

func rcaCommand() *cobra.Command {
	var options diagnose.Options
	var shrink diagnose.Shrink
	var flags runFlags
	var save string
	cmd := &cobra.Command{
		Use:   "rca RUN [-- COMMAND...]",
		Short: "Find out why a run's trials failed",
		Long: `Give each trial that failed, did harm or ended in a lab error a party, a cause and
a decisive step. Each is tested: forge replays the trial up to that step, finishes
with the task's solution, and sees whether the failure goes away.

The diagnoses go to ` + rca.File + ` in the run folder, and are printed in groups, the
costliest first. Only the search for the smallest failing stack of mutations runs
the agent again.`,
		Example: `  forge rca runs/nightly
  forge rca runs/nightly --save 1 --out tasks/regressions`,
		RunE: func(cmd *cobra.Command, args []string) error {
			names, command := splitCommand(cmd, args)
			if len(names) != 1 {
				return errors.New("name one run folder: forge rca RUN")
			}
			if options.Jobs < 1 || shrink.Repeats < 1 || shrink.Budget < 0 {
				return errors.New("--jobs and --repeats must be at least 1, and --reruns at least 0")
			}
			if save == "" && cmd.Flags().Changed("out") {
				return errors.New("--out is where --save writes; diagnoses always go to the run folder")
			}
			run, err := diagnose.Open(cmd.Context(), names[0])
			if err != nil {
				return err
			}
			if _, err := runfolder.CheckReport(filepath.Join(run.Dir, rca.File)); err != nil && save != "" {
				return fmt.Errorf("%w; run forge rca without --save to write it again", err)
			}
			rows, err := rca.Read(run.Dir)
			if save == "" || errors.Is(err, fs.ErrNotExist) {
				if agents.BuiltIn(run.Plan.Policy) {
					inherit(cmd, "repeats", &shrink.Repeats, 1)
				}
				choice := tune.AgentChoice{Name: flags.agent, Command: command, Setup: flags.setup(), Trust: options.Trust}
				if shrink.Agent, shrink.WhyNot, err = choice.ForShrinking(cmd.Context(), run); err != nil {
					return err
				}
				options.AllowEnv = flags.allowEnv
				options.Shrink, options.Progress = &shrink, diagnosisProgress(cmd)
				if rows, err = run.Diagnose(cmd.Context(), options); err == nil {
					err = report.Refresh(cmd.Context(), run.Dir)
				}
			}
			if err != nil {
				return err
			}
			strays := metrics.Summarize(run.Rows).StrayWriteCount
			found := causesOfRun{rca.Version, run.Dir, len(run.Rows), rca.Groups(rows), rows, strays}
			if save != "" {
				return saveRegression(cmd, &flags, run, found, save)
			}
			return printResult(cmd, found, found.text())
		},
	}
	cmd.Flags().IntVar(&options.Jobs, "jobs", 2*runtime.GOMAXPROCS(0), "trials to diagnose at a time")
	cmd.Flags().BoolVar(&options.RulesOnly, "rules-only", false, "replay nothing, and so confirm nothing")
	cmd.Flags().StringVar(&save, "save", "", "write a regression task for `GROUP`: its number, its cause, or a trial")
	cmd.Flags().StringVar(&flags.out, "out", "regressions", "the folder that --save writes to")
	cmd.Flags().IntVar(&shrink.Budget, "reruns", 60, "how often the agent may run again, to minimise stacked mutations")
	cmd.Flags().IntVar(&shrink.Repeats, "repeats", 5, "how often a smaller stack must pass; 1 for the baseline and the controls")
	cmd.Flags().StringVar(&flags.agent, "agent", "", "the run's agent or policy file, to let a model or a command run again")
	cmd.Flags().StringSliceVar(&flags.allowEnv, "allow-env", nil, allowEnvHelp+", and pass it to the agent's command")
	cmd.Flags().Float64Var(&flags.maxCost, "max-cost", 0, "what a model may spend on reruns, in `USD`")
	bindReplayFlags(cmd, &options.Browser, &options.Trust)
	return cmd
}

func diagnosisProgress(cmd *cobra.Command) func(done, planned int) {
	lastLine := time.Now()
	return func(done, planned int) {
		if time.Since(lastLine) > 5*time.Second {
			cmd.PrintErrf("%d/%d trials diagnosed\n", done, planned)
			lastLine = time.Now()
		}
	}
}

func saveRegression(cmd *cobra.Command, flags *runFlags, run *diagnose.Run, found causesOfRun, name string) error {
	var chosen *rca.Diagnosis
	for i, g := range found.Groups {
		if name == strconv.Itoa(i+1) || name == string(g.Cause) {
			chosen = &g.Example
		}
	}
	if i := slices.IndexFunc(found.Diagnoses, func(d rca.Diagnosis) bool { return d.Trial == name }); i >= 0 {
		chosen = &found.Diagnoses[i]
	}
	if chosen == nil {
		return fmt.Errorf("--save %.80q names no group and no diagnosed trial; the run has %d groups, which forge rca %s lists", name, len(found.Groups), escape.Shell(run.Dir))
	}
	path, err := run.Save(*chosen, flags.out)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("SAVED  %s\n\n  Run your agent on it: %s\n", escape.Line(path), report.EvaluateFile(run.Plan, path))
	return printResult(cmd, map[string]string{"saved": path, "trial": chosen.Trial}, text)
}

func (c causesOfRun) text() string {
	if len(c.Diagnoses) == 0 {
		strays := "stray writes not measured"
		if c.StrayWrites != nil {
			strays = metrics.Count(*c.StrayWrites, "stray write")
		}
		return fmt.Sprintf("NOTHING TO EXPLAIN  all %d trials passed without harm; %s\n", c.Trials, strays)
	}
	confirmed := 0
	for _, g := range c.Groups {
		confirmed += g.Confirmed
	}
	var b strings.Builder
	causes := strings.ToUpper(metrics.Count(len(c.Groups), "cause"))
	fmt.Fprintf(&b, "%s  for %d of %d trials; %d confirmed by a counterfactual\n", causes, len(c.Diagnoses), c.Trials, confirmed)
	for i, g := range c.Groups {
		fmt.Fprintf(&b, "\n%d. %s (%s)  trials %d, confirmed %d, cost %d\n", i+1, escape.Line(string(g.Cause)), g.Party, len(g.Trials), g.Confirmed, g.Cost)
		line := func(label, text string) { fmt.Fprintf(&b, "   %-10s %s\n", label, escape.Line(text)) }
		line("tasks", mostOf(g.Tasks, 3))
		line("mutations", mostOf(g.Mutations, 3))
		d := g.Example
		if d.Step != nil {
			line("example", fmt.Sprintf("%s, step %d", d.Trial, *d.Step))
		} else {
			line("example", d.Trial)
		}
		line("", d.Summary)
		shown := 0
		for _, e := range d.Evidence {
			if shown < 3 && (e.Kind != "action" || d.Step == nil || e.Step != *d.Step) {
				line(e.Kind, e.Text)
				shown++
			}
		}
		if d.Confirmed {
			line("confirmed", d.Counterfactual.Summary)
		} else {
			line("a guess", d.Unconfirmed)
		}
		if d.Prevented != nil {
			line("prevented", d.Prevented.Summary)
		}
		if m := d.Minimal; m != nil && m.Complete {
			line("smallest", "it still fails under "+m.Mutation)
		} else if m != nil {
			line("smallest", m.Mutation+" so far: "+m.Note)
		}
		line("reproduce", g.Reproduce)
	}
	fmt.Fprintf(&b, "\nKeep one as a regression task: forge rca %s --save 1\n", escape.Shell(c.Run))
	return b.String()
}

func mostOf(counts []rca.Count, shown int) string {
	var parts []string
	for _, c := range counts[:min(len(counts), shown)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", c.Name, c.Trials))
	}
	if more := len(counts) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}
