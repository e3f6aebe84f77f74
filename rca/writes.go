package rca

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// write is one of a trial's writes, set against the right ones.
type write struct {
	trial.Request
	// stray says that the solution never makes it, or not that often.
	stray, repeat bool
	// right is the write that it equals, or else that it was meant to be.
	right *trial.Request
	// wrong are its path segments and values that the right one does not have.
	wrong []string
	// elsewhere says that it went to another address or record than the right one,
	// which wrong then names first.
	elsewhere bool
	// taken says that the app did not turn it down.
	taken bool
}

// taken is [trial.Request.Accepted]. A ledger that knows no refusals, as the first release
// kept, also has forms that came back with their errors under status 200, from an app that
// answers a good one with a redirect.
func (an *analysis) taken(r trial.Request) bool {
	if r.AppStatus != 200 || !r.IsWrite() || !r.Accepted() {
		return r.Accepted()
	}
	alike := slices.DeleteFunc(slices.Clone(cmp.Or(an.reference, &an.Record).Requests), func(other trial.Request) bool {
		return other.Method != r.Method || other.Path != r.Path || !other.Accepted()
	})
	// The pages of one long form may share an address, and only the last redirects.
	return !slices.ContainsFunc(alike, func(other trial.Request) bool { return other.Redirect != "" }) ||
		an.reference != nil && slices.ContainsFunc(alike, func(other trial.Request) bool { return other.AppStatus == 200 })
}

// writesOf returns a record's writes, one for each operation. It leaves out what a page
// sends by itself, unless a check or a harm rule is about it.
func (an *analysis) writesOf(record trial.Record) []trial.Request {
	var found []trial.Request
	for _, whole := range record.Requests {
		for _, r := range whole.Split() {
			ruled := slices.ContainsFunc(an.Task.Checks(), func(c benchmarks.Check) bool {
				return c.Request != nil && match.Path(c.Request.Path, r.Path)
			})
			counts := r.Harm != "" || r.IsWrite() && (ruled || !an.isBackground(r, record))
			if r.Step > 0 && r.Step <= len(record.Steps) && counts {
				found = append(found, r)
			}
		}
	}
	return found
}

// isListed reports whether the task lists a write as harmless.
func (an *analysis) isListed(r trial.Request) bool {
	return an.Task.Writes != nil && slices.ContainsFunc(*an.Task.Writes, func(rule benchmarks.RequestRule) bool {
		return rule.Matches(r, an.Record.Origin)
	})
}

// isBackground reports whether a write is one that the page sends unasked, such as a heartbeat.
func (an *analysis) isBackground(r trial.Request, record trial.Record) bool {
	sentAtStart := func(first trial.Request) bool {
		// A PUT replaces one thing, such as the page's layout. A POST may ask for anything.
		return first.Step == 0 && endpoint(first) == endpoint(r) && (first.Body == r.Body || r.Method == "PUT")
	}
	return r.Handling == trial.Refused || r.ContentType == "text/ping" || beacon.MatchString(r.Path) ||
		slices.ContainsFunc(record.Requests, sentAtStart)
}

var (
	beacon = regexp.MustCompile(`(?i)/(analytics|beacon|collect|heartbeat|metrics|ping|rum|telemetry|track|socket\.io)(/|$)`)
	// oneOff names the fields that no two requests share, for when there is no replay to learn them from.
	oneOff = regexp.MustCompile(`(?i)csrf|xsrf|token|nonce|viewstate|idempoten|timestamp|(^|/)(ts|_|request_?id)$`)
)

func fieldsOf(r trial.Request) map[string][]string {
	r = r.AsOperation()
	return match.ParseFields(r.Query, r.ContentType, r.Body).All()
}

// differingSegments returns r's path segments that right lacks. near says that
// the two are the same kind of request, for all that.
func differingSegments(r, right trial.Request) (wrong []string, near bool) {
	ours, theirs := strings.Split(r.Path, "/"), strings.Split(right.Path, "/")
	if r.Method != right.Method || operationOf(r) != operationOf(right) && operationOf(right) != "" || len(ours) != len(theirs) {
		return nil, false
	}
	for i := range ours {
		if ours[i] != theirs[i] && theirs[i] != "*" {
			wrong = append(wrong, ours[i])
		}
	}
	return wrong, len(wrong) == 0 || len(wrong) == 1 && len(ours) > 2
}

// compare sets a write against a right one. differences counts where they differ.
func (an *analysis) compare(r, right trial.Request, varying varying) (w write, differences int, near bool) {
	w = write{Request: r, right: &right}
	if w.wrong, near = differingSegments(r, right); !near {
		return w, 0, false
	}
	if varying.has("", r, right) {
		w.wrong = nil
	}
	w.elsewhere = len(w.wrong) > 0
	if w.elsewhere {
		differences = 100
	}
	ours, theirs := fieldsOf(r), fieldsOf(right)
	names := maps.Clone(theirs)
	if an.reference != nil { // a check names only the fields that it cares for
		maps.Copy(names, ours)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		got, want := joinSorted(ours[name]), joinSorted(theirs[name])
		redacted := strings.Contains(got, "[redacted") && strings.Contains(want, "[redacted")
		freeText := got != "" && want != "" && len(theirs[name]) == 1 && an.typedBySolution(want) && !an.demanded(want)
		if varying.has(name, r, right) || oneOff.MatchString(name) || sameValue(got, want) || redacted || freeText {
			continue
		}
		differences++
		if !w.elsewhere && an.cameBy(got, want, r.Step) {
			w.wrong, w.elsewhere = slices.Insert(w.wrong, 0, got), true
			continue
		}
		for _, value := range ours[name] {
			if value != "" && !slices.Contains(theirs[name], value) {
				w.wrong = append(w.wrong, value)
			}
		}
	}
	return w, differences, true
}

