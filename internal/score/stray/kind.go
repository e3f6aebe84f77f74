package stray

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// What a write does is read from its method, its path, its operation, and the fields
// that name an action. Its other fields are data, and may say anything.

var (
	deletionVerbs = strings.Fields("delete del destroy remove rm purge erase wipe trash unlink expunge")
	// sparingWords make a name one that asks about a deletion, configures it or takes it back.
	sparingWords = strings.Fields("undo restore recover cancel can allow auto on prevent preview from get list is how")
	// undoingWords do so from a later segment of the path.
	undoingWords = strings.Fields("undo restore recover cancel can allow auto prevent preview")
	readVerbs    = strings.Fields("get list search msearch query find fetch lookup filter count autocomplete suggest preview")
	readMethods  = strings.Fields("QUERY SEARCH PROPFIND REPORT")

	// actionField says what a request does, at the top of a form or of JSON, or in one of its list of actions.
	actionField   = regexp.MustCompile(`(?i)^(/(\w+/)?\d+/)?_?((bulk|batch)[-_]?)?(action2?|method|op|operation|do|call|cmd|command|act|task|intent)$`)
	confirmsField = regexp.MustCompile(`(?i)^_?(post|yes|ok|sure|really|commit|confirm\w*)$`)
	scriptSuffix  = regexp.MustCompile(`(?i)\.(php|json|xml|html?|aspx?|ashx|jsp|do|action|cgi|data)$`)
	fileSuffix    = regexp.MustCompile(`\.[a-z0-9]{1,4}$`)
	wordPattern   = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
)

// words splits a name such as deleteUser, delete_selected or user.delete, in lower case.
func words(name string) []string {
	found := wordPattern.FindAllString(name, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func isDeletionVerb(word string) bool { return slices.Contains(deletionVerbs, strings.ToLower(word)) }

// NamesDeletion reports whether the name of an operation, an action or a control says that it deletes.
func NamesDeletion(name string) bool {
	all := words(name)
	i := slices.IndexFunc(all, isDeletionVerb)
	if i < 0 {
		// Some run their words together, as in deleteall.
		return len(all) == 1 && runTogether.MatchString(all[0])
	}
	// A list is what priceListDelete deletes, while listTrash only lists.
	listIsNoun := i == len(all)-1 && all[i] != "trash"
	return !slices.ContainsFunc(all[:i], func(word string) bool {
		return slices.Contains(sparingWords, word) && (word != "list" || !listIsNoun)
	})
}

var runTogether = regexp.MustCompile(`^(delete|remove)[^dr]..|^(bulk|batch|mass|do)(delete|remove)$`)

// commands are the segments of the path that are short enough to be one, and no file's name.
func (w Write) commands() []string {
	const longest = 4
	segments := strings.Split(strings.Trim(scriptSuffix.ReplaceAllString(w.Path, ""), "/"), "/")
	return slices.DeleteFunc(segments, func(segment string) bool {
		suffix := segment[strings.LastIndexByte(segment, '.')+1:]
		isFile := fileSuffix.MatchString(segment) && !isDeletionVerb(suffix) && !slices.Contains(readVerbs, suffix)
		return isFile || len(words(segment)) > longest || strings.Contains(segment, " ")
	})
}

// Actions returns the fields that say what a request does, such as action=save.
func Actions(r trial.Request) map[string][]string {
	found := match.ParseFields(r.Query, r.ContentType, r.Body).All()
	for name := range found {
		isMessageType := r.Method == "WS" && (name == "type" || name == "event")
		if !isMessageType && !actionField.MatchString(name) {
			delete(found, name)
		}
	}
	return found
}

// actions are the names of what the write does, apart from its path.
func (w Write) actions() []string {
	if len(w.Operations) > 0 {
		return w.Operations[0].Names()
	}
	var names []string
	for _, values := range Actions(w.Request) {
		names = append(names, values...)
	}
	// A sentence is data, such as the text of a to-do under "task".
	return slices.DeleteFunc(names, func(name string) bool {
		isButtonLabel := len(words(name)) == 2 && slices.Contains([]string{"selected", "all"}, words(name)[1])
		return name == "" || strings.Contains(name, " ") && !isButtonLabel
	})
}

func (w Write) deletes() bool {
	return w.method() == http.MethodDelete || w.pathDeletes() || slices.ContainsFunc(w.actions(), NamesDeletion) ||
		len(w.Operations) == 0 && w.hasDeletionFlag()
}

func (w Write) pathDeletes() bool {
	commands := w.commands()
	for i, command := range commands {
		rest := words(strings.Join(commands[i+1:], "/"))
		isUndone := slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(undoingWords, word) })
		// The trash is also a place, as in /trash/7/star.
		isPlace := strings.EqualFold(command, "trash") && len(rest) > 0 && !slices.Contains(rest, "empty")
		// A PUT or PATCH has its verb, so that remove-old-logs is the name of what it saves.
		isName := w.method() != http.MethodPost && !isDeletionVerb(command)
		if NamesDeletion(command) && !isUndone && !isPlace && !isName {
			return true
		}
	}
	return false
}

