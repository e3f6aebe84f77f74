package operation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// maxPersisted bounds the text that a [Persisted] keeps.
const maxPersisted = 8 << 20

// Persisted remembers the queries that a client has registered with its server, by hash.
// The zero value is ready for concurrent use.
type Persisted struct {
	mu    sync.Mutex
	texts map[string]string
	size  int
}

// resolve returns the text that a call runs, if it is known, and whether the hash stands for it.
func (p *Persisted) resolve(hash, text string) (resolved string, persisted bool) {
	if hash == "" {
		return text, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if text == "" {
		return p.texts[hash], true
	}
	if strings.TrimPrefix(hash, "sha256:") != fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
		return text, false
	}
	if p.texts == nil {
		p.texts = map[string]string{}
	}
	if p.texts[hash] == "" && p.size+len(text) <= maxPersisted {
		p.texts[hash] = text
		p.size += len(text)
	}
	return text, true
}

// hashOf finds the id of a persisted query, where Apollo, Relay and their like put it.
func hashOf(sent object) string {
	if hash, ok := match.Pointer(decoded(sent["extensions"]), "/persistedQuery/sha256Hash"); ok {
		return match.Text(hash)
	}
	// A call that has no text has little else, while any record may have an id.
	for name := range sent {
		if !slices.Contains(callFields, name) && name != "name" {
			return ""
		}
	}
	if _, ok := decoded(sent["variables"]).(object); !ok && sent["operationName"] == nil {
		return ""
	}
	if sent["name"] != nil && sent["doc_id"] == nil {
		return ""
	}
	for _, name := range []string{"documentId", "doc_id", "queryId", "id"} {
		if hash, ok := sent[name].(string); ok {
			return hash
		}
	}
	return ""
}

// fieldNamed guesses a persisted query's root field. Clients name a query after it, as
// CancelOrder or CancelOrderMutation for cancelOrder.
func fieldNamed(name string) string {
	plain := strings.TrimSuffix(strings.TrimSuffix(name, "Mutation"), "Query")
	first, size := utf8.DecodeRuneInString(plain)
	if size == 0 {
		return name
	}
	return string(unicode.ToLower(first)) + plain[size:]
}

// persistedNames are what a persisted query goes by.
func persistedNames(name, hash string) []string {
	names := []string{name, hash, fieldNamed(name)}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// unknownOperation stands for a persisted query whose text forge has not seen.
func unknownOperation(name, hash, method string, variables object) trial.Operation {
	o := trial.Operation{Protocol: trial.GraphQL, Name: cmp.Or(name, hash), Input: inputOf(variables)}
	o.OtherNames = slices.DeleteFunc(persistedNames(name, hash), func(other string) bool { return other == o.Name })
	namesQuery := strings.HasSuffix(name, "Query") && !hasWriteWord(Words(name))
	o.Read = method == http.MethodGet || NamesRead(name) || namesQuery
	return o
}
