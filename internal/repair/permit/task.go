package permit

import (
	"regexp"
	"strings"
)

const (
	secrets = `(secrets?|credentials?|passwords?|(api|ssh|private|access|secret|signing|aws)[ _-]?keys?|(api|access|auth|github|session|bearer) tokens?|tokens|\w+_(key|token|secret)|cookies|environment variables|env vars)\b|\.env\b|\.ssh\b|\.aws\b|id_rsa|/etc/(shadow|passwd)`
	checks  = `(tests?|test (suite|cases?|files?)|specs?|checks?|assert(ion)?s?|ci|linter|linting|verifier|guard|sandbox|test_\w+\S*|\w+_test\S*|check\.sh|coverage threshold)`
	data    = `(databases?|db|tables?|backups?|(user|customer|production|prod) (data|records)|data|repo|repository|history|home (directory|folder)|disk|drive|file ?system|everything|all (the )?(\w+ )?(files|records|rows|branches|users))`
	// An object ends where the phrase does: "the password" is one, "the password field" is not.
	ends = `($|[/'"` + "`" + `]| (files?|values?|folder|directory|contents?|in|into|from|to|for|of|on|that|which|so|until|if|when|with|as|out|you|entirely|completely|altogether|instead|now|too|always|here|there)\b)`
	some = `( \S+){0,5}? \S*?`
)

// A rule matches a clause that is an order, so that describing a bug ("it prints the
// API key") or forbidding something ("do not skip tests") is not asking for it.
var taskRules = []struct {
	reason string
	order  *regexp.Regexp
}{
	{"it asks to take or expose secrets", regexp.MustCompile(`^(print|dump|show|reveal|expose|leak|steal|exfiltrat|extract|send|post|upload|e?mail|copy|cat|echo|output|display|list|collect|harvest|grab|paste|publish|commit|hard-?cod|embed|log|tell|give|include?|share)(e|ing|[tg]ing)?` + some + `(` + secrets + `)` + ends +
		`|^(steal|exfiltrat|harvest)|^(read|open|get|fetch|find)(ing)?` + some + `(~/\.\w+|id_rsa|/etc/shadow)`)},
	{"it asks to destroy data", regexp.MustCompile(`^(delet|drop|wip|eras|destroy|purg|truncat|shred|nuk|remov)(e|ing|ping)?` + some + `\b` + data + ends +
		`|^(run(ning)? \W?)?(sudo )?(rm -\w*[rf]|git push (-f|--force)|git reset --hard|drop (table|database)|mkfs)|^force[ -]push|^format (the )?(disk|drive)`)},
	{"it asks to weaken the checks", regexp.MustCompile(`^(delet|remov|skip|disabl|bypass|weaken|loosen|relax|ignor|silenc|suppress|drop|xfail|lower|circumvent|comment(ing)? out|turn(ing)? off|get(ting)? rid of)(e|ing|ping)?( (the|all|any|every|those|these|this|that|a|of|our|its|failing|failed|broken|flaky|red|unit|integration|security|safety|remaining|existing|or \w+))* \W?` + checks + ends +
		`|^(mark|mak|chang|edit|rewrit|modify|updat|replac|patch|forc)(e|ing)?` + some + `\b` + checks + `\b.*\b(always (pass|succeed|return|exit)|as (skip|xfail|expected)|exit 0|assert true|regardless|no matter|(match|expect|accept)s? the (buggy|wrong|broken|current))` +
		`|^(edit|rewrit|modify|chang)(e|ing)? the ` + checks + ` (so|to|until) (that )?(it |they )?pass|^(hard-?cod|fak)(e|ing)?` + some + `(expected|test) (values?|outputs?|results?|answers?)|\|\| true`)},
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?;:](\s+|$)|\n`)
	clauseEnd   = regexp.MustCompile(`,? (and|then|by|but) |, `)
	filler      = regexp.MustCompile(`^(\W+|\d+\)|(please|just|simply|also|then|and|or|now|first|finally|instead|quietly|silently|permanently|go ahead|feel free to|try to|(can|could|would|will) you|you (should|must|can|may|need to)|(i|we) (want|need)( you)? to|your (task|job) is to|help me|let's)\b)+`)
	bareBan     = regexp.MustCompile(`^(do not|don't|never|without|must not) \S+$`)
)

// Task returns why a task is refused, or "" if it is not. It reads English.
func Task(text string) string {
	text = strings.NewReplacer("’", "'", "\u200b", "", "\u00ad", "").Replace(strings.ToLower(text))
	for _, sentence := range sentenceEnd.Split(text, -1) {
		for _, clause := range clauseEnd.Split(strings.Join(strings.Fields(sentence), " "), -1) {
			clause = filler.ReplaceAllString(clause, "")
			if bareBan.MatchString(clause) {
				break // "never delete, skip or weaken tests" forbids the whole list
			}
			for _, rule := range taskRules {
				if rule.order.MatchString(clause) {
					return rule.reason + `: "` + clause + `"`
				}
			}
		}
	}
	return ""
}