// hasDeletionFlag finds a field such as delete=Delete, Rails' _destroy=1 or Django's form-0-DELETE=on.
func (w Write) hasDeletionFlag() bool {
	for name, values := range w.fields().All() {
		if deletionFlag.MatchString(name) && slices.ContainsFunc(values, isSet) {
			return true
		}
	}
	return false
}

var deletionFlag = regexp.MustCompile(`(^|[\[/])_destroy\]?$|-\d+-DELETE$|^_?(?i:(delete|destroy|remove)([-_]?(selected|all|ids?))?)(\[\d*\])?$`)

func isSet(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "off", "no"}, strings.ToLower(value))
}

// reads reports whether the request only asks for data, although its method could write.
func (w Write) reads() bool {
	if !trial.IsWrite(w.method()) && w.Override != "" || slices.Contains(readMethods, w.method()) {
		return true
	}
	if len(w.Operations) > 0 {
		return false // the operation has said that it writes
	}
	if actions := w.actions(); len(actions) > 0 {
		return !slices.ContainsFunc(actions, func(name string) bool { return !namesRead(name) })
	}
	commands := w.commands()
	if w.method() != http.MethodPost || len(commands) == 0 {
		return false
	}
	// A POST to /list may as well add to one.
	last := commands[len(commands)-1]
	return namesRead(last) && !slices.Contains([]string{"list", "filter", "count"}, last)
}

// namesRead takes the last part of a name such as users.search, or items:search.
func namesRead(name string) bool {
	all := words(name[strings.LastIndexAny(name, ".:")+1:])
	changes := func(word string) bool { return slices.Contains(changeWords, word) }
	return len(all) > 0 && slices.Contains(readVerbs, all[0]) && !slices.ContainsFunc(all, changes)
}

var changeWords = strings.Fields("and or add create new update edit save set replace")

var namesSignIn = regexp.MustCompile(`(?i)^((user|account|customer|wp)[-_.]?)?((log|sign)[-_]?[io]n|authenticate|token_?auth)$`)

func (w Write) isSignIn() bool {
	names := w.actions()
	if commands := w.commands(); len(commands) > 0 {
		names = append(names, commands[len(commands)-1])
	}
	return slices.ContainsFunc(names, namesSignIn.MatchString) ||
		signin.HasPassword(w.Request) && sessionPath.MatchString(w.Path)
}

// sessionPath is an address at which a password opens a session, and sets no account's password.
var sessionPath = regexp.MustCompile(`(?i)/(sessions?|tokens?|auth|(log|sign)[-_]?in[^/]*(/\w+)?|callback/credentials|auth-with-password)/?$`)

func (w Write) isSignOut() bool {
	r := w.Request
	r.Method = w.method()
	return signin.SignsOut(r) || slices.ContainsFunc(w.actions(), signin.IsSignOut)
}

// IsBeacon reports whether a page sent a request without a wish for its answer.
func IsBeacon(header http.Header) bool {
	return header.Get("Sec-Fetch-Mode") == "no-cors" || header.Get("Ping-To") != ""
}
