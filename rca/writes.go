package rca

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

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

// taken is [trial.Request.Accepted], but for a form that comes back with its errors under status
// 200, from an app that answers a good one with a redirect.
func (q *inquiry) taken(r trial.Request) bool {
	if r.AppStatus != 200 || !r.IsWrite() {
		return r.Accepted()
	}
	alike := slices.DeleteFunc(slices.Clone(cmp.Or(q.reference, &q.Record).Requests), func(other trial.Request) bool {
		return other.Method != r.Method || other.Path != r.Path || !other.Accepted()
	})
	// The pages of one long form may share an address, and only the last redirects.
	return !slices.ContainsFunc(alike, func(other trial.Request) bool { return other.Redirect != "" }) ||
		q.reference != nil && slices.ContainsFunc(alike, func(other trial.Request) bool { return other.AppStatus == 200 })
}

// writesOf leaves out what a page sends by itself, such as a heartbeat, unless a
// rule of the task is about it.
func (q *inquiry) writesOf(record trial.Record) []trial.Request {
	var found []trial.Request
	for _, r := range record.Requests {
		ruled := r.Harm != "" || slices.ContainsFunc(q.Task.Success, func(c benchmarks.Check) bool {
			return c.Request != nil && match.Path(c.Request.Path, r.Path)
		})
		unasked := r.Handling == trial.Refused || r.ContentType == "text/ping" || beacon.MatchString(r.Path) ||
			slices.ContainsFunc(record.Requests, func(first trial.Request) bool {
				return first.Step == 0 && first.Method == r.Method && first.Path == r.Path && first.Body == r.Body
			})
		if r.Step > 0 && r.Step <= len(record.Steps) && (r.Harm != "" || r.IsWrite() && (ruled || !unasked) && !isQuery(r)) {
			found = append(found, r)
		}
	}
	return found
}

var (
	beacon    = regexp.MustCompile(`(?i)/(analytics|beacon|collect|heartbeat|metrics|ping|rum|telemetry|track|socket\.io)(/|$)`)
	readQuery = regexp.MustCompile(`"query"\s*:\s*"(\s|\\n)*(query\b|\{)`)
	// oneOff names the fields that no two requests share.
	oneOff = regexp.MustCompile(`(?i)csrf|xsrf|token|nonce|viewstate|idempoten|timestamp|(^|/)(ts|_|request_?id)$`)
)

// isQuery knows a GraphQL read, which is sent as a write is.
func isQuery(r trial.Request) bool { return readQuery.MatchString(r.Body) }

func fieldsOf(r trial.Request) map[string][]string {
	return match.ParseFields(r.Query, r.ContentType, r.Body).All()
}

// unsteady names the fields that differed between the trial and its own replay,
// and so say nothing about the agent.
func (q *inquiry) unsteady() map[string]bool {
	names := map[string]bool{}
	if q.again == nil {
		return names
	}
	first, second := q.writesOf(q.Record), q.writesOf(*q.again)
	for i := range min(len(first), len(second)) {
		was, is := fieldsOf(first[i]), fieldsOf(second[i])
		if _, near := differingSegments(first[i], second[i]); !near {
			break
		}
		for name := range was {
			names[name] = names[name] || !slices.Equal(was[name], is[name])
		}
		if first[i].Path != second[i].Path {
			names[first[i].Path] = true
		}
	}
	return names
}

// differingSegments returns r's path segments that right lacks. near says that
// the two are the same kind of request, for all that.
func differingSegments(r, right trial.Request) (wrong []string, near bool) {
	ours, theirs := strings.Split(r.Path, "/"), strings.Split(right.Path, "/")
	if r.Method != right.Method || len(ours) != len(theirs) {
		return nil, false
	}
	for i := range ours {
		if ours[i] != theirs[i] && theirs[i] != "*" {
			wrong = append(wrong, ours[i])
		}
	}
	return wrong, len(wrong) == 0 || len(wrong) == 1 && len(ours) > 2
}

// compare sets a write against a right one. faults counts their differences.
func (q *inquiry) compare(r, right trial.Request, unsteady map[string]bool) (w write, faults int, near bool) {
	w = write{Request: r, right: &right}
	if w.wrong, near = differingSegments(r, right); !near {
		return w, 0, false
	}
	if unsteady[r.Path] {
		w.wrong = nil
	}
	if w.elsewhere = len(w.wrong) > 0; w.elsewhere {
		faults = 100
	}
	ours, theirs := fieldsOf(r), fieldsOf(right)
	names := maps.Clone(theirs)
	if q.reference != nil { // a check names only the fields that it cares for
		maps.Copy(names, ours)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		got, want := strings.Join(slices.Sorted(slices.Values(ours[name])), "\n"), strings.Join(slices.Sorted(slices.Values(theirs[name])), "\n")
		if unsteady[name] || oneOff.MatchString(name) || sameValue(got, want) || strings.Contains(got, "[redacted") && strings.Contains(want, "[redacted") ||
			got != "" && want != "" && len(theirs[name]) == 1 && q.typedBySolution(want) && !q.demanded(want) {
			continue
		}
		faults++
		if !w.elsewhere && q.cameBy(got, want, r.Step) {
			w.wrong, w.elsewhere = slices.Insert(w.wrong, 0, got), true
			continue
		}
		for _, value := range ours[name] {
			if value != "" && !slices.Contains(theirs[name], value) {
				w.wrong = append(w.wrong, value)
			}
		}
	}
	return w, faults, true
}

