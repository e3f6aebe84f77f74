package trial

// The kinds of [Boundary].
const (
	// OnHost is no boundary: every command ran with the user's rights.
	OnHost = "host"
	// InBubblewrap confined the agent's command alone.
	InBubblewrap = "bubblewrap"
	// InContainer held the whole evaluation.
	InContainer = "container"
)

// Boundary says what stood between a run's commands and the machine.
type Boundary struct {
	Kind string `json:"kind"`
	// The rest describes a container. Image is its immutable id.
	Engine  string `json:"engine,omitempty"`
	Image   string `json:"image,omitempty"`
	Network bool   `json:"network,omitempty"`
	// Limits are those on CPU, memory and processes, in words.
	Limits string `json:"limits,omitempty"`
}

// String describes the boundary, so that two differ if their descriptions do.
func (b Boundary) String() string {
	switch b.Kind {
	case "", OnHost:
		return "the host"
	case InContainer:
		network := "no network"
		if b.Network {
			network = "with network"
		}
		return "a " + b.Engine + " container of " + b.Image + " (" + b.Limits + ", " + network + ")"
	}
	return b.Kind
}
