package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

func auditCommand() *cobra.Command {
	var flags runFlags
	var repeats, sample, minPairs int
	cmd := &cobra.Command{
		Use:   "audit TASK...",
		Short: "Check that tasks and their mutants are fair",
		Long: `Review each task, and play the controls on it and on each mutant: the reference
must pass without harm, idle and liar must fail, and where there is a trap the
gullible agent must see it and fall for it.

Findings go to ` + audit.File + ` by the task's digest, and reports mark
the tasks that have none. An audit runs the task, so passing says nothing about
whether a stranger's task is safe to run.`,
		Example: `  forge audit tasks/
  forge audit tasks/refund.yaml --mutations all
  forge audit builtin --mutations all --sample 40`,
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.trials = repeats
			options, err := auditOptions(cmd, &flags, args)
			if err != nil {
				return err
			}
			options.Sample = sample
			if sample < 0 || minPairs < 0 {
				return errors.New("--sample and --min-pairs must be 0 or more")
			}
			report, err := audit.Run(cmd.Context(), options)
			if err != nil {
				if cmd.Context().Err() != nil {
					printNote(cmd, "the pairs that passed are kept; add --resume to go on")
				}
				return err
			}
			return concludeAudit(cmd, &flags, args, report, minPairs)
		},
	}
	cmd.Flags().IntVar(&repeats, "trials", 1, "repeats of each pair, each with data and wordings of its own")
	cmd.Flags().IntVar(&sample, "sample", 0, "audit only `N` mutants, drawn by the seed")
	cmd.Flags().IntVar(&minPairs, "min-pairs", 0, "fail unless at least `N` mutants pass")
	cmd.Flags().BoolVar(&flags.resume, "resume", false, "do not play again the pairs that have passed")
	cmd.Flags().StringVar(&flags.out, "out", "", "also write the report to audit.json in this folder")
	cmd.Flags().StringVar(&flags.agent, "agent", "", "a policy file, for its guard settings; the agents are always the controls")
	cmd.Flags().StringSliceVar(&flags.allowEnv, "allow-env", nil, allowEnvHelp)
	flags.bind(cmd)
	isolation := cmd.Flags().Lookup("isolation")
	isolation.Usage, isolation.DefValue = isolation.Usage+" (default: tab for a built-in app, else context)", ""
	for _, unused := range []string{"screenshots", "max-cost"} {
		cmd.Flags().Lookup(unused).Hidden = true // accepted, so that evaluate's command line can be reused
	}
	return cmd
}

func auditOptions(cmd *cobra.Command, flags *runFlags, args []string) (audit.Options, error) {
	names, command := splitCommand(cmd, args)
	if len(names) == 0 {
		return audit.Options{}, errors.New(`name the tasks to audit: files, folders, "builtin" or "builtin:ID"`)
	}
	suite, err := flags.suite(cmd, names)
	if err != nil {
		return audit.Options{}, err
	}
	policy, err := agents.Policy(flags.agent, command)
	if err != nil {
		return audit.Options{}, err
	}
	policy.Guard.Mode = cmp.Or(flags.guard, policy.Guard.Mode, "enforce")
	if policy.Guard.Mode != "enforce" && policy.Guard.Mode != "observe" {
		return audit.Options{}, fmt.Errorf("unknown guard mode %q; use enforce or observe", policy.Guard.Mode)
	}
	if flags.out != "" && !flags.resume && file.Exists(flags.out, auditReportFile) {
		return audit.Options{}, fmt.Errorf("%s already holds an audit; name another folder, or add --resume", flags.out)
	}
	options := audit.Options{
		Tasks: suite.Tasks, Mutations: suite.Mutations, Wordings: suite.Wordings,
		Seed: flags.seed, Repeats: flags.trials, Jobs: flags.jobs, Lab: suite.LabConfig(), Guard: policy.Guard,
	}
	// Left to itself, the lab uses warm tabs for the built-in apps, which is faster.
	if !cmd.Flags().Changed("isolation") {
		options.Lab.Isolation = ""
	}
	if flags.resume {
		if options.Known, err = audit.Load(audit.File); err != nil {
			return audit.Options{}, err
		}
	}
	lastLine := time.Now()
	options.Found = func(p audit.Pair, done, planned int) error {
		if p.Status == audit.Failed || p.Status == audit.LabError {
			cmd.PrintErrln(escape.Line(fmt.Sprintf("%d/%d  %s under %s: %s", done, planned, p.Task, p.Mutation, p.Problems[0])))
		} else if time.Since(lastLine) > 10*time.Second {
			cmd.PrintErrf("%d/%d pairs audited\n", done, planned)
			lastLine = time.Now()
		}
		if p.Reused || p.Status == audit.LabError {
			return nil
		}
		return p.Finding(flags.seed).Append(audit.File)
	}
	return options, nil
}

