package trial

// The messages of a step that worked, but not as a plain click does. They are stored in records.
const (
	ClickedByScript   = "a script made the click"
	SubmittedByScript = "a script submitted the form"
	FollowedMove      = "the control had moved since the agent saw it, and was clicked in its new place"
)

// ByScript reports whether a CDP client's script took the step, so that no cover could stop it.
func (s Step) ByScript() bool { return s.Message == ClickedByScript || s.Message == SubmittedByScript }
