package recorder

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// More than these would describe the recording, and no longer the job.
const (
	maxFields        = 8
	maxStorageChecks = 8
)

// checks proposes the strongest evidence that the recording has.
func (d *draft) checks() []benchmarks.Check {
	if checks := d.requestChecks(); len(checks) > 0 {
		return checks
	}
	if checks := d.storageChecks(); len(checks) > 0 {
		return checks
	}
	d.note("The app received no write, so the check rests on the last page, which is weak evidence. " +
		"If the agent is to find something out, check its answer.")
	return []benchmarks.Check{{Page: d.pageCheck()}}
}

// writes are the accepted requests that the person's actions caused.
func (d *draft) writes() []trial.Request {
	var sent, whileTyping []trial.Request
	all := d.operations()
	for _, r := range all {
		if !r.IsWrite() || r.Step <= d.from || !r.Accepted() {
			continue
		}
		// Pages send beacons and polls by themselves, and to other sites.
		routine := r.Origin != d.Origin || r.Method == "WS" && operationOf(r) == "" || beacon.MatchString(r.Path) ||
			slices.ContainsFunc(all, func(other trial.Request) bool {
				return other.Step == 0 && other.Method == r.Method && other.Path == r.Path &&
					operationOf(other) == operationOf(r) &&
					reflect.DeepEqual(d.fields(other), d.fields(r))
			})
		switch {
		case routine && (!d.carriesInput(r) || beacon.MatchString(r.Path)):
		case d.Actions[r.Step-1].Action.Kind == agent.Type:
			whileTyping = append(whileTyping, r)
		default:
			sent = append(sent, r)
		}
	}
	// What is sent during typing is a draft, unless the app saves in no other way.
	if len(sent) == 0 && len(whileTyping) > 0 {
		return whileTyping[len(whileTyping)-1:]
	}
	// Beside the write that holds the person's input, an app may tidy up a lock or a draft.
	return slices.DeleteFunc(slices.Clone(sent), func(r trial.Request) bool {
		return !d.carriesInput(r) && slices.ContainsFunc(sent, func(other trial.Request) bool {
			return other.Step == r.Step && d.carriesInput(other)
		})
	})
}

// operations are the requests, with one for each operation of a batch.
func (d *draft) operations() (all []trial.Request) {
	for _, r := range d.Requests {
		all = append(all, r.Split()...)
	}
	return all
}

func operationOf(r trial.Request) string {
	if len(r.Operations) != 1 {
		return ""
	}
	return r.Operations[0].Name
}

var beacon = regexp.MustCompile(`(?i)\b(analytics|telemetry|beacon|collect|heartbeat|keepalive|ping|rum|metrics|csp-report)\b`)

func (d *draft) carriesInput(r trial.Request) bool {
	typed := typedIn(d.steps)
	return slices.ContainsFunc(slices.Collect(maps.Values(d.fields(r))),
		func(value string) bool { return slices.Contains(typed, value) })
}

func (d *draft) requestChecks() (checks []benchmarks.Check) {
	writes := d.writes()
	for _, r := range writes {
		rule := d.rule(r)
		if slices.ContainsFunc(checks, func(c benchmarks.Check) bool { return reflect.DeepEqual(*c.Request, rule) }) {
			continue
		}
		// An app's script may send the same on its way to the page's own submit.
		if r.Step == writes[len(writes)-1].Step || !d.superseded(r, writes) {
			checks = append(checks, benchmarks.Check{Request: &rule})
		}
	}
	// Sending the last write twice is the commonest way to get a job wrong.
	if len(checks) > 0 {
		last := &checks[len(checks)-1]
		count := 0
		for _, r := range d.operations() {
			if r.Step > d.from && r.AppStatus < http.StatusBadRequest && r.Refusal == "" && last.Request.Matches(r, d.Origin) {
				count++
			}
		}
		last.Count = &count
	}
	return checks
}

// superseded says that a later write holds all that the person put into this one,
// as saving does after a preview or a draft.
func (d *draft) superseded(r trial.Request, writes []trial.Request) bool {
	typed := typedIn(d.steps)
	input := d.fields(r)
	maps.DeleteFunc(input, func(_, value string) bool { return !slices.Contains(typed, value) })
	return len(input) > 0 && slices.ContainsFunc(writes, func(later trial.Request) bool {
		return later.Step > r.Step && benchmarks.RequestRule{Origin: "*", Fields: input}.Matches(later.AsOperation(), d.Origin) &&
			!slices.ContainsFunc(d.Actions[r.Step:later.Step], func(g Action) bool { return g.Action.Kind == agent.Type })
	})
}

func (d *draft) rule(r trial.Request) benchmarks.RequestRule {
	rule := benchmarks.RequestRule{Method: r.Method, Path: d.pattern(r.Path), Operation: operationOf(r), Fields: d.fields(r)}
	if r.Origin != d.Origin {
		rule.Origin = r.Origin
	}
	// An order that the recording made has another number in the next trial.
	for _, earlier := range d.Requests {
		if to, err := url.Parse(earlier.Redirect); err == nil && earlier.Seq < r.Seq && earlier.Step > d.from && earlier.IsWrite() {
			for segment := range strings.SplitSeq(to.Path, "/") {
				if _, err := strconv.Atoi(segment); err == nil && !slices.Contains(strings.Split(earlier.Path, "/"), segment) {
					rule.Path = strings.TrimSuffix(strings.Replace(rule.Path+"/", "/"+segment+"/", "/*/", 1), "/")
				}
			}
		}
	}
	return rule
}

