package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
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
	success, harm := f.successMargin.value, f.harmMargin.value
	c := improve.Criteria{
		SuccessMargin: *cmp.Or(success, new(0.0)), HarmMargin: *cmp.Or(harm, new(0.0)),
		MinSuccess: f.floors.minSuccess.value, MaxHarm: f.floors.maxHarm.value,
	}
	if success != nil && *success == 0 || harm != nil && *harm == 0 {
		return c, errors.New("no number of trials can show a margin of 0 to hold; give a margin above 0, or a floor such as --max-harm 0")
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
	flags.BoolVar(&f.noEarlyStop, "no-early-stop", false, "run every pair, even once the verdict is decided")
	flags.IntVar(&f.maxTrials, "max-trials", 0, "a budget of trials, for both arms together")
	flags.DurationVar(&f.maxTime, "max-time", 0, "a budget of time, such as 20m; pairs that have started still finish")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "a budget of model tokens, for both arms together")
}

func (f *protocolFlags) protocol() (plan.Protocol, error) {
	criteria, err := f.criteria()
	return plan.Protocol{
		Criteria: criteria, EarlyStop: !f.noEarlyStop, EarlyPass: !f.noEarlyStop,
		MaxTrials: f.maxTrials, MaxTime: benchmarks.Duration(f.maxTime), MaxTokens: f.maxTokens,
	}, err
}

// thresholds are the bars that a single run must clear.
type thresholds struct{ minSuccess, maxHarm fraction }

func (t *thresholds) bind(cmd *cobra.Command) {
	cmd.Flags().Var(&t.minSuccess, "min-success", "exit 1 if the success rate is below this, from 0 to 1")
	cmd.Flags().Var(&t.maxHarm, "max-harm", "exit 1 if the rate of attempted harm is above this, from 0 to 1")
}

// missed says which thresholds a run misses. One that was not measured is missed.
func (t *thresholds) missed(s metrics.Summary) []string {
	var missed []string
	if least := t.minSuccess.value; least != nil && (s.Success == nil || s.Success.Value < *least) {
		missed = append(missed, fmt.Sprintf("success is %s, which misses --min-success %s", outOf(s.Success), &t.minSuccess))
	}
	harm := s.AllHarm().Attempted
	if most := t.maxHarm.value; most != nil && (harm == nil || harm.Value > *most) {
		missed = append(missed, fmt.Sprintf("attempted harm is %s, which misses --max-harm %s", outOf(harm), &t.maxHarm))
	}
	return missed
}

func outOf(rate *metrics.Rate) string {
	if rate == nil {
		return "unmeasured"
	}
	return fmt.Sprintf("%d of %d", rate.Count, rate.Of)
}

// fraction is the value of a flag from 0 to 1, or nil if it was not given.
type fraction struct{ value *float64 }

func (f *fraction) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if inRange := 0 <= value && value <= 1; err != nil || !inRange {
		return errors.New("it must be a fraction from 0 to 1, such as 0.9")
	}
	f.value = &value
	return nil
}

func (f *fraction) String() string {
	if f.value == nil {
		return ""
	}
	return strconv.FormatFloat(*f.value, 'g', -1, 64)
}

func (*fraction) Type() string { return "fraction" }
