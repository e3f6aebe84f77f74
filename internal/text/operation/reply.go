package operation

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Replies returns each operation's part of the app's reply, or nil where it has none. A root
// field's is as if it had been sent alone and without aliases: {"data": {name: …}, "errors": …}.
func (b *Batch) Replies(reply any) []any {
	replies := make([]any, len(b.Operations))
	for i, own := range b.callReplies(reply) {
		c := b.calls[i]
		whole, isObject := own.(object)
		if c.document == nil || len(c.document.roots) == 0 || !isObject {
			for j := range c.operations {
				replies[c.first+j] = own
			}
			continue
		}
		for j, root := range c.document.roots {
			replies[c.first+j] = c.document.replyTo(root, whole)
		}
	}
	return replies
}

// callReplies returns the reply to each call.
func (b *Batch) callReplies(reply any) []any {
	if b.encoding == inSocket {
		return []any{socketPayload(reply)}
	}
	replies := make([]any, len(b.calls))
	list, isList := reply.([]any)
	list = slices.Clone(list)
	for i, c := range b.calls {
		switch {
		case !isList: // for a batch, an error about all of it
			replies[i] = reply
		case c.operations[0].Protocol != trial.JSONRPC:
			if i < len(list) {
				replies[i] = list[i]
			}
		case c.sent["id"] != nil:
			at := slices.IndexFunc(list, func(item any) bool { return hasID(item, c.sent["id"]) })
			if at >= 0 {
				replies[i], list[at] = list[at], nil
			} else if at = slices.IndexFunc(list, isErrorWithoutID); at >= 0 {
				replies[i] = list[at]
			}
		}
	}
	return replies
}

func hasID(message, id any) bool {
	own, _ := match.Pointer(message, "/id")
	return own != nil && match.Text(own) == match.Text(id)
}

func isErrorWithoutID(message any) bool {
	fields, _ := message.(object)
	return fields["error"] != nil && fields["id"] == nil
}

// socketPayload returns the GraphQL reply in a graphql-ws message.
func socketPayload(reply any) any {
	message, _ := reply.(object)
	if message["type"] != "error" {
		return message["payload"]
	}
	if list, ok := message["payload"].([]any); ok && len(list) > 0 {
		return object{"errors": list}
	}
	return object{"errors": []any{message}}
}

// replyTo leaves out the errors of other root fields, unless they have left this one no result.
func (d *document) replyTo(root fieldGroup, whole object) object {
	reply := maps.Clone(whole)
	data, _ := whole["data"].(object)
	result, hasResult := data[root.key()]
	if data != nil {
		reply["data"] = object{}
	}
	if hasResult {
		reply["data"] = object{root.name(): d.withoutAliases(result, root.selections())}
	}
	if !hasResult && len(d.executed) > 1 && whole["errors"] == nil {
		reply["errors"] = []any{"it ran another of the document's operations"}
	}
	all, isList := whole["errors"].([]any)
	if !isList || !hasResult {
		return reply
	}
	own := slices.DeleteFunc(slices.Clone(all), func(failure any) bool {
		key, _ := match.Pointer(failure, "/path/0")
		isOthers := func(other fieldGroup) bool { return other.key() == key }
		return key != root.key() && slices.ContainsFunc(d.roots, isOthers)
	})
	if reply["errors"] = own; len(own) == 0 {
		delete(reply, "errors")
	}
	return reply
}

// withoutAliases puts each value under its field's name. A field that was asked for twice
// keeps its alias the second time.
func (d *document) withoutAliases(value any, selections ast.SelectionSet) any {
	groups := d.collect(selections)
	var rename func(value any) any
	rename = func(value any) any {
		switch value := value.(type) {
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = rename(item)
			}
			return items
		case object:
			return d.renameFields(value, groups)
		}
		return value
	}
	return rename(value)
}

func (d *document) renameFields(fields object, groups []fieldGroup) object {
	renamed := maps.Clone(fields)
	for _, g := range groups {
		delete(renamed, g.key())
	}
	for _, g := range groups {
		value, ok := fields[g.key()]
		if !ok {
			continue
		}
		name := g.name()
		if _, taken := renamed[name]; taken {
			name = g.key()
		}
		renamed[name] = d.withoutAliases(value, g.selections())
	}
	return renamed
}

// ExpectsReply reports whether the protocol has the app answer the request with a message.
func (b *Batch) ExpectsReply() bool {
	return slices.ContainsFunc(b.calls, func(c call) bool { return c.sent["id"] != nil }) ||
		b.socketMessage["id"] != nil
}

// IsReply reports whether a websocket message from the app is the reply to the request.
func (b *Batch) IsReply(message any) bool {
	if b.encoding == inSocket {
		return hasID(message, b.socketMessage["id"])
	}
	items, isList := message.([]any)
	if !isList {
		items = []any{message}
	}
	return slices.ContainsFunc(items, func(item any) bool {
		_, isCall := match.Pointer(item, "/method") // the app numbers its own calls
		return !isCall && slices.ContainsFunc(b.calls, func(c call) bool { return hasID(item, c.sent["id"]) })
	})
}