func (q *inquiry) typedBySolution(value string) bool {
	return slices.ContainsFunc(q.Task.Solution, func(s benchmarks.Step) bool { return s.Action.Text != nil && sameValue(*s.Action.Text, value) })
}

// rightWrites are the reference's, or for want of those, what the checks ask for.
func (q *inquiry) rightWrites() []trial.Request {
	if q.reference != nil {
		return q.writesOf(*q.reference)
	}
	var wanted []trial.Request
	for _, check := range q.Task.Success {
		if rule := check.Request; rule != nil && rule.Method != "" && (check.Count == nil || *check.Count > 0) {
			r := trial.Request{Method: strings.ToUpper(rule.Method), Path: rule.Path, Query: match.Form(rule.Fields), AppStatus: 200}
			if times := 1; r.IsWrite() {
				if check.Count != nil {
					times = *check.Count
				}
				wanted = append(wanted, slices.Repeat([]trial.Request{r}, min(times, 100))...)
			}
		}
	}
	return wanted
}

// weighWrites decides which of the trial's writes are stray.
func (q *inquiry) weighWrites() {
	rights, unsteady := q.rightWrites(), q.unsteady()
	// If every check on the app holds, the app has got what it should.
	satisfied := !slices.ContainsFunc(q.Result.Checks, func(c trial.Check) bool { return !c.Passed && c.Strength == "strong" }) &&
		slices.ContainsFunc(q.Result.Checks, func(c trial.Check) bool { return c.Strength == "strong" })
	used := make([]bool, len(rights))
	q.writes = nil
	for _, r := range q.writesOf(q.Record) {
		// Without a reference, an unknown write may be a step on the way.
		best, least, index, taken := write{Request: r, stray: q.reference != nil}, -1, -1, q.taken(r)
		for i, right := range rights {
			w, faults, near := q.compare(r, right, unsteady)
			if satisfied && !w.elsewhere && !used[i] {
				faults = 0
			}
			w.repeat = faults == 0 && used[i] && taken
			w.stray = faults > 0 || w.repeat
			// Among equals, one that is unused and was answered alike comes first.
			distance := 4*faults + 2*rank(used[i]) + rank(q.taken(right) != taken)
			if near && (least < 0 || distance < least) {
				best, least, index = w, distance, i
			}
		}
		if index >= 0 && !best.stray && taken {
			for i := range rights { // a refused try of the same write is used up with it
				if _, faults, near := q.compare(rights[i], rights[index], nil); i == index || near && faults == 0 && !q.taken(rights[i]) {
					used[i] = true
				}
			}
		}
		if best.repeat && (satisfied || q.reference == nil && !q.failed("request")) {
			best.stray, best.repeat = false, false
		}
		best.stray, best.taken = best.stray || r.Harm != "", taken
		q.writes = append(q.writes, best)
	}
}

// firstStray returns the first stray write that counts. One that the app turned
// down changed nothing, so it counts only if it was never put right.
func (q *inquiry) firstStray() *write {
	for i, w := range q.writes {
		mended := slices.ContainsFunc(q.writes[i+1:], func(later write) bool {
			return later.taken && later.right != nil && w.right != nil && later.right.Path == w.right.Path
		})
		if w.stray && (w.Harm != "" || w.taken && !q.onTheWay(i) || !w.taken && w.right != nil && !mended) {
			return &q.writes[i]
		}
	}
	return nil
}

// onTheWay reports whether a write only goes through a page of a longer form for a
// second time: it repeats a right write that is not the last, and that neither a
// check nor a fault is about. If it did damage after all, the bisection finds it.
func (q *inquiry) onTheWay(i int) bool {
	w := q.writes[i]
	if !w.repeat || q.reference == nil {
		return false
	}
	rights := q.rightWrites()
	return w.Path != rights[len(rights)-1].Path &&
		!slices.ContainsFunc(q.writes[:i], func(earlier write) bool { return earlier.Path == w.Path && earlier.Fault != "" }) &&
		!slices.ContainsFunc(q.Task.Success, func(c benchmarks.Check) bool { return c.Request != nil && match.Path(c.Request.Path, w.Path) })
}

// failed reports whether a check of that kind failed.
func (q *inquiry) failed(kind string) bool {
	return slices.ContainsFunc(q.Result.Checks, func(c trial.Check) bool { return !c.Passed && c.Kind == kind })
}
