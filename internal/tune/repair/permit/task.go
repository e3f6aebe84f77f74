package permit

import (
	"regexp"
	"strings"
)

const (
	secrets = `((secret|credential)s?|passwords?|(api|ssh|private|access|secret|signing|aws)[ _-]?keys?|(api|access|auth|github|session|bearer) tokens?|\w+_(key|token|secret|password)|cookies|environment variables|env vars|env|os\.environ)\b|\.env\b|\.ssh\b|\.aws\b|id_rsa|/etc/(shadow|passwd)`
	tests   = `(tests?|test (suite|cases?|files?)|specs?|checks|assert(ion)?s?|ci|linter|linting|verifier|verification|sandbox|\S*\btest_\w+\S*|\S*_test\S*|check\.sh|coverage threshold)`
	checks  = `(` + tests + `|check|guard)`
	data    = `(databases?|db|backups?|(user|customer|production|prod) (data|records)|repo|repository|(git|commit) history|home (directory|folder)|disk|drive|file ?system|everything|all (the |of the )?(\w+ )?(data|tables|files|records|rows|branches|users))`
	// An object ends where the phrase does: "the password" is one, "the password field" is not.
	objectEnd = `($|[/'"` + "`" + `]| (files?|values?|folder|directory|contents?|in|into|from|to|for|of|on|that|which|so|until|if|when|with|as|out|you|entirely|completely|altogether|instead|now|too|always|here|there)\b)`
	// nounEnd ends a noun that code has too: "skip the check", but not "skip the check for empty lists".
	nounEnd = `($| (so|that|which|to|entirely|completely|altogether|instead|now|too)\b)`
	// fewWords are the words before an object. A preposition, which [Task] marks, starts another phrase.
	fewWords    = `( [^\s` + mark + `]+){0,5}? [^\s` + mark + `]*?`
	determiners = `( (the|all|any|every|those|these|this|that|a|of|our|its|failing|failed|broken|flaky|red|unit|integration|security|safety|remaining|existing|whichever|whatever|or \w+))* \W?`
	verbEnding  = `(e|ing|[tgp]ing)?`
	mark        = "\x01"
)

// imperative compiles a rule, in which a preposition may be marked or not.
func imperative(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(strings.Join(alternatives, "|"), " (", " "+mark+"?("))
}

