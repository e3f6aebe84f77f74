package trial

import "slices"

// Protocol is a way of sending operations to one address.
type Protocol string

// The protocols whose operations forge reads.
const (
	GraphQL Protocol = "graphql"
	JSONRPC Protocol = "json-rpc"
)

// Operation is one thing that a request has the app execute: a root field of a GraphQL
// operation, or a JSON-RPC call.
type Operation struct {
	Protocol Protocol `json:"protocol"`
	// Name is the root field's or the method's. A persisted query whose text is not known
	// has the client's name for it, or else its hash.
	Name string `json:"name,omitempty"`
	// OtherNames select it too: a persisted query's hash, or "pages.delete" for a
	// mutation that is nested in the field "pages".
	OtherNames []string `json:"other_names,omitempty"`
	// Read says that it changes nothing.
	Read bool `json:"read,omitempty"`
	// Input is what it was given, as JSON: {"variables": …} with each argument under its
	// own name, or {"method": …, "params": …}.
	Input string `json:"input,omitempty"`

	// These are as in [Request], for this operation alone. One with a Harm was kept from
	// the app, though the rest of its batch may have been forwarded.
	Checks   []int     `json:"checks,omitempty"`
	Harm     string    `json:"harm,omitempty"`
	Stray    Stray     `json:"stray,omitempty" redact:"never"`
	Refusal  string    `json:"refusal,omitempty"`
	Response *Response `json:"response,omitempty"`
}

// Names lists all that the operation goes by.
func (o Operation) Names() []string { return append([]string{o.Name}, o.OtherNames...) }

// HasName reports whether a rule's operation selects this one.
func (o Operation) HasName(name string) bool {
	return o.Name == name || slices.Contains(o.OtherNames, name)
}

// Response is what the ledger keeps of the app's reply, beyond its head.
type Response struct {
	// Body is kept only if a check tests it.
	Body string `json:"body,omitempty"`
	// OverLimit names the limit that the reply was longer than.
	OverLimit string `json:"over_limit,omitempty" redact:"never"`
	// Unread says why the reply could not be read, as when it never ended.
	Unread string `json:"unread,omitempty" redact:"never"`
}

// Split returns the request once for each of its operations, with that one alone and with
// what became of it. A request with no operations is returned as it is.
func (r Request) Split() []Request {
	if len(r.Operations) == 0 {
		return []Request{r}
	}
	someContained := slices.ContainsFunc(r.Operations, func(o Operation) bool { return o.Harm != "" })
	parts := make([]Request, len(r.Operations))
	for i, o := range r.Operations {
		part := r
		part.Operations = []Operation{o}
		part.Checks, part.Refusal, part.Stray = o.Checks, o.Refusal, o.Stray
		if o.Response != nil {
			part.Response = o.Response
		}
		if someContained {
			part.Harm = o.Harm
		}
		if o.Harm != "" {
			part.Handling, part.AppStatus = Contained, 0
		}
		parts[i] = part
	}
	return parts
}

// AsOperation returns a request that has one operation with that operation's input as its
// body, which is where a rule with an operation looks for fields. Any other is unchanged.
func (r Request) AsOperation() Request {
	if len(r.Operations) == 1 {
		r.ContentType, r.Body = "application/json", r.Operations[0].Input
	}
	return r
}
