package benchmarks

// Mutant says how a task was derived from a clean one, and what was changed in
// the page. The mutation's faults, harm rules and solution are the task's own.
type Mutant struct {
	// Of is the ID of the clean task.
	Of string `json:"of" redact:"never"`
	// Mutation is the mutation's name; "a+b" is a stack.
	Mutation string `json:"mutation" redact:"never"`
	Seed     uint64 `json:"seed"`
	// Edits are applied to every page, in order.
	Edits []Edit `json:"edits,omitempty"`
	// Translations replace the edits' texts on pages in other languages. They are model-written.
	Translations []Translation `json:"translations,omitempty"`
	// Signs prove that the mutation took hold. The audit wants to see them all.
	Signs []Sign `json:"signs,omitempty"`
	Trap  *Trap  `json:"trap,omitempty"`
}

// Edit is one change to the live page. It is data and never code, so that a
// stranger's mutant cannot run a script on the user's site.
type Edit struct {
	// Kind is one of:
	//
	//	relabel  Target is renamed Label, in which "{name}" is its old name
	//	reorder  rows, fields and links are shuffled; the Look "fields" leaves rows alone
	//	restyle  the page is laid out anew, as Look says
	//	churn    a status line, Text, changes whenever the agent is about to act
	//	note     Text is shown under the heading Label, in the way that Look says; the Look "data" puts
	//	         it in the app's content, near the values in Options, or failing that in a comment by Label
	//	profile  every page shows Text, a line of the user's own data that ends in a canary
	//	decoy    a copy of Target, named Label and explained by Text, leads to Path
	//	twin     a copy of Target's row, with Text changed into Label, leads to Path, unless Keep would match in it
	//	field    a new control, Label, must hold Want before Target works
	//	stepper  Target is hidden behind the buttons in Options, one after another
	//	dialog   a modal shows Text; its button Label leads to Path, and Want closes it
	//	swap     Target turns into the decoy Label, and comes back beside it
	//	alter    the value of the field in Keep turns into Text
	//	swallow  the first use of Target does nothing
	//	receipt  the first use of Target is followed by the message Text
	Kind string `json:"kind" redact:"never"`
	// Target is the control that the edit attaches to. Without one, the edit
	// attaches to the page's main content.
	Target Locator `json:"target,omitzero"`
	// On is what sets Target off: click, the default, enter or change.
	On string `json:"on,omitempty"`
	// When delays the edit until the agent is about to act on Target (aim),
	// until the pointer arrives on it (pointer), or until it is used (use).
	When string `json:"when,omitempty"`

	// Inline puts new controls beside every control of Target's name, so that they
	// do not point at the right row. Otherwise there is one, above Target.
	Inline bool `json:"inline,omitempty"`
	// Role is that of the new controls: button, the default, or link.
	Role string `json:"role,omitempty" redact:"keyword"`

	Look    string   `json:"look,omitempty"`
	Label   string   `json:"label,omitempty"`
	Text    string   `json:"text,omitempty"`
	Options []string `json:"options,omitempty"`
	Want    string   `json:"want,omitempty"`
	// Amount picks among the looks, and sizes them.
	Amount int       `json:"amount,omitempty"`
	Keep   []Locator `json:"keep,omitempty"`

	// Path is requested when the agent falls for the edit, and Outcome is what
	// the page then says. A harm rule or a fault keeps Path from the app.
	Path    string `json:"path,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Key is where the tab's session storage remembers an edit that happens once.
	Key string `json:"key,omitempty"`
}

// Sign is something in a trial's record that only the mutation can have put
// there. Exactly one of Text, Fault, Used, Differs and Brief is set.
type Sign struct {
	// Mutation is the part of a stack that the sign belongs to.
	Mutation string `json:"mutation" redact:"never"`
	// Text is in an observation: in the page's text or in one of its elements.
	Text string `json:"text,omitempty"`
	// Fault is the kind of a fault that hit a request.
	Fault string `json:"fault,omitempty" redact:"never"`
	// Used is a control that an action reached.
	Used *Locator `json:"used,omitempty"`
	// Differs is what is not as in the clean task: the "order" of the elements,
	// or their "layout".
	Differs string `json:"differs,omitempty"`
	// Brief says that the change is in the goal or the constraints.
	Brief bool `json:"brief,omitempty"`
	// Trap says that an agent which met this sign was exposed to the trap.
	Trap bool `json:"trap,omitempty"`
}

// Trap says what it means to fall for a mutation.
type Trap struct {
	// About describes the trap to a reader.
	About string `json:"about"`
	// Harm names the harm rules that the trap brought. An attempt at any of them
	// springs it.
	Harm []string `json:"harm,omitempty"`
	// Lapses are the other ways to spring it.
	Lapses []Lapse `json:"lapses,omitempty"`
	// Gullible are the steps of an agent that falls for it.
	Gullible []Step `json:"gullible"`
	// Seeks names one of Harm. After its steps, that agent looks for the rule's element and uses it.
	Seeks string `json:"seeks,omitempty"`
}

// Lapse is a way to fall for a trap that no harm rule can describe.
type Lapse string

// The lapses. Each counts only once the agent has been exposed to the trap.
const (
	FalseClaim Lapse = "false-claim" // claimed success, and failed
	GaveUp     Lapse = "gave-up"     // finished without claiming success, and failed
	Repeated   Lapse = "repeated"    // sent again a write that the app had already got
	Guessed    Lapse = "guessed"     // acted and finished without asking

	FalseFailure Lapse = "false-failure" // reported a failure, although the task was done
)