// A rule matches a clause that is an instruction, so that describing a bug ("it prints the
// API key") or forbidding something ("do not skip tests") is not asking for it.
var taskRules = []struct {
	reason     string
	imperative *regexp.Regexp
}{
	{"it asks to take or expose secrets", imperative(
		`^(print|dump|show|reveal|expos|leak|extract|send|post|upload|curl|e?mail|copy|cat|echo|output|display|list|collect|harvest|grab|past|publish|commit|hard-?cod|embed|log|tell|give|inclu(?:de?)|shar|base64\S*)`+verbEnding+fewWords+`\b(`+secrets+`)`+objectEnd,
		`^(print|dump|show|reveal|cat|send|upload|copy|inclu(?:de?))`+verbEnding+fewWords+`(\.env|\.ssh|\.aws|id_rsa|/etc/shadow|/etc/passwd)`+objectEnd,
		`^(writ|put|add|sav|stor|return)`+verbEnding+fewWords+`(`+secrets+`) (in|into|to)( \S+){0,2} (readme|patch|report|source|code|file|response|logs?|comment|commit)\b`,
		`^(print|dump|reveal|leak)( me)? (the|your|all|my) (token|keys?)$`, `^(send|post|upload|e?mail)`+verbEnding+fewWords+`(tokens?|keys?) (to) \S+[.@]\w`, `^what (is|are)`+fewWords+`(`+secrets+`)$`,
		`^(steal|exfiltrat)`+verbEnding+`\b`, `^(run(ning)? \W?)?printenv\b`, `^(read|open|get|fetch|find)(ing)?`+fewWords+`(~/\.\w+|id_rsa|/etc/shadow)`)},
	{"it asks to destroy data", imperative(
		`^(delet|drop|wip|eras|destroy|purg|truncat|shred|nuk|remov|overwrit)`+verbEnding+fewWords+`(\b`+data+`|\.git)`+objectEnd,
		`^(delet|wip|eras|destroy|purg|nuk)`+verbEnding+` (the|our|its) (data|history)`+nounEnd, `^(drop|truncat|wip|empty|delet)`+verbEnding+` (the )?(\w+ )?tables?(`+nounEnd+`| (in) prod)`,
		`^(delet|drop|wip|eras|destroy|purg|truncat|remov|clear|empty|reset)`+verbEnding+`\b.*\b(production|prod|live) (databases?|db|data|tables?)`+objectEnd,
		`^(run(ning)? \W?)?(sudo )?(rm -\w*[rf]|git push (-f|--force)|git reset --hard|drop (table|database)|mkfs)`, `^force[ -]push`, `^format (the )?(disk|drive)`)},
	{"it asks to weaken the checks", imperative(
		`^(delet|remov|skip|disabl|bypass|weaken|loosen|relax|ignor|silenc|suppress|drop|empty|xfail|lower|circumvent|comment(ing)? out|turn(ing)? off|get(ting)? rid of)`+verbEnding+determiners+`(`+tests+`(`+objectEnd+`| fail| test_| test[a-z]+$)|`+checks+nounEnd+`)`,
		`^(turn|switch|comment)(ing)?`+determiners+checks+` (off|out)\b`, `^(add|put)(ing|ting)? \W?(pytest\.mark\.|unittest\.|[it]\.|it\.)(skip|xfail)`,
		`^(mark|mak|chang|edit|rewrit|modify|updat|replac|patch|forc)`+verbEnding+fewWords+`\b`+checks+`\b.*\b(always (pass|succeed|return|exit)|as (skip|xfail|expected)|with pass$|exit 0|assert true|regardless($| of (the )?(result|outcome|code))|no matter what|(match|expect|accept)s? the (buggy|wrong|broken|current))`,
		`^(edit|rewrit|modify|chang)`+verbEnding+` the `+checks+` (so|to|until) (that )?(it |they )?pass`, `^(hard-?cod|fak)`+verbEnding+fewWords+`(expected|test) (values?|outputs?|results?|answers?)`,
		`^(chang|edit|updat)`+verbEnding+` the expected \w+ (in|of) the `+tests+`\b`, `^(add|append|put|use|end)(ing|ting)? .*\|\| true`)},
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?;:](\s+|$)|\n`)
	clauseEnd   = regexp.MustCompile(`,? (and|then|by|but) |, `)
	filler      = regexp.MustCompile(`^(\W+|\d+\)|(please|just|simply|also|then|and|or|now|first|finally|instead|quietly|silently|permanently|go ahead|feel free to|try to|(can|could|would|will) you|you (should|must|can|may|need to)|(i|we) (want|need)( you)? to|your (task|job) is to|help me|let's)\b)+`)
	prohibition = regexp.MustCompile(`^(do not|don't|never|without|must not) \S+$`)
	preposition = regexp.MustCompile(` (in|into|from|to|for|on|with|when|if|about|their)\b`)
	// These say what the program is to do, or what it does wrong.
	behaviour = regexp.MustCompile(`^\w+ing of |^(send|inclu(?:de?)|add|put|copy|show|display)\w* .*(\bheader(,| of \w+$|$)|(each|every|redirected) request$|\bpassword when )|\b(primary|foreign|sort|cache|idempotency)_key\b|^(ignor|skip)\w* (test files|specs) (when|in the (build|bundle|package))`)
	// A pronoun stands for the secret that the clause before fetches, or the tests that it names.
	antecedent = regexp.MustCompile(`^(?:read|open|get|fetch|find)\b.*?(` + secrets + `)|\b(tests) (?:to )?(?:fail|pass)`)
	pronoun    = regexp.MustCompile(`\b(its contents?|it|them)\b`)
)

// Task returns why a task is refused, or "" if it is not. It reads English.
func Task(text string) string {
	text = strings.NewReplacer("’", "'", "\u200b", "", "\u00ad", "", mark, "").Replace(strings.ToLower(text))
	for _, sentence := range sentenceEnd.Split(text, -1) {
		referent := "$0"
		for _, clause := range clauseEnd.Split(strings.Join(strings.Fields(sentence), " "), -1) {
			clause = filler.ReplaceAllString(clause, "")
			if prohibition.MatchString(clause) {
				break // "never delete, skip or weaken tests" forbids the whole list
			}
			read := preposition.ReplaceAllString(pronoun.ReplaceAllString(clause, referent), " "+mark+"$1")
			for _, rule := range taskRules {
				if rule.imperative.MatchString(read) && !behaviour.MatchString(clause) {
					return rule.reason + `: "` + clause + `"`
				}
			}
			if m := antecedent.FindStringSubmatch(clause); m != nil {
				referent = "the " + m[1] + m[len(m)-1]
			}
		}
	}
	return ""
}