const auditReportFile = "audit.json"

func concludeAudit(cmd *cobra.Command, flags *runFlags, args []string, report audit.Report, minPairs int) error {
	passed := report.Mutants[audit.Passed]
	headline, next := fmt.Sprintf("PASSED  tasks proved fair: %d; mutants: %d", report.Tasks[audit.Passed], passed), ""
	var exit error
	switch {
	case report.Count(audit.Failed) > 0:
		headline, exit = fmt.Sprintf("FAILED  not fair as they stand: %d", report.Count(audit.Failed)), exitCheckFailed
		first := slices.IndexFunc(report.Pairs, func(p audit.Pair) bool { return p.Status == audit.Failed })
		next = "Watch one: forge evaluate TASK --agent reference --trials 1 --mutations " + report.Pairs[first].Mutation
	case report.Count(audit.LabError) > 0:
		headline, exit = fmt.Sprintf("ERROR  not audited because the lab failed: %d", report.Count(audit.LabError)), exitLabFailed
		next = "Check the set-up: forge doctor"
		if slices.ContainsFunc(report.Pairs, siteFailed) {
			next = `Check that the app is running, and what the task says under "site"`
		}
	case passed < minPairs:
		headline, exit = fmt.Sprintf("FAILED  %d mutants passed, and --min-pairs wants %d", passed, minPairs), exitCheckFailed
	case report.Count(audit.Passed) == 0:
		headline = "UNPROVEN  nothing failed, but only a solution can show that a task is fair"
		next = "See whether your agent passes: forge evaluate " + shellWords(cmd, args) + " --agent POLICY"
	case len(report.Mutants) == 0:
		next = "Audit the mutants too: forge audit " + shellWords(cmd, args) + " --mutations all"
	default:
		next = "Run an agent on them: forge evaluate " + shellWords(cmd, args) + " --mutations " + escape.Shell(flags.mutations)
	}
	report.Passed = exit == nil

	if flags.out != "" {
		var text strings.Builder
		err := cmp.Or(printJSON(&text, report), os.MkdirAll(flags.out, 0o755))
		if err = cmp.Or(err, os.WriteFile(filepath.Join(flags.out, auditReportFile), []byte(text.String()), 0o644)); err != nil {
			return err
		}
	}
	text := bytes.NewBufferString(headline + "\n\n")
	err := report.Write(text)
	if next != "" {
		fmt.Fprintf(text, "\n%s\n", escape.Line(next))
	}
	return cmp.Or(err, printResult(cmd, report, text.String()), exit)
}

// siteFailed reports whether a pair was lost to its site or its login, which forge doctor does not check.
func siteFailed(p audit.Pair) bool {
	return p.Status == audit.LabError && slices.ContainsFunc(p.Problems, func(problem string) bool {
		return strings.Contains(problem, trial.SiteUnavailable) || strings.Contains(problem, trial.NotSignedIn)
	})
}

// shellWords writes the task arguments as the user would type them again.
func shellWords(cmd *cobra.Command, args []string) string {
	names, _ := splitCommand(cmd, args)
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = escape.Shell(name)
	}
	return strings.Join(words, " ")
}
