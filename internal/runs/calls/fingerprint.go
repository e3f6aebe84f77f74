package calls

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// Digest tells whether a body is equal to one that the evidence holds only redacted.
// A plain hash would let a reader try out passwords, so where redaction removed
// anything it is keyed with the provider's key, which is in no evidence.
type Digest string

const (
	plainDigest = "sha256:"
	keyedDigest = "hmac-sha256:"
)

// processKey stands in for a provider's key that could be guessed, as a local server's
// can. What it signs is then shared only within this process.
var processKey = rand.Text()

func isStrong(key string) bool { return len(key) >= 20 && strings.ContainsAny(key, "0123456789") }

// ContainerKey stands in for a provider's key in the digests that a container makes, which
// never has the key itself. It is the same in every run, and is empty if the key is weak.
func ContainerKey(key string) string {
	if !isStrong(key) {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("forge container key\x00"))
	return hex.EncodeToString(mac.Sum(nil))
}

// sum is the hash of a body, and is never stored if the body was redacted.
type sum []byte

func (s sum) digest(keyed bool, key string) Digest {
	if !keyed {
		return Digest(plainDigest + hex.EncodeToString(s))
	}
	if !isStrong(key) {
		key = processKey
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("forge model call\x00"))
	mac.Write(s)
	return Digest(keyedDigest + hex.EncodeToString(mac.Sum(nil)))
}

func (s sum) matches(d Digest, key string) bool {
	return d == s.digest(strings.HasPrefix(string(d), keyedDigest), key)
}

// request is the request of a call, as the agent sent it.
type request struct {
	call   trial.ModelCall
	body   string
	fields []field
	names  Names
}

func readRequest(call trial.ModelCall, origin string) (request, error) {
	body, err := readBody(call.Request)
	r := request{call: call, body: body, fields: fields(body, false)}
	r.names = namesIn(r.fields, origin)
	return r, err
}

func readBody(body trial.Body) (string, error) {
	var text strings.Builder
	text.Grow(int(body.Size()))
	_, err := io.Copy(&text, body.Open())
	return text.String(), err
}

// envelope lists all of a request but its body.
func envelope(call trial.ModelCall) []field {
	address := call.Method + " " + call.Origin + call.Path + strings.TrimSuffix("?"+call.Query, "?")
	var headers []string
	for _, name := range slices.Sorted(maps.Keys(call.RequestHeaders)) {
		headers = append(headers, name+": "+call.RequestHeaders[name])
	}
	return []field{{path: "the address", text: address}, {path: "the headers", text: strings.Join(headers, "\n")}}
}

// sum covers every byte of the request, but for its names.
func (r request) sum() sum {
	hash := sha256.New()
	for _, f := range envelope(r.call) {
		_, _ = fmt.Fprintf(hash, "%q\n", f.text)
	}
	_, _ = io.WriteString(hash, edit(r.body, r.fields, func(f field) string { return r.names.neutral(f.text) }))
	return hash.Sum(nil)
}

// replySum covers a reply's texts, however they were cut into chunks.
func replySum(reply []field, names Names) sum {
	hash := sha256.New()
	for _, f := range reply {
		text := names.neutral(f.text)
		_, _ = fmt.Fprintf(hash, "%d %d %s", f.kind, len(text), text)
	}
	return hash.Sum(nil)
}

// stateful reports whether a request refers to an earlier reply by what only its
// provider can read.
func (r request) stateful() bool {
	keys := []string{"previous_response_id", "encrypted_content", "signature", "thoughtSignature", "thought_signature"}
	return slices.ContainsFunc(r.fields, func(f field) bool {
		isItem := f.key == "type" && slices.Contains([]string{"item_reference", "reasoning", "redacted_thinking"}, f.text)
		return f.kind == stringField && (isItem || slices.Contains(keys, f.key))
	})
}

// dependsOnProvider reports whether a request reads or changes what its provider keeps
// and can change, so that an equal request is not the same question.
func (r request) dependsOnProvider() bool {
	has := func(path string) bool {
		return slices.ContainsFunc(r.fields, func(f field) bool { return f.path == path && f.kind == stringField })
	}
	keepsState := func(f field) bool {
		switch withoutDigits(f.path) {
		case "conversation", "conversation.id", "container", "container.id", "mcp_servers[].url":
			return f.kind == stringField
		case "background":
			return f.text == "true"
		case "tools[].type":
			return slices.Contains([]string{"mcp", "file_search", "code_interpreter"}, f.text)
		}
		return false
	}
	return has("prompt.id") && !has("prompt.version") || slices.ContainsFunc(r.fields, keepsState)
}
