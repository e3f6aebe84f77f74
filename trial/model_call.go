package trial

import (
	"bytes"
	"io"

	"github.com/forge/forge/agent"
)

// ProviderFailure is the code of the lab error for a rate limit or an outage that an
// agent behind the gateway did not get over.
const ProviderFailure = "provider-failure"

// ModelCall is one request of the agent to a model's provider, with its reply. Each
// retry is a call of its own.
type ModelCall struct {
	// Seq counts the calls from 1, in the order in which they began.
	Seq int `json:"seq"`
	// Step is the latest action begun when the call began; 0 before any.
	Step       int   `json:"step"`
	StartMS    int64 `json:"start_ms"`
	DurationMS int64 `json:"duration_ms"`
	// FirstByteMS is how much of the duration passed before the reply began.
	FirstByteMS int64 `json:"first_byte_ms"`

	// Provider is openai, anthropic or gemini.
	Provider string `json:"provider" redact:"never"`
	API      API    `json:"api" redact:"never"`
	Method   string `json:"method" redact:"never"`
	// Origin, Path and Query are where the provider was asked. The query holds no key.
	Origin string `json:"origin"`
	Path   string `json:"path"`
	Query  string `json:"query,omitempty"`
	// Model is as the request names it.
	Model string `json:"model,omitempty"`
	// RequestHeaders are those that can change a reply, and ReplyHeaders those that are
	// needed to read one. Names are in lower case.
	RequestHeaders map[string]string `json:"request_headers,omitempty"`
	ReplyHeaders   map[string]string `json:"reply_headers,omitempty"`
	// Credential is the provider's key, and is never stored.
	Credential string `json:"-" redact:"never"`
	// Request and Reply are never nil. The reply is not compressed.
	Request Body `json:"-" redact:"never"`
	Reply   Body `json:"-" redact:"never"`

	// Status is 0 if no reply came.
	Status  int         `json:"status"`
	Outcome CallOutcome `json:"outcome" redact:"never"`
	// Problem says why the outcome is not [CallAnswered].
	Problem string `json:"problem,omitempty"`
	// Usage is this call's part of the trial's.
	Usage agent.Usage `json:"usage,omitzero"`
	// Reused says that the reply is that of the trial's twin, and the provider was not asked.
	Reused bool `json:"reused,omitempty"`
}

// API is a kind of request that a provider serves.
type API string

// The APIs that forge can read.
const (
	ChatCompletions API = "chat-completions"
	Responses       API = "responses"
	Messages        API = "messages"
	GenerateContent API = "generate-content"
	Embeddings      API = "embeddings"
	// CountTokens and ListModels cost nothing.
	CountTokens API = "count-tokens"
	ListModels  API = "models"
)

// Free reports whether providers charge nothing for the API.
func (a API) Free() bool { return a == CountTokens || a == ListModels }

// CallOutcome says how a [ModelCall] ended.
type CallOutcome string

// How a call ends.
const (
	CallAnswered  CallOutcome = "answered"  // with a whole reply that is no error
	CallRejected  CallOutcome = "rejected"  // the request was at fault
	CallDenied    CallOutcome = "denied"    // the key or its account was at fault
	CallFailed    CallOutcome = "failed"    // by a rate limit, an outage or a cut reply
	CallAbandoned CallOutcome = "abandoned" // the agent stopped waiting, or its trial ended
)

// Body is a request's or a reply's, which may be on disk.
type Body interface {
	// Open reads it from its start. It may be called often, and concurrently.
	Open() io.Reader
	Size() int64
}

// Bytes is a [Body] in memory.
type Bytes []byte

// Open implements [Body].
func (b Bytes) Open() io.Reader { return bytes.NewReader(b) }

// Size implements [Body].
func (b Bytes) Size() int64 { return int64(len(b)) }
