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
	// View is what bubblewrap showed and hid. A run may lack it.
	View *View `json:"view,omitempty"`
	// The rest describes a container. Image is its immutable id.
	Engine  string `json:"engine,omitempty"`
	Image   string `json:"image,omitempty"`
	Network bool   `json:"network,omitempty"`
	// Limits are those on CPU, memory and processes, in words.
	Limits string `json:"limits,omitempty"`
}

// View lists, by their paths as given, what a confined command could read besides its
// own files, and the tasks' files that it could not read even there.
type View struct {
	Mounts []string `json:"mounts,omitempty"`
	Hidden []string `json:"hidden,omitempty"`
}

// String describes the boundary. It leaves out the view, whose paths depend on the machine.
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
