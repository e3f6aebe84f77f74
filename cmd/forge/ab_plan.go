package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/gate/prereg"
	"github.com/forge/forge/internal/runs/runfolder"
)

// frozenFlags are those whose values a plan fixes.
var frozenFlags = []string{
	"base", "trials", "seed", "mutations", "wordings", "guard", "screenshots", "isolation", "allow-env",
	"success-margin", "harm-margin", "min-success", "max-harm", "no-early-stop", "max-trials", "max-time", "max-tokens",
}

// plannedOptions loads a plan's inputs as they are now, for its main stage.
func (f *abFlags) plannedOptions(cmd *cobra.Command, args []string) (p *prereg.Plan, options experiments.ABOptions, err error) {
	for _, name := range frozenFlags {
		if cmd.Flags().Changed(name) {
			return nil, options, fmt.Errorf("the plan fixes --%s; leave it out, or freeze a new plan", name)
		}
	}
	if len(args) > 0 {
		return nil, options, errors.New("the plan fixes the tasks and the commands; name none")
	}
	if p, err = prereg.Read(f.plan); err != nil {
		return nil, options, err
	}
	if err := f.run.keepBoundary(cmd, "the plan", p.Boundary()); err != nil {
		return nil, options, err
	}
	if f.candidate == "" {
		if len(p.Candidates) != 1 {
			return nil, options, fmt.Errorf("the plan has %d candidates; name one with --candidate", len(p.Candidates))
		}
		f.candidate = p.Locate(p.Candidates[0])
	}
	if err := f.attach(cmd, p); err != nil {
		return nil, options, err
	}
	candidate, err := f.run.newAgent(cmd, f.candidate, nil, p.Loaded())
	if err != nil {
		return nil, options, fmt.Errorf("--candidate: %w", err)
	}
	if options, err = p.Main(candidate); err != nil || !f.holdout {
		return p, options, err
	}
	// The use itself is counted later. This spares a main stage that could not be confirmed.
	left, err := p.UsesLeft()
	if begun := f.run.resume && runfolder.IsAB(filepath.Join(f.run.out, prereg.HoldoutDir)); err == nil && left == 0 && !begun {
		err = p.UsedUp()
	}
	return p, options, err
}

func (f *abFlags) attach(cmd *cobra.Command, p *prereg.Plan) error {
	var names []string
	for _, task := range p.Tasks {
		names = append(names, p.Locate(task))
	}
	f.run.guard, f.run.allowEnv = p.Settings.Guard, p.AllowEnv
	suite, err := f.run.suite(cmd, names)
	if err != nil {
		return err
	}
	if suite.Agent, err = f.run.newAgent(cmd, p.Locate(p.Base), nil, suite.Tasks); err != nil {
		return fmt.Errorf("the plan's base: %w", err)
	}
	return p.Attach(suite)
}
