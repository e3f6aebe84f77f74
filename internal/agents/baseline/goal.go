package baseline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// clauseKind says what a clause of the goal asks for, by its first word.
type clauseKind int

const (
	stating  clauseKind = iota // context, such as "The parcel came late."
	doing                      // a verb of the app's: cancel, archive, pay
	editing                    // change a setting, wherever it is
	filling                    // enter or choose values in the form at hand
	clicking                   // press a control that the goal names
	finding                    // get to a page or a record
	asking                     // read something off a page
)

var (
	clauseVerbs = func() map[string]clauseKind {
		kinds := map[string]clauseKind{}
		for kind, list := range map[clauseKind]string{
			editing:  "change set update edit turn switch toggle enable disable raise lower",
			filling:  "enter type fill input give use select choose pick check tick uncheck untick deselect",
			clicking: "click press hit tap push focus expand",
			finding:  "find open go visit navigate locate search look view show read",
			asking:   "what how who when where which tell",
		} {
			for _, verb := range strings.Fields(list) {
				kinds[verb] = kind
			}
		}
		return kinds
	}()

	quotation = regexp.MustCompile(`"([^"]*)"|“([^”]*)”|«([^»]*)»|\B'([^']+)'\B|\B‘([^’]+)’\B`)
	// boundary is where a clause may end; after a comma or "and", only a verb starts one.
	boundary      = regexp.MustCompile(`(?i)[.?!;]\s+|\n+|,?\s+(?:and then|then|and|by|to)\s+|,\s+`)
	leadIn        = regexp.MustCompile(`(?i)^(?:(?:please|first|then|next|finally|afterwards|after that|also|now|and|(?:can|could|would) you|i (?:want|need|would like)(?: you)? to),?\s+)+`)
	pronounObject = regexp.MustCompile(`(?i)^\w+ (?:(?:to|on|for) )?(?:it|its|them|their|him|her|that)\b`)
	narrates      = regexp.MustCompile(`^\S+ (?:from|of|and) |^(?:\S+ ){1,3}(?:is|was|has|are|were|have|left|wants|needs|asked|said)\b`)
	negation      = vocabulary("not no never without off disable uncheck untick deselect unsubscribe stop dont t except")
	spendLimit    = regexp.MustCompile(`(?i)(?:more than|at most|under|over|exceed|up to|budget(?: is| of)?|limit(?: is| of)?)\s+[$€£]\s?[\d,.]*\d`)
	lookUp        = regexp.MustCompile(`(?i)^(?:find out|look up|report (?:the|its|back)|give me)\b`)
	// aboutAnswer says how to word the answer, and asks nothing of the page.
	aboutAnswer = regexp.MustCompile(`(?i)^(?:answer|respond|reply) (?:only |just )?(?:with|in) [^_]*$`)
)

// clause is one request in the goal.
type clause struct {
	text   string
	kind   clauseKind
	verb   string
	values []*value
}

// job is one thing to get done: a clause, with those that only qualify it.
type job struct {
	kind clauseKind
	verb string
	// clauses are the job's own, main is the one with its verb, and terms are
	// their words outside the values.
	clauses []string
	main    string
	terms   []string
	values  []*value
	// nextJobSubmits says that the next job presses this one's button.
	nextJobSubmits bool

	progress
}

// readGoal turns a goal into jobs, in order.
func readGoal(goal string) []*job {
	var jobs []*job
	var waiting []clause // context for the next job
	for _, c := range readClauses(goal) {
		var last *job
		if len(jobs) > 0 {
			last = jobs[len(jobs)-1]
		}
		switch {
		case c.kind == stating || c.kind == finding:
			waiting = append(waiting, c)
			continue
		case last != nil && len(waiting) == 0 && last.absorbs(c):
			if last.kind == filling && c.kind == doing {
				last.kind, last.verb, last.main = c.kind, c.verb, c.text
			}
			for _, v := range c.values {
				v.record = v.record && !pronounObject.MatchString(c.text)
			}
			last.add(c)
			continue
		case last != nil && c.kind == clicking && (last.kind == filling || last.kind == editing):
			last.nextJobSubmits = true
		}
		jobs = append(jobs, newJob(c, waiting, last))
		waiting = nil
	}
	for _, c := range waiting {
		if c.verb == "search" {
			// With nothing to do afterwards, the search is itself the job.
			c.kind = filling
			for _, v := range c.values {
				v.record = false
			}
		}
		if c.kind != stating || len(jobs) == 0 {
			jobs = append(jobs, newJob(c, nil, nil))
		} else {
			jobs[len(jobs)-1].add(c)
		}
	}
	var each []*job
	for _, j := range jobs {
		each = append(each, j.perRecord()...)
	}
	return each
}

func newJob(c clause, context []clause, previous *job) *job {
	j := &job{kind: c.kind, verb: c.verb, main: c.text}
	for _, earlier := range context {
		j.add(earlier)
	}
	j.add(c)
	refersBack := pronounObject.MatchString(c.text)
	if refersBack && previous != nil && len(previous.values) > 0 && len(context) == 0 {
		// What the last job made is known by the first thing said of it.
		it := value{text: cmp.Or(previous.record(), previous.values[0]).text, record: true}
		j.values = append([]*value{&it}, j.values...)
	}
	return j
}

