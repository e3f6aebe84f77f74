package diagnose

import (
	"fmt"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/trial"
)

// CheckSite refuses a task of the run whose site would do on this machine what the
// run's container kept from it. --trust does not lift that.
func (r *Run) CheckSite(task benchmarks.Task) error {
	const again = "only forge evaluate --container-image plays it again"
	switch b := r.Plan.Boundary; {
	case b.Kind != trial.InContainer || container.Inside():
	case len(task.Commands()) > 0:
		return fmt.Errorf("the run kept the %s of %s in a container, so it is not run on this machine; %s",
			task.Commands()[0].Key, task.ID, again)
	case task.Site.URL != "" && !b.Network:
		return fmt.Errorf("the run kept %s in a container with no network, so its site.url is not opened here; %s",
			task.ID, again)
	}
	return nil
}