func (d *draft) pattern(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isOpaque(segment) && !slices.Contains(typedIn(d.steps), segment) || strings.Contains(segment, "?") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// fields are those of a request that would be the same another time: first the
// person's own input, then the short ones that say what it is about.
func (d *draft) fields(r trial.Request) map[string]string {
	typed := typedIn(d.steps)
	if operationOf(r) != "" {
		r = r.AsOperation()
		r.Query = "" // it may hold the whole query
	}
	all := match.ParseFields(r.Query, r.ContentType, r.Body).All()
	if operationOf(r) != "" {
		delete(all, "method") // a JSON-RPC call's, which is the operation
	}
	kept := map[string]string{}
	for _, input := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			value := strings.ReplaceAll(all[name][0], "\r\n", "\n")
			if input && slices.Contains(typed, value) || !input && len(kept) < maxFields && value != "" && d.isStable(name, value) {
				kept[name] = value
			}
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

var (
	volatileName = regexp.MustCompile(`(?i)csrf|xsrf|nonce|token|sectok|captcha|uuid|guid|hash|check(sum)?$|cksum|signature|viewstate|(^|[/_.-])(ts|time|timestamp|rev|version|date|x|y|_)$|(created|updated|modified)_?(at|on)?$`)
	opaque       = regexp.MustCompile(`^[\w.+/=-]{16,}$`)
	readable     = regexp.MustCompile(`^(\pL{2,}|\d{1,6})([_./-](\pL+|\d{1,6}))*$`)
	timestamp    = regexp.MustCompile(`^(1\d{9}(\d{3})?(\.\d+)?|\d{4}-\d\d-\d\d([T ]\d\d:.*)?)$`)
)

func isOpaque(value string) bool { return opaque.MatchString(value) && !readable.MatchString(value) }

func isTimestamp(value string) bool { return timestamp.MatchString(value) }

func (d *draft) isStable(name, value string) bool {
	holdsSecret := slices.ContainsFunc(slices.Collect(maps.Values(d.Secrets)),
		func(secret string) bool { return strings.Contains(value, secret) })
	return len(value) <= 80 && !holdsSecret && !strings.Contains(value, "${") && !strings.Contains(value, d.Origin) &&
		!volatileName.MatchString(name) && !redact.IsSecret(name, value) && !isOpaque(value) && !isTimestamp(value)
}

// storageChecks hold what changed in local storage.
func (d *draft) storageChecks() (checks []benchmarks.Check) {
	var before, after map[string]string
	for i, snapshot := range d.Snapshots {
		if snapshot.Storage == nil {
			continue
		}
		after = snapshot.Storage
		if i <= d.from {
			before = snapshot.Storage
		}
	}
	add := func(key, at string, test benchmarks.ValueTest) {
		check := benchmarks.StorageCheck{Key: key, ValueCheck: benchmarks.ValueCheck{At: at, ValueTest: test}}
		checks = append(checks, benchmarks.Check{Storage: &check})
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		was, now := leavesOf(before[key]), leavesOf(after[key])
		for _, at := range slices.Sorted(maps.Keys(now)) {
			value := match.Text(now[at])
			old, had := was[at]
			if (!had || match.Text(old) != value) &&
				(slices.Contains(typedIn(d.steps), value) || d.isStable(key+at, value) && !strings.HasSuffix(at, "/id")) {
				equals, _ := json.Marshal(now[at]) // it was parsed from JSON
				add(key, at, benchmarks.ValueTest{Equals: equals})
			}
		}
		if at := firstGone(was, after[key]); at != "" {
			add(key, at, benchmarks.ValueTest{Absent: true})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			add(key, "", benchmarks.ValueTest{Absent: true})
		}
	}
	return checks[:min(len(checks), maxStorageChecks)]
}

func leavesOf(item string) map[string]any {
	if value, ok := match.ParseJSON(item); ok {
		return match.Leaves(value)
	} else if item != "" {
		return map[string]any{"": item}
	}
	return nil
}

// firstGone is the shortest pointer on the way to a former leaf that now leads nowhere.
func firstGone(was map[string]any, item string) string {
	value, isJSON := match.ParseJSON(item)
	for _, leaf := range slices.Sorted(maps.Keys(was)) {
		at := ""
		for _, token := range strings.Split(leaf, "/")[1:] {
			at += "/" + token
			if _, found := match.Pointer(value, at); isJSON && !found {
				return at
			}
		}
	}
	return ""
}

func (d *draft) pageCheck() *benchmarks.PageCheck {
	var first, last agent.Observation
	for i, snapshot := range d.Snapshots {
		if snapshot.Latest == nil {
			continue
		}
		last = *snapshot.Latest
		if i <= d.from {
			first = last
		}
	}
	check := &benchmarks.PageCheck{URL: "*"}
	if address, err := url.Parse(last.URL); err == nil && address.Path != "" {
		check.URL = d.pattern(address.Path)
	}
	for line := range strings.SplitSeq(last.Text, "\n") {
		if len(line) <= 80 && !strings.Contains(first.Text, line) {
			check.Text = line
			break
		}
	}
	return check
}
