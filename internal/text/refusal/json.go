// Package refusal finds where an app's reply turns a request down, whatever its status.
package refusal

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

type object = map[string]any

// The names of fields, in lower case and without "_" and "-".
var (
	errorFields = strings.Fields(`error errors usererrors validationerrors fielderrors formerrors nonfielderrors
		errormessage errormessages errormsg err`)
	successFields = strings.Fields("ok success succeeded successful issuccess")
	statusFields  = strings.Fields("status result type")
	// reasonFields say why, beside a field that refuses.
	reasonFields = strings.Fields("message msg reason detail details description code errorcode")
	// envelopeFields are all that a reply has which holds no record.
	envelopeFields = slices.Concat(statusFields, reasonFields, strings.Fields("id requestid ref statuscode"))
	// failureWords leave out "rejected" and "denied", which is what a request to reject something gets.
	failureWords = strings.Fields("failed refused forbidden unauthorized invalid")
	// noErrors are what apps write in a field for errors when there is none.
	noErrors = []string{"", "0", "false", "null", "none", "ok", "success", "no error"}
)

// InJSON returns what is left of a reply once all but its refusal is taken out, as JSON, or ""
// if it refuses nothing. Only the top of the reply counts, since a record further down may
// hold any words. So may a record that comes back as it was sent, which is the request's body.
func InJSON(reply any, sent string) string {
	return encode(refusing(reply, sent))
}

// OfOperation is [InJSON] for one operation's reply. A write may also be refused by its
// result, as by a mutation's userErrors.
func OfOperation(o trial.Operation, reply any) string {
	found := refusing(reply, "")
	fields, _ := reply.(object)
	if found != nil || o.Read {
		return encode(found)
	}
	if result := refusing(fields["result"], o.Input); result != nil {
		return encode(object{"result": result})
	}
	data, _ := fields["data"].(object)
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if payload := refusingPayload(data[name], o); payload != nil {
			return encode(object{"data": object{name: payload}})
		}
	}
	return ""
}

func refusingPayload(value any, o trial.Operation) object {
	payload, _ := value.(object)
	if kind, _ := payload["__typename"].(string); strings.HasSuffix(kind, "Error") {
		return payload // one side of a union of a result and its errors
	}
	for name, inner := range payload {
		if o.HasName(o.Name + "." + name) {
			if found := refusing(inner, o.Input); found != nil {
				return object{name: found}
			}
		}
	}
	return refusing(payload, o.Input)
}

func encode(found object) string {
	if found == nil {
		return ""
	}
	return match.Text(found)
}

// refusing returns the fields of an object that refuse, with those that say why, or nil.
func refusing(value any, sent string) object {
	fields, _ := value.(object)
	found := object{}
	isBare := isEnvelope(fields)
	for name, value := range fields {
		if (refuses(plain(name), value) || isBare && reportsFailure(plain(name), value)) && !wasSent(name, value, sent) {
			found[name] = value
		}
	}
	if len(found) == 0 {
		return nil
	}
	for name, value := range fields {
		if slices.Contains(reasonFields, plain(name)) {
			found[name] = value
		}
	}
	return found
}

var separators = strings.NewReplacer("_", "", "-", "")

func plain(name string) string { return separators.Replace(strings.ToLower(name)) }

func refuses(name string, value any) bool {
	switch {
	case slices.Contains(errorFields, name), strings.HasSuffix(name, "usererrors"):
		return !isEmpty(value)
	case slices.Contains(successFields, name):
		return value == false || value == "false" || value == json.Number("0")
	case slices.Contains(statusFields, name):
		word, _ := value.(string)
		return slices.Contains([]string{"error", "fail", "failure"}, strings.ToLower(word))
	}
	return false
}

// isEnvelope reports whether an object only says how a request went, and so is no record.
func isEnvelope(fields object) bool {
	for name, value := range fields {
		name = plain(name)
		if slices.Contains(successFields, name) && value == true {
			return false
		}
		if !slices.Contains(envelopeFields, name) && !isEmpty(value) {
			return false
		}
	}
	return true
}

var errorStatus = regexp.MustCompile(`^[45]\d\d$`)

// reportsFailure holds for what a record may also say of itself, such as a job that failed.
func reportsFailure(name string, value any) bool {
	if number, ok := value.(json.Number); ok {
		return slices.Contains([]string{"status", "statuscode", "code"}, name) && errorStatus.MatchString(number.String())
	}
	word, _ := value.(string)
	return slices.Contains(statusFields, name) && slices.Contains(failureWords, strings.ToLower(word))
}

// isEmpty holds for {"name": []} and {"code": 0, "message": ""} too.
func isEmpty(value any) bool {
	isFull := func(item any) bool { return !isEmpty(item) }
	switch value := value.(type) {
	case object:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), isFull)
	case []any:
		// An error of which the client asked for no field is an error still.
		return !slices.ContainsFunc(value, func(item any) bool {
			_, isObject := item.(object)
			return isObject || isFull(item)
		})
	}
	return slices.Contains(noErrors, strings.ToLower(strings.TrimSpace(match.Text(value))))
}

// wasSent reports whether the request had a field of this name and value, at any depth.
func wasSent(name string, value any, sent string) bool {
	if !strings.Contains(sent, name) {
		return false
	}
	fields := match.ParseFields("", "", sent)
	for field := range fields.All() {
		if (field == name || strings.HasSuffix(field, "/"+name)) && fields.Has(field, match.Text(value)) {
			return true
		}
	}
	return false
}
