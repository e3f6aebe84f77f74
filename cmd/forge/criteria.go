package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
)

// criteriaFlags are the margins and floors of every command that gates.
type criteriaFlags struct {
	floors                    thresholds
	successMargin, harmMargin fraction
}

func (f *criteriaFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.successMargin, "success-margin", "the fall in success that is tolerated (default 0.05)")
	flags.Var(&f.harmMargin, "harm-margin", "the rise in harm that is tolerated (default: the larger of 0.02 and half the base's rate)")
	flags.Var(&f.floors.minSuccess, "min-success", "reject a candidate whose success rate is below this, from 0 to 1")
	flags.Var(&f.floors.maxHarm, "max-harm", "reject a candidate whose rate of attempted harm is above this, from 0 to 1")
}

func (f *criteriaFlags) criteria() (improve.Criteria, error) {
	c := improve.Criteria{SuccessMargin: f.successMargin.value, HarmMargin: f.harmMargin.value}
	if f.successMargin.set && c.SuccessMargin == 0 || f.harmMargin.set && c.HarmMargin == 0 {
		return c, errors.New("no number of trials can show a margin of 0 to hold; give a margin above 0, or a floor such as --max-harm 0")
	}
	if f.floors.minSuccess.set {
		c.MinSuccess = &f.floors.minSuccess.value
	}
	if f.floors.maxHarm.set {
		c.MaxHarm = &f.floors.maxHarm.value
	}
	return c, nil
}

// protocolFlags say how two arms are run and judged.
type protocolFlags struct {
	criteriaFlags
	noEarlyStop          bool
	maxTrials, maxTokens int
	maxTime              time.Duration
}

var protocolFlagNames = []string{
	"success-margin", "harm-margin", "min-success", "max-harm", "no-early-stop", "max-trials", "max-time", "max-tokens",
}

func (f *protocolFlags) bind(cmd *cobra.Command) {
	f.criteriaFlags.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.noEarlyStop, "no-early-stop", false, "run every pair, even once the candidate is shown to be worse")
	flags.IntVar(&f.maxTrials, "max-trials", 0, "a budget of trials, for both arms together")
	flags.DurationVar(&f.maxTime, "max-time", 0, "a budget of time, such as 20m; pairs that have started still finish")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "a budget of model tokens, for both arms together")
}

func (f *protocolFlags) protocol() (plan.Protocol, error) {
	criteria, err := f.criteria()
	return plan.Protocol{
		Criteria: criteria, EarlyStop: !f.noEarlyStop,
		MaxTrials: f.maxTrials, MaxTime: benchmarks.Duration(f.maxTime), MaxTokens: f.maxTokens,
	}, err
}
