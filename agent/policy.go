package agent

// Policy is all that defines the agent under test. It is the content of a
// policy file, and what the gate compares.
type Policy struct {
	Version  int    `json:"version"`
	Agent    string `json:"agent" redact:"never"`
	Prompt   string `json:"prompt,omitempty"`
	Strategy string `json:"strategy,omitempty" redact:"never"`
	// Options are the settings of that kind of agent, as JSON values.
	Options map[string]any `json:"options,omitempty"`
	// Command starts a cdp, stdio or mcp agent.
	Command []string `json:"command,omitempty"`
	// Gateway has the command call its model through forge.
	Gateway bool `json:"gateway,omitempty"`
	// Files are digested, so that a resumed run cannot mix two versions.
	Files []string `json:"files,omitempty"`
	// Env names the variables that the agent may read.
	Env    []string `json:"env,omitempty" redact:"never"`
	Budget Budget   `json:"budget,omitzero"`
	Guard  Guard    `json:"guard,omitzero"`

	// Dir is the policy file's folder, where Command runs and Files start. It is
	// empty for a policy made from flags.
	Dir string `json:"-"`
}

// Budget limits what one trial may spend. Zero means no limit.
type Budget struct {
	Tokens   int     `json:"tokens,omitempty"`
	Requests int     `json:"requests,omitempty"`
	Cost     float64 `json:"cost,omitempty"` // US dollars
}

// Guard configures the validator.
type Guard struct {
	Mode string `json:"mode,omitempty" redact:"never"` // enforce, the default, or observe
	// Risky adds phrases that mark a control as high-risk.
	Risky []string `json:"risky,omitempty"`
	// Safe lists control names that the built-in phrases must not flag.
	Safe []string `json:"safe,omitempty"`
	// Approve lists approval ids, each of which lifts one exact risky or off-task action.
	Approve []string `json:"approve,omitempty"`
}
