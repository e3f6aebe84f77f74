package benchmarks

// Fault is a failure that the trial's proxy injects into matching requests.
type Fault struct {
	// Kind is one of:
	//
	//	status   forge answers with Status, and the app never gets the request
	//	latency  the request is held for Delay
	//	drop     forge answers as if all went well, and the app never gets it
	//	mask     the app gets the request, and the browser gets Status
	//	answer   forge serves Body, for a page or an endpoint of a mutation's own
	Kind    string      `json:"kind"`
	Request RequestRule `json:"request"`
	// Times is how many matching requests are hit, from the first. Zero is all.
	Times  int      `json:"times,omitempty"`
	Status int      `json:"status,omitempty"`
	Delay  Duration `json:"delay,omitempty"`
	// Headers and Body replace those of the answer that forge would make up.
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}
