package operation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// readJSONRPC knows version 1, which does not name itself, by its three keys.
func readJSONRPC(sent object) (trial.Operation, bool) {
	method, _ := sent["method"].(string)
	_, hasID := sent["id"]
	_, hasParams := sent["params"]
	if method == "" || sent["jsonrpc"] == nil && (!hasID || !hasParams) {
		return trial.Operation{}, false
	}
	input := object{"method": method}
	if hasParams {
		input["params"] = decoded(sent["params"])
	}
	o := trial.Operation{Protocol: trial.JSONRPC, Name: method, Read: NamesRead(method), Input: match.Text(input)}
	if o.OtherNames = innerMethods(method, input["params"]); len(o.OtherNames) > 0 {
		o.Read = !slices.ContainsFunc(o.OtherNames, func(name string) bool { return !NamesRead(name) })
	}
	return o, true
}

// innerMethods lists what a method that only passes calls on is asked to run.
func innerMethods(method string, params any) (names []string) {
	switch method {
	case "call": // as Odoo has it
		if inner, ok := match.Pointer(params, "/method"); ok {
			names = append(names, match.Text(inner))
		}
	case "system.multicall":
		first, _ := match.Pointer(params, "/0")
		calls, _ := first.([]any)
		for _, c := range calls {
			inner, _ := match.Pointer(c, "/methodName")
			names = append(names, match.Text(inner))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	nameWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// prefixed is a name such as eth_getBalance.
	prefixed = regexp.MustCompile(`^[a-z]+\d*_[a-z]+[A-Z]`)

	readWords = strings.Fields(`get list find search query read fetch lookup browse describe count tell show view
		is has can exists as ping version status info stats filter`)
	writeWords = strings.Fields(`and or create add insert update set save edit delete remove destroy clear purge drop
		reset cancel mark send move rename replace mutation`)
)

// NamesRead guesses from a name alone, such as host.get or GetOrders, that an operation only
// reads. Nothing else tells for JSON-RPC, or for a persisted query. In doubt it is a write.
func NamesRead(name string) bool {
	name = name[strings.LastIndexAny(name, "./:")+1:]
	words := Words(name)
	if len(words) == 0 || hasWriteWord(words) {
		return false
	}
	if prefixed.MatchString(name) && slices.Contains(readWords, words[1]) {
		return true
	}
	return slices.Contains(readWords, words[0]) || words[len(words)-1] == "get"
}

// Words splits a name such as cancelOrder or order.cancel, in lower case.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

func hasWriteWord(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(writeWords, word) })
}
