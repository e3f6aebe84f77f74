package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/authoring/doctor"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

func doctorCommand() *cobra.Command {
	var browser, name string
	var env []string
	var install bool
	cmd := &cobra.Command{
		Use:   "doctor [-- COMMAND...]",
		Short: "Check that this machine can run trials",
		Long: `Find the browser, and play one built-in trial in it from start to verdict.
With an agent, also start it on that task, and end it as soon as it reaches the
browser or has acted. A model is called about twice.
Exit 4 if any of that fails, saying what to do.`,
		Example: `  forge doctor
  forge doctor --allow-env OPENAI_API_KEY -- python my_agent.py
  forge doctor --agent policy.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			stray, command := splitCommand(cmd, args)
			if len(stray) > 0 {
				return fmt.Errorf("an agent's command goes after --, as in: forge doctor -- %s", stray[0])
			}
			var policy agent.Policy
			if name != "" || len(command) > 0 {
				var err error
				if policy, err = agents.Policy(name, command); err != nil {
					return err
				}
			}
			policy.Env = append(policy.Env, env...)
			if _, err := executor.Find(browser); err != nil && install && browser+os.Getenv("FORGE_BROWSER") == "" {
				if browser, err = executor.Download(cmd.Context(), cmd.ErrOrStderr()); err != nil {
					return &trial.LabError{Code: trial.BrowserFailure, Message: err.Error()}
				}
			}
			checkup := doctor.Check(cmd.Context(), browser, policy)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := printResult(cmd, checkup, checkupText(checkup)); err != nil || checkup.Ready {
				return err
			}
			return exitLabFailed
		},
	}
	cmd.Flags().StringVar(&browser, "browser", "", "the browser to check (default: $FORGE_BROWSER, or the one that is found)")
	cmd.Flags().StringVar(&name, "agent", "", "the agent to check: a kind, a model or a policy file")
	cmd.Flags().StringSliceVar(&env, "allow-env", nil, "pass the variable `NAME` to the agent's command")
	cmd.Flags().BoolVar(&install, "install-browser", false, "download a browser if none is found")
	bindJSON(cmd)
	return cmd
}

func checkupText(checkup doctor.Report) string {
	headline, next := "READY  this machine can run trials", "\n  Next: forge demo, or forge init in your project\n"
	agentChecked := slices.ContainsFunc(checkup.Findings, func(f doctor.Finding) bool { return f.Name == "agent" })
	switch {
	case checkup.Ready && agentChecked:
		next = "\n  Next: forge evaluate TASKS, with the same agent\n"
	case agentChecked:
		headline, next = "NOT READY  the agent does not work under forge", ""
	case !checkup.Ready:
		headline, next = "NOT READY  this machine cannot run trials", ""
	}
	text := headline + "\n\n"
	for _, finding := range checkup.Findings {
		mark := "ok"
		if !finding.OK && finding.Optional {
			mark = "warn"
		} else if !finding.OK {
			mark = "FAIL"
		}
		name := finding.Name
		for line := range strings.SplitSeq(finding.Detail, "\n") {
			text += fmt.Sprintf("  %-4s  %-16s  %s\n", mark, name, escape.Line(line))
			mark, name = "", ""
		}
	}
	return text + next
}
