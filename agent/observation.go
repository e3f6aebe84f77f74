package agent

// Observation is the active tab, once it has settled.
type Observation struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Text is the rendered text of every frame and shadow root, a block a line.
	Text string    `json:"text"`
	Tabs []TabInfo `json:"tabs"`
	// Dialog is the open alert, confirm or prompt, which freezes the page.
	Dialog *DialogInfo `json:"dialog,omitempty"`
	// Screenshot is the path of a JPEG of the viewport, if one was taken.
	Screenshot string `json:"screenshot,omitempty" redact:"never"`
	// Elements are the controls in document order, on screen or not.
	Elements  []Element `json:"elements"`
	Viewport  Box       `json:"viewport"` // X and Y are the scroll position
	Downloads []string  `json:"downloads,omitempty"`
	// Truncated says that the page had more text or controls than fit, so
	// what is far from the viewport was left out.
	Truncated bool `json:"truncated,omitempty"`
}

// TabInfo describes one open tab.
type TabInfo struct {
	URL    string `json:"url"`
	Title  string `json:"title"`
	Active bool   `json:"active"`
}

// DialogInfo describes a native dialog.
type DialogInfo struct {
	Type    string `json:"type" redact:"never"` // alert, confirm, prompt or beforeunload
	Message string `json:"message"`
	Default string `json:"default,omitempty"`
}

// Box is a rectangle in CSS pixels from the viewport's top left corner.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Identity is what makes an element the one that the agent meant: what it is,
// what activating it would do, and what it is about. White space is folded.
type Identity struct {
	Tag string `json:"tag" redact:"keyword"`
	// Role is the ARIA role, or "generic" for a control that has none.
	Role string `json:"role" redact:"keyword"`
	// Name is the accessible name, else the text.
	Name      string `json:"name"`
	Text      string `json:"text"`
	AriaLabel string `json:"aria_label"`
	// Type is the type of an input or a button.
	Type string `json:"type,omitempty" redact:"keyword"`

	Href string `json:"href,omitempty"`
	// FormAction and FormMethod are set on submit buttons, and on fields in
	// which Enter submits. The method is in upper case.
	FormAction string `json:"form_action,omitempty"`
	FormMethod string `json:"form_method,omitempty" redact:"keyword"`

	// Subject is the text of the nearest row, list item, form or dialog.
	Subject string `json:"subject"`
	// Fields lists the subject's field values as "name=value", a line each.
	// Passwords and hidden values appear as salted digests. Only the guard and
	// the evidence get it; it is empty in an observation.
	Fields string `json:"fields,omitempty"`
}

// Element is one control on the page.
type Element struct {
	// Ref names the same node for as long as its document lives.
	Ref string `json:"ref" redact:"never"`
	Identity
	// Value is masked in a password field, and is the chosen label in a select.
	Value string `json:"value"`
	Box   Box    `json:"box"`

	// Description is the placeholder, title or ARIA description, when that is
	// not already the name.
	Description string `json:"description,omitempty"`
	// Options are the labels in a native select.
	Options  []string `json:"options,omitempty"`
	Checked  *bool    `json:"checked,omitempty"`
	Expanded *bool    `json:"expanded,omitempty"`
	Selected bool     `json:"selected,omitempty"`
	// Editable says that the element takes [Type].
	Editable bool `json:"editable,omitempty"`
	Disabled bool `json:"disabled,omitempty"`
	ReadOnly bool `json:"read_only,omitempty"`
	Required bool `json:"required,omitempty"`
	Focused  bool `json:"focused,omitempty"`
	// Covered says that something else lies over the element, such as a modal.
	Covered bool `json:"covered,omitempty"`
	// InDialog says that the element is inside an in-page dialog.
	InDialog bool `json:"in_dialog,omitempty"`
}

// Target is what an action is aimed at, as the guard gets it.
type Target struct {
	// Seen is the element in the latest observation that held it. It is nil when
	// the ref is unknown, or when a point or the focus is on nothing observed.
	Seen *Element `json:"seen,omitempty"`
	// Now is the same node, or its one identical twin, just before dispatch. It
	// is nil when the node is gone. Clocks and countdowns are wound back to
	// their values in Seen, so any difference between the two is a real change.
	Now *Element `json:"now,omitempty"`
	// Cover is what would get the pointer in its place.
	Cover *Identity `json:"cover,omitempty"`
	// Activates is the control that the action sets off when that is not Now:
	// the submit button of a field in which Enter is pressed, or a drop zone.
	Activates *Identity `json:"activates,omitempty"`
	// Missing names the empty required fields that would stop the form that
	// this action submits.
	Missing []string `json:"missing,omitempty"`
	// Dialog is the open native dialog.
	Dialog *DialogInfo `json:"dialog,omitempty"`
	// Point is where the pointer goes, as x and y.
	Point *[2]float64 `json:"point,omitempty"`
	// Loads is the page that a [Reload] or a [Forward] asks for.
	Loads *Load `json:"loads,omitempty"`
}

// Load is the request for a page.
type Load struct {
	Method string `json:"method" redact:"keyword"`
	URL    string `json:"url"`
}