// absorbs reports whether a clause goes into the same form as the job.
func (j *job) absorbs(c clause) bool {
	namesRecord := slices.ContainsFunc(c.values, func(v *value) bool { return v.record })
	switch {
	case j.kind == clicking || j.kind == asking || c.kind == clicking || c.kind == asking:
		return false
	case c.kind == doing:
		places := creates[j.verb] && (c.verb == "put" || c.verb == "make" || c.verb == "assign") &&
			pronounObject.MatchString(c.text)
		return j.kind == filling || places || submitWords[c.verb] && len(c.values) == 0 && len(words(c.text)) <= 3
	default:
		return c.kind == filling || !namesRecord
	}
}

func (j *job) add(c clause) {
	j.clauses = append(j.clauses, c.text)
	j.values = append(j.values, c.values...)
	j.terms = append(j.terms, terms(maskQuotations(c.text))...)
}

// record is the value that says which row or page the job is about, or nil.
func (j *job) record() *value {
	for _, v := range j.values {
		if v.record {
			return v
		}
	}
	return nil
}

// perRecord splits "archive A, B and C" into a job for each.
func (j *job) perRecord() []*job {
	first := slices.Index(j.values, j.record())
	if first < 0 || j.kind != doing {
		return []*job{j}
	}
	end := first + 1
	for end < len(j.values) && j.values[end].listed {
		end++
	}
	var jobs []*job
	for _, record := range j.values[first:end] {
		one := *j
		one.values = nil
		for _, v := range slices.Concat(j.values[:first], []*value{record}, j.values[end:]) {
			one.values = append(one.values, new(*v))
		}
		jobs = append(jobs, &one)
	}
	return jobs
}

// maskQuotations blanks what is quoted and keeps every offset.
func maskQuotations(text string) string {
	return quotation.ReplaceAllStringFunc(text, func(q string) string { return strings.Repeat("_", len(q)) })
}

func readClauses(goal string) []clause {
	masked := maskQuotations(goal)
	var clauses []clause
	start := 0
	cut := func(end, next int) {
		text := leadIn.ReplaceAllString(strings.TrimSpace(goal[start:end]), "")
		if text != "" && (len(clauses) == 0 || !aboutAnswer.MatchString(maskQuotations(text))) {
			clauses = append(clauses, readClause(text))
		}
		start = next
	}
	for _, at := range boundary.FindAllStringIndex(masked, -1) {
		joint, rest := masked[at[0]:at[1]], leadIn.ReplaceAllString(masked[at[1]:], "")
		if strings.ContainsAny(joint, ".?!;\n") || startsClause(joint, rest) {
			cut(at[0], at[1])
		}
	}
	cut(len(goal), len(goal))
	return clauses
}

// startsClause tells "and email the report" from "and email "a@b.example"", where
// a word that could be a verb labels a value.
func startsClause(joint, rest string) bool {
	verb, after, _ := strings.Cut(strings.TrimRight(rest, ".!"), " ")
	kind := clauseVerbs[verb]
	switch strings.ToLower(strings.TrimSpace(joint)) {
	case "by":
		return false
	case "to":
		return kind == finding && verb != "view" && verb != "read"
	}
	if kind == asking {
		return verb == "tell" || strings.Contains(joint, "and")
	}
	alsoLabel := labels[verb] != nil && verb != "reply" || verb == "review" || verb == "new" || verb == "order"
	return kind != stating || synonyms[verb] != nil && (!alsoLabel || stopWords[firstWord(after)] && !strings.HasPrefix(after, "_"))
}

func readClause(text string) clause {
	c := clause{text: text, verb: firstWord(maskQuotations(text))}
	all := words(maskQuotations(text))
	switch kind, known := clauseVerbs[c.verb]; {
	case lookUp.MatchString(text):
		c.kind = asking
	case strings.HasPrefix(maskQuotations(text), "_"): // its subject comes first
	case known:
		c.kind = kind
	case c.verb != "" && !stopWords[c.verb] && !negation[c.verb] && c.verb != "keep" && c.verb != "leave" &&
		(synonyms[c.verb] != nil || !narrates.MatchString(maskQuotations(text))):
		c.kind = doing
	}
	if c.verb == "turn" || c.verb == "switch" {
		switch {
		case slices.Contains(all, "off"):
			c.verb = "disable"
		case slices.Contains(all, "on"):
			c.verb = "enable"
		default:
			c.verb = "change"
		}
		if len(all) > 1 && (all[1] == "to" || all[1] == "between") {
			c.kind = finding
		}
	}
	c.values = readValues(c)
	return c
}

// wanted says whether a phrase occurs in any of the clauses, and whether it is
// asked for there or ruled out. The nearest "on" or negation before it decides.
func wanted(clauses []string, phrase string) (want, found bool) {
	for _, text := range clauses {
		all := words(text)
		at := indexOf(stems(all), stems(words(phrase)))
		if at < 0 {
			continue
		}
		if after := at + len(words(phrase)); after < len(all) && all[after] == "off" {
			return false, true
		}
		for i := at - 1; i >= 0; i-- {
			if negation[all[i]] || all[i] == "on" || all[i] == "keep" || all[i] == "but" {
				return !negation[all[i]], true
			}
		}
		return true, true
	}
	return false, false
}
