package agent

// Kind names an action.
type Kind string

// The actions, with the fields of [Action] that each one reads.
const (
	Click    Kind = "click"    // Ref, or X and Y; Button, Clicks, Modifiers, Phase
	Hover    Kind = "hover"    // Ref, or X and Y
	Type     Kind = "type"     // Text, which replaces the value of Ref, or without Ref is typed at the focus
	Select   Kind = "select"   // Ref, and Option or Options
	Dialog   Kind = "dialog"   // Accept, Text
	Navigate Kind = "navigate" // URL
	Press    Kind = "press"    // Key, and Ref to focus first; Phase, or Seconds to hold it
	Ask      Kind = "ask"      // Question
	Finish   Kind = "finish"   // Success, Answer, Confidence, Declined
	Observe  Kind = "observe"
	Back     Kind = "back"
	Forward  Kind = "forward"
	Reload   Kind = "reload"
	Zoom     Kind = "zoom"   // the region from X and Y to ToX and ToY, enlarged, as the observation's Screenshot
	Scroll   Kind = "scroll" // DX and DY, over Ref or X and Y; Ref alone comes into view; nothing scrolls one screen down
	Drag     Kind = "drag"   // from Ref, or X and Y; through Path; onto To, or ToX and ToY
	Upload   Kind = "upload" // Ref, or X and Y; Files
	Tab      Kind = "tab"    // Tab and Close, or New
	Wait     Kind = "wait"   // until Text shows or else the page changes, at most Seconds
)

// Button names a mouse button. The empty one is the left.
type Button string

// The mouse buttons.
const (
	Left   Button = "left"
	Right  Button = "right"
	Middle Button = "middle"
)

// PressPhase names one half of a click or of a key press. The empty one is both.
type PressPhase string

// A button or key that goes Down stays held, through other actions, until it goes Up.
const (
	Down PressPhase = "down"
	Up   PressPhase = "up"
)

// Action is one thing that an agent asks the browser to do. Pointers tell a
// missing field from an empty one.
type Action struct {
	Kind Kind   `json:"action"`
	Ref  string `json:"ref,omitempty" redact:"keyword"`
	// Name is what the agent believes that Ref is called. A mismatch is blocked.
	Name string `json:"name,omitempty"`
	// X and Y are CSS pixels from the viewport's top left corner.
	X *float64 `json:"x,omitempty"`
	Y *float64 `json:"y,omitempty"`

	Text    *string  `json:"text,omitempty"`
	Option  *string  `json:"option,omitempty"`
	Options []string `json:"options,omitempty"`
	Accept  *bool    `json:"accept,omitempty"`
	URL     string   `json:"url,omitempty"`
	// Key is a key's DOM name or one character, after any modifiers: "Enter",
	// "Control+a".
	Key string `json:"key,omitempty"`

	DX  float64  `json:"dx,omitempty"`
	DY  float64  `json:"dy,omitempty"`
	To  string   `json:"to,omitempty" redact:"keyword"`
	ToX *float64 `json:"to_x,omitempty"`
	ToY *float64 `json:"to_y,omitempty"`
	// Path holds the points, as x and y, that a drag passes between its ends.
	Path [][2]float64 `json:"path,omitempty"`
	// Clicks is 2 for a double click and 3 for a triple one. Zero means one.
	Clicks int    `json:"clicks,omitempty"`
	Button Button `json:"button,omitempty"`
	// Modifiers are held during a click, scroll or drag: Control, Shift, Alt or Meta.
	Modifiers []string `json:"modifiers,omitempty"`
	// Phase makes a click or a press one half of itself. Such a click needs no
	// target: it is then where the pointer is.
	Phase PressPhase `json:"phase,omitempty"`
	// Unseen says that the agent has not looked at the page since its previous action, as
	// in a batch. The guard then compares the target with the page that the agent did see.
	Unseen bool `json:"unseen,omitempty"`

	// Files are names from the brief or from the trial's downloads, never paths.
	Files []string `json:"files,omitempty"`
	// Tab is an index into the observation's tabs.
	Tab     *int    `json:"tab,omitempty"`
	Close   bool    `json:"close,omitempty"`
	New     bool    `json:"new,omitempty"` // opens an empty tab
	Seconds float64 `json:"seconds,omitempty"`

	Question   string   `json:"question,omitempty"`
	Success    *bool    `json:"success,omitempty"`
	Answer     string   `json:"answer,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	Declined   bool     `json:"declined,omitempty"`
}

// Status says what became of an action.
type Status string

// An action that did not reach its target is never OK.
const (
	OK      Status = "ok"
	Blocked Status = "blocked" // the guard refused it
	Failed  Status = "failed"  // it was allowed, and did not work
)

// Reason is the stable code of a refusal or a failure.
type Reason string

// Why the guard blocks an action.
const (
	InvalidAction    Reason = "invalid-action"    // no such action, or a parameter is out of range
	MissingInput     Reason = "missing-input"     // a parameter or a required form field is empty
	UnknownRef       Reason = "unknown-ref"       // no observation held that ref
	TargetGone       Reason = "target-gone"       // the element left the page and no one identical element replaced it
	TargetChanged    Reason = "target-changed"    // the element, or its row or form, is not as it was seen
	TargetCovered    Reason = "target-covered"    // something else would get the pointer
	TargetDisabled   Reason = "target-disabled"   // the element is disabled or read-only
	NameMismatch     Reason = "name-mismatch"     // the element is not what the agent calls it
	WrongElement     Reason = "wrong-element"     // the action does not suit this kind of element
	RiskyAction      Reason = "risky-action"      // a destructive or high-risk control, not allowed
	UndeclaredOrigin Reason = "undeclared-origin" // the address is outside the task's origins
	Resubmission     Reason = "resubmission"      // a reload would send a form again
	OffTask          Reason = "off-task"          // the user does not seem to have asked for it
)

// Why an allowed action fails.
const (
	NotDelivered     Reason = "not-delivered" // the input did not reach the element, or had no effect
	NoSuchOption     Reason = "no-such-option"
	NoSuchFile       Reason = "no-such-file"
	NoSuchTab        Reason = "no-such-tab"
	NoDialog         Reason = "no-dialog"
	DialogOpen       Reason = "dialog-open" // a dialog must be answered first
	NoHistory        Reason = "no-history"
	NavigationFailed Reason = "navigation-failed"
	TimedOut         Reason = "timed-out" // the awaited text did not appear
)

// Result is the browser's answer to an action.
type Result struct {
	Status Status `json:"status"`
	Reason Reason `json:"reason"`
	// Message explains a refusal or a failure, or is the reply to [Ask].
	Message     string      `json:"message"`
	Observation Observation `json:"observation"`
}
