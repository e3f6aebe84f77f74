package operation

import (
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// maxInvented bounds the fields of a made-up result, since fragments can nest without end.
const maxInvented = 2000

// Answer makes up a reply that says that all went well, in the shape that the client expects.
// It is one message, but two for graphql-ws and none for a JSON-RPC notification.
func (b *Batch) Answer() []string {
	all := slices.Repeat([]bool{true}, len(b.Operations))
	if b.encoding != inSocket {
		if reply := b.Complete(nil, all); reply != nil {
			return []string{match.Text(reply)}
		}
		return nil
	}
	id, kind := b.socketMessage["id"], "next"
	if b.socketMessage["type"] == "start" { // the older protocol
		kind = "data"
	}
	return []string{
		match.Text(object{"id": id, "type": kind, "payload": b.calls[0].complete(nil, all)}),
		match.Text(object{"id": id, "type": "complete"}),
	}
}

// Complete takes the app's reply to what [Batch.Without] left of the request, and adds a
// made-up result for each operation that was left out.
func (b *Batch) Complete(reply any, leftOut []bool) any {
	if message, ok := reply.(object); ok && b.encoding == inSocket {
		if message["type"] == "next" || message["type"] == "data" {
			message["payload"] = b.calls[0].complete(message["payload"], leftOut)
		}
		return message
	}
	if !b.isList {
		return b.calls[0].complete(reply, leftOut)
	}
	rest, isList := reply.([]any)
	if !isList && reply != nil {
		return reply // the app refused all of it
	}
	var all []any
	for _, c := range b.calls {
		var own any
		isSent := slices.Contains(c.own(leftOut), false)
		if isSent && len(rest) > 0 && c.operations[0].Protocol != trial.JSONRPC { // those go by id, not by order
			own, rest = rest[0], rest[1:]
		}
		if own = c.complete(own, leftOut); own != nil {
			all = append(all, own)
		}
	}
	if all = append(all, rest...); len(all) == 0 {
		return nil
	}
	return all
}

// own returns the call's part of a list that has an item for each operation of the batch.
func (c call) own(flags []bool) []bool { return flags[c.first : c.first+len(c.operations)] }

func (c call) complete(reply any, leftOut []bool) any {
	own := c.own(leftOut)
	switch first := c.operations[0]; {
	case !slices.Contains(own, true):
		return reply
	case first.Protocol == trial.JSONRPC && c.sent["id"] == nil:
		return nil
	case first.Protocol == trial.JSONRPC && c.sent["jsonrpc"] == nil:
		return object{"id": c.sent["id"], "result": true, "error": nil}
	case first.Protocol == trial.JSONRPC:
		return object{"jsonrpc": c.sent["jsonrpc"], "id": c.sent["id"], "result": true}
	case c.document == nil:
		return object{"data": object{fieldNamed(first.Name): object{"ok": true, "success": true}}}
	}
	whole, _ := reply.(object)
	if reply == nil {
		whole = object{"data": object{}}
	}
	data, hasData := whole["data"].(object)
	if !hasData {
		return reply
	}
	for i, root := range c.document.roots {
		if own[i] {
			budget := maxInvented
			data[root.key()] = c.document.invent(root, givenValues(c.document.arguments(root)), &budget)
		}
	}
	return whole
}

// givenValues lifts the fields of inputs to beside the arguments.
func givenValues(arguments object) object {
	given := object{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if input, ok := arguments[name].(object); ok {
			maps.Copy(given, input)
		}
	}
	maps.Copy(given, arguments)
	return given
}

// invent makes up a field's result. With no schema to give types, it repeats what the
// operation was given, says that all is well, and leaves the rest null.
func (d *document) invent(field fieldGroup, given object, budget *int) any {
	isRoot := *budget == maxInvented
	*budget--
	name, inner := strings.ToLower(field.name()), d.collect(field.selections())
	switch {
	case !isRoot && (strings.HasSuffix(name, "errors") || name == "edges" || name == "nodes"):
		return []any{}
	case !isRoot && name == "error", *budget <= 0:
		return nil
	case len(inner) > 0:
		fields := object{}
		for _, g := range inner {
			fields[g.key()] = d.invent(g, given, budget)
			if g.name() == "__typename" {
				fields[g.key()] = strings.ToUpper(name[:1]) + field.name()[1:]
			}
		}
		return fields
	case isRoot, name == "ok", name == "success", name == "succeeded":
		return true
	}
	return given[field.name()]
}
