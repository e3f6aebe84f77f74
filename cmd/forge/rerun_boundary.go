package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/trial"
)

// keepBoundary sets the flags so that an agent's command runs again behind the
// boundary that a stored run or plan had, or says why it cannot. A flag may add a
// boundary, and never takes one away. what names the run or plan.
func (f *runFlags) keepBoundary(cmd *cobra.Command, what string, b trial.Boundary) error {
	given := cmd.Flags().Changed
	switch {
	case b.Kind == "" || b.Kind == trial.OnHost || b.Kind == trial.InContainer && container.Inside():
		return nil
	case b.Kind != trial.InBubblewrap:
		return fmt.Errorf("%s kept its agent's command in a %s, so it is not run on this machine; "+
			"only forge evaluate --container-image runs it again", what, b.Kind)
	case given("sandbox") && f.sandbox != b.Kind:
		return fmt.Errorf("%s kept its agent's command in bubblewrap, so it cannot run with --sandbox %s; leave the flag out", what, f.sandbox)
	case b.View == nil && given("sandbox"):
		return nil
	case b.View == nil:
		return fmt.Errorf("%s kept its agent's command in bubblewrap, and does not say with which mounts; "+
			"evaluate it again, or give forge improve --sandbox bubblewrap and the same --mount flags", what)
	case given("mount") && !slices.Equal(agents.Absolute(f.mounts), agents.Absolute(b.View.Mounts)):
		return fmt.Errorf("%s kept its agent's command in bubblewrap with the mounts %q; leave --mount out", what, b.View.Mounts)
	}
	f.sandbox, f.mounts, f.hidden = b.Kind, b.View.Mounts, b.View.Hidden
	return nil
}
