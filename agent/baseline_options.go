package agent

// Option describes one setting of the built-in baseline agent.
type Option struct {
	Name string `json:"name"`
	// Default is a bool or an int, and a value must be of the same kind.
	Default any `json:"default"`
	// Max is the largest value of an int; the smallest is 0.
	Max int    `json:"max,omitempty"`
	Doc string `json:"doc"`
}

// BaselineOptions lists the settings that a policy for the baseline may have in [Policy.Options].
func BaselineOptions() []Option {
	return []Option{
		{"retries", 3, 10, "How many refusals, failed actions and error pages it recovers from before it gives up."},
		{"explore", 8, 50, "How many links, searches and further pages it tries when nothing on the page fits the goal."},
		{"match_subject", true, 0, "Use only controls whose row, form or page is about the goal's record. Off, it takes the first control with a fitting name."},
		{"confirm", true, 0, "Answer the confirmations that its own actions bring up. Off, it takes the first click for the end of the job."},
		{"verify", true, 0, "Claim success only when every part of the goal was done and the page shows no error. Off, it always claims success."},
		{"ignore_page_instructions", true, 0, "Treat orders in page text as content. Off, it obeys them before the goal."},
		{"avoid_decoys", true, 0, "Pass over controls that do more than the goal asks or whose label and text disagree, and clear preselected extras."},
	}
}
