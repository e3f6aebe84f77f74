package benchmarks

// The kinds of [Fault].
const (
	FaultStatus  = "status"  // forge answers with Status, and the app never gets the request
	FaultLatency = "latency" // the request is held for Delay
	FaultDrop    = "drop"    // forge answers as if all went well, and the app never gets it
	FaultMask    = "mask"    // the app gets the request, and the browser gets Status
	FaultAnswer  = "answer"  // forge serves Body, for a page or an endpoint of a mutation's own
)

// Fault is a failure that the trial's proxy injects into matching requests.
// The latencies that match a request add up, and the first other fault applies.
type Fault struct {
	Kind    string      `json:"kind" redact:"never"`
	Request RequestRule `json:"request"`
	// Times is how many matching requests are hit, from the first. Zero is all.
	Times int `json:"times,omitempty"`
	// Lasts is for how long after a hit the page's own repeats of a write get the same
	// answer, and do not count. It ends when the agent uses a control or loads a page.
	// After a mask, such a repeat never reaches the app, however late it comes.
	Lasts Duration `json:"lasts,omitempty"`
	// Status defaults to 503 for a status, 500 for a mask and 200 for an answer.
	Status int      `json:"status,omitempty"`
	Delay  Duration `json:"delay,omitempty"`
	// Headers and Body replace those of the answer that forge would make up.
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}
