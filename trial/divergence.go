package trial

// Divergence is the first of a trial's model calls that did not get its twin's reply.
type Divergence struct {
	// Call is its Seq.
	Call int `json:"call"`
	// Where is the first place in which its request differs from the twin's, such as
	// messages[1].content. Twin and Own are the two texts around the difference.
	Where string `json:"where,omitempty"`
	Twin  string `json:"twin,omitempty"`
	Own   string `json:"own,omitempty"`
	// Why is set in their place if there is no difference to show.
	Why string `json:"why,omitempty" redact:"never"`
}
