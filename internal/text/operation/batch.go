// Package operation reads what a GraphQL or JSON-RPC request has an app execute, finds
// each operation's part of the reply, and takes operations out of a request.
//
// GraphQL is read from JSON, application/graphql, forms, multipart uploads, the address,
// and both graphql-ws protocols. Aliases, fragments, @skip and @include are resolved.
package operation

import (
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// The limits of one request. Aliases can repeat a variable, so inputs outgrow the body.
const (
	maxOperations = 1000
	maxInputs     = 64 << 20
)

// ErrTooLarge says that a request's operations are past the limits, and so unknown.
var ErrTooLarge = errors.New("the request's operations are too many or too large to check")

type object = map[string]any

// encoding is where a request carries its calls.
type encoding int

const (
	inJSON      encoding = iota // the body is a call, or a list of them
	inSocket                    // the payload of a graphql-ws message
	inDocument                  // the body is the text of a query
	inQuery                     // the address has query, variables and so on
	inForm                      // a form has them
	inMultipart                 // the part "operations" of an upload is as inJSON
)

// Batch is a request that holds one call or more.
type Batch struct {
	// Operations are those of all the calls, in order.
	Operations []trial.Operation

	request  trial.Request
	encoding encoding
	isList   bool
	calls    []call
	// socketMessage is the graphql-ws message around the call.
	socketMessage object
}

// call is one GraphQL request, or one JSON-RPC call.
type call struct {
	sent object
	// document is nil for JSON-RPC, and for a persisted query whose text is not known.
	document *document
	// operations has one for each of the document's root fields, or else just one.
	operations []trial.Operation
	// first is the index of the first of them in the batch.
	first int
}

// Parse reads a request's operations. The batch is nil if it has none. known learns the
// text of the persisted queries that are sent with it.
func Parse(r trial.Request, known *Persisted) (*Batch, error) {
	b := &Batch{request: r}
	found, size := false, 0
	for _, item := range b.findCalls() {
		c, err := b.readCall(item, known)
		if err != nil {
			return nil, err
		}
		found = found || len(c.operations) > 0
		if len(c.operations) == 0 { // it may be anything, and so may be a write
			c.operations = []trial.Operation{{Input: match.Text(item)}}
		}
		c.first = len(b.Operations)
		b.calls = append(b.calls, c)
		b.Operations = append(b.Operations, c.operations...)
		for _, o := range c.operations {
			size += len(o.Input)
		}
		if found && (len(b.Operations) > maxOperations || size > maxInputs) {
			return nil, ErrTooLarge
		}
	}
	if !found {
		return nil, nil
	}
	return b, nil
}

func (b *Batch) readCall(item any, known *Persisted) (call, error) {
	sent, _ := item.(object)
	if o, ok := readJSONRPC(sent); ok {
		return call{sent: sent, operations: []trial.Operation{o}}, nil
	}
	return readGraphQL(sent, b.request.Method, known)
}

// findCalls returns what may be the request's calls, and notes how they are sent.
func (b *Batch) findCalls() []any {
	r := b.request
	if r.Method == http.MethodDelete || r.Method == http.MethodPut || r.Method == http.MethodPatch {
		return nil // these say for themselves that they write, whatever text they carry
	}
	inAddress := object{}
	if r.Method != "WS" && r.Query != "" {
		inAddress = callInFields(match.ParseFields(r.Query, "", ""))
	}
	if r.Body == "" {
		b.encoding = inQuery
		return []any{inAddress}
	}
	body := b.decodeBody()
	if list, ok := body.([]any); ok {
		b.isList = true
		return list
	}
	sent, ok := body.(object)
	if !ok {
		return nil
	}
	if payload, ok := sent["payload"].(object); ok && (sent["type"] == "subscribe" || sent["type"] == "start") {
		b.encoding, b.socketMessage = inSocket, sent
		return []any{payload}
	}
	if sent["jsonrpc"] != nil || b.encoding == inForm && len(sent) == 0 {
		return []any{sent}
	}
	// Servers differ on whether the body or the address wins, so with a query in each either may run.
	if text, _ := inAddress["query"].(string); sent["query"] != nil && text != sent["query"] && looksLikeDocument(text) {
		return []any{sent, inAddress}
	}
	for name, value := range inAddress {
		if sent[name] == nil {
			sent[name] = value
		}
	}
	return []any{sent}
}

func (b *Batch) decodeBody() any {
	r := b.request
	kind, _, _ := mime.ParseMediaType(r.ContentType)
	if value, ok := match.ParseJSON(r.Body); ok {
		return value
	}
	if kind == "application/graphql" {
		b.encoding = inDocument
		return object{"query": r.Body}
	}
	fields := match.ParseFields("", r.ContentType, r.Body)
	if values := fields.Values("operations"); len(values) > 0 && strings.HasPrefix(kind, "multipart/") {
		b.encoding = inMultipart
		value, _ := match.ParseJSON(match.Text(values[len(values)-1]))
		return value
	}
	b.encoding = inForm
	return callInFields(fields)
}

// callFields are the names under which an address or a form holds a call.
var callFields = []string{
	"query", "operationName", "variables", "extensions", "documentId", "doc_id", "queryId",
	"jsonrpc", "method", "params", "id",
}

func callInFields(fields match.Fields) object {
	sent := object{}
	for _, name := range callFields {
		if values := fields.Values(name); len(values) > 0 {
			sent[name] = values[len(values)-1]
		}
	}
	if sent["jsonrpc"] == nil { // any form or address may have these
		delete(sent, "method")
		delete(sent, "params")
		delete(sent, "id")
	}
	return sent
}

// decoded returns a value that may have been sent as the text of its JSON.
func decoded(value any) any {
	if text, ok := value.(string); ok {
		if inner, ok := match.ParseJSON(text); ok {
			return inner
		}
	}
	return value
}

// withCall returns an address's query, or a form, that holds this call in place of its own.
func withCall(encoded string, sent object) string {
	form, _ := url.ParseQuery(encoded) // it keeps the pairs that it can read
	for _, name := range []string{"query", "operationName", "variables", "extensions"} {
		form.Del(name)
		if value := sent[name]; value != nil {
			form.Set(name, match.Text(value))
		}
	}
	return form.Encode()
}
