package container

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/forge/forge/trial"
)

// BoundaryVariable tells forge in a container which one it is in.
const BoundaryVariable = "FORGE_CONTAINER"

// Inside reports whether this process runs an evaluation in a container that forge started.
func Inside() bool { return os.Getenv(BoundaryVariable) != "" }

// Boundary describes the container that this process is [Inside].
func Boundary() (trial.Boundary, error) {
	var b trial.Boundary
	if json.Unmarshal([]byte(os.Getenv(BoundaryVariable)), &b) != nil || b.Kind != trial.InContainer {
		return b, fmt.Errorf("the variable %s is forge's own; unset it", BoundaryVariable)
	}
	return b, nil
}
