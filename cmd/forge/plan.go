package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/gate/prereg"
	"github.com/forge/forge/internal/report"
)

type planFlags struct {
	run              runFlags
	protocol         protocolFlags
	base, pilot, out string
	candidates       []string
	holdout          prereg.HoldoutRequest
	holdoutSeed      uint64
}

func planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan --base POLICY [--candidate POLICY]... [TASK...]",
		Short: "Freeze an experiment before it runs, and estimate its size",
		Long: `Fix the tasks, policies, seeds, order, repeats, budgets and margins of a
comparison under one fingerprint, and estimate the trials that it needs. No
trial runs: forge ab --plan carries the plan out, and refuses any input that
has changed. Without --candidate, the plan takes any.

A holdout keeps tasks and a seed back, to confirm a candidate that passed on
the rest. Its uses are counted over all candidates.`,
		Example: `  forge plan --base old.yaml --candidate new.yaml tasks/ --trials 20
  forge plan --base old.yaml tasks/ --trials 20 --holdout 0.25 --holdout-uses 2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := f.inputs(cmd, args)
			if err != nil {
				return err
			}
			p, err := prereg.New(in)
			if err != nil {
				return err
			}
			if err := p.Write(f.out); err != nil {
				return err
			}
			return printResult(cmd, p, report.Plan(p, f.out))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "baseline", "the `POLICY` to compare with")
	flags.StringArrayVar(&f.candidates, "candidate", nil, "a `POLICY` that may be tested; repeat it for several")
	flags.StringVar(&f.out, "out", "forge-plan.json", "the `FILE` to write")
	flags.StringVar(&f.pilot, "pilot", "", "estimate from how consistent the agent was in this earlier `RUN`")
	flags.StringSliceVar(&f.holdout.Tasks, "holdout", nil, "set `TASKS` aside: a list of ids, or a share such as 0.25")
	flags.Uint64Var(&f.holdoutSeed, "holdout-seed", 0, "the seed of the holdout's data and mutants; alone, it sets aside only this seed")
	flags.IntVar(&f.holdout.Trials, "holdout-trials", 0, "repeats on the holdout (default: enough for as many pairs as the main stage)")
	flags.IntVar(&f.holdout.Uses, "holdout-uses", 0, "how often the holdout may be used, over all candidates (default 1)")
	f.run.bind(cmd)
	f.protocol.bind(cmd)
	for _, name := range runningFlags {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

// runningFlags say how to run trials, which is for forge ab to be told.
var runningFlags = []string{"agent", "jobs", "resume", "trust", "browser", "max-cost"}

func (f *planFlags) inputs(cmd *cobra.Command, args []string) (in prereg.Inputs, err error) {
	if name := firstGiven(cmd, runningFlags...); name != "" {
		return in, fmt.Errorf("--%s is no part of a plan; see forge plan --help", name)
	}
	if cmd.ArgsLenAtDash() >= 0 {
		return in, errors.New("a plan cannot freeze a command from the command line; put it in a policy file")
	}
	if in.Holdout, err = f.holdoutRequest(cmd); err != nil {
		return in, err
	}
	if in.Protocol, err = f.protocol.protocol(); err != nil {
		return in, err
	}
	if in.Suite, err = f.run.suite(cmd, args); err != nil {
		return in, err
	}
	var policies []prereg.Policy
	for _, source := range append([]string{f.base}, f.candidates...) {
		a, err := f.run.setup().Load(cmd.Context(), source, nil, in.Suite.Tasks)
		if err != nil {
			return in, err
		}
		policies = append(policies, prereg.Policy{Source: source, Agent: a})
	}
	in.Base, in.Candidates = policies[0], policies[1:]
	in.AllowEnv, in.Mounts, in.Gateway = f.run.allowEnv, f.run.mounts, f.run.gateway
	if in.Noise, err = prereg.Noise(cmd.Context(), f.pilot); err != nil {
		return in, fmt.Errorf("--pilot: %w", err)
	}
	return in, nil
}

func (f *planFlags) holdoutRequest(cmd *cobra.Command) (prereg.HoldoutRequest, error) {
	request := f.holdout
	if cmd.Flags().Changed("holdout-uses") && request.Uses < 1 || cmd.Flags().Changed("holdout-trials") && request.Trials < 1 {
		return request, errors.New("--holdout-uses and --holdout-trials must be at least 1")
	}
	if cmd.Flags().Changed("holdout-seed") {
		request.Seed = &f.holdoutSeed
	}
	if len(request.Tasks) == 1 {
		if share, err := strconv.ParseFloat(request.Tasks[0], 64); err == nil && share > 0 && share < 1 {
			request.Tasks, request.Share = nil, share
		}
	}
	return request, nil
}