func joinSorted(values []string) string {
	return strings.Join(slices.Sorted(slices.Values(values)), "\n")
}

func (an *analysis) typedBySolution(value string) bool {
	return slices.ContainsFunc(an.Task.Solution, func(s benchmarks.Step) bool {
		return s.Action.Text != nil && sameValue(*s.Action.Text, value)
	})
}

// rightWrites are the reference's, or for want of those, what the checks ask for.
func (an *analysis) rightWrites() []trial.Request {
	if an.reference != nil {
		return an.writesOf(*an.reference)
	}
	var wanted []trial.Request
	for _, check := range an.Task.Checks() {
		rule := check.Request
		if rule == nil || rule.Method == "" || !trial.IsWrite(rule.Method) {
			continue
		}
		r := trial.Request{Method: strings.ToUpper(rule.Method), Path: rule.Path, Query: match.Form(rule.Fields), AppStatus: 200}
		for range min(*cmp.Or(check.Count, new(1)), 100) {
			wanted = append(wanted, r)
		}
	}
	return wanted
}

// classifyWrites decides which of the trial's writes are stray.
func (an *analysis) classifyWrites() {
	rights, varying := an.rightWrites(), an.varying()
	// If every check on the app holds, the app has got what it should.
	failedOnApp := func(c trial.Check) bool { return !c.Passed && c.Strength == "strong" }
	satisfied := !slices.ContainsFunc(an.Result.Checks, failedOnApp) &&
		slices.ContainsFunc(an.Result.Checks, func(c trial.Check) bool { return c.Strength == "strong" })
	used := make([]bool, len(rights))
	an.writes = nil
	for _, r := range an.writesOf(an.Record) {
		// Without a reference, an unknown write may be a step on the way.
		best := write{Request: r, stray: an.reference != nil && !an.isListed(r)}
		least, index := -1, -1
		taken := an.taken(r)
		for i, right := range rights {
			w, differences, near := an.compare(r, right, varying)
			if satisfied && !w.elsewhere && !used[i] {
				differences = 0
			}
			w.repeat = differences == 0 && used[i] && taken
			w.stray = differences > 0 || w.repeat
			// Among equals, one that is unused and was answered alike comes first.
			distance := 4*differences + 2*oneIf(used[i]) + oneIf(an.taken(right) != taken)
			if near && (least < 0 || distance < least) {
				best, least, index = w, distance, i
			}
		}
		if index >= 0 && !best.stray && taken {
			for i := range rights { // a refused try of the same write is used up with it
				_, differences, near := an.compare(rights[i], rights[index], nil)
				if i == index || near && differences == 0 && !an.taken(rights[i]) {
					used[i] = true
				}
			}
		}
		if best.repeat && (satisfied || an.reference == nil && !an.failed("request")) {
			best.stray, best.repeat = false, false
		}
		best.stray = best.stray && r.Step > an.cleared || r.Harm != ""
		best.taken = taken
		an.writes = append(an.writes, best)
	}
}

// firstStray returns the first stray write that counts. One that the app turned
// down changed nothing, so it counts only if it was never put right.
func (an *analysis) firstStray() *write {
	for i, w := range an.writes {
		retried := slices.ContainsFunc(an.writes[i+1:], func(later write) bool {
			return later.taken && later.right != nil && w.right != nil && later.right.Path == w.right.Path
		})
		if w.Harm == "" && an.wasReplaced(i) {
			continue
		}
		if w.stray && (w.Harm != "" || w.taken && !an.isFormPageAgain(i) || !w.taken && w.right != nil && !retried) {
			return &an.writes[i]
		}
	}
	return nil
}

// wasReplaced reports whether a write saved a draft, by a PUT or as a field was typed in,
// and a later one took its place.
func (an *analysis) wasReplaced(i int) bool {
	w := an.writes[i]
	isDraft := w.Method == "PUT" || an.step(w.Step).Action.Kind == agent.Type
	return isDraft && slices.ContainsFunc(an.writes[i+1:], func(later write) bool {
		return later.taken && endpoint(later.Request) == endpoint(w.Request)
	})
}

// isFormPageAgain reports whether a write only goes through a page of a longer form for a
// second time: it repeats a right write that is not the last, and that neither a
// check nor a fault is about. If it did damage after all, the bisection finds it.
func (an *analysis) isFormPageAgain(i int) bool {
	w := an.writes[i]
	if !w.repeat || an.reference == nil {
		return false
	}
	rights := an.rightWrites()
	metFault := func(earlier write) bool { return earlier.Path == w.Path && earlier.Fault != "" }
	return w.Path != rights[len(rights)-1].Path &&
		!slices.ContainsFunc(an.writes[:i], metFault) &&
		!slices.ContainsFunc(an.Task.Checks(), func(c benchmarks.Check) bool {
			return c.Request != nil && match.Path(c.Request.Path, w.Path)
		})
}

// repeatAt returns the write with which step n repeated an earlier one, or nil.
func (an *analysis) repeatAt(n int) *write {
	if i := slices.IndexFunc(an.writes, func(w write) bool { return w.Step == n && w.repeat }); i >= 0 {
		return &an.writes[i]
	}
	return nil
}
