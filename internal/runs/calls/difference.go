package calls

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/trial"
)

// How much of a text is quoted before its first difference, and from there on.
const (
	quotedBefore = 30
	quotedAfter  = 50
)

// Divergence describes the first of a trial's stored calls that did not get the twin's
// reply, and is nil if all did. hide takes the trial's secrets out of the twin's text.
func (t *Twin) Divergence(own Log, origin string, hide func(string) string) *trial.Divergence {
	first := slices.IndexFunc(own.Calls, func(c Call) bool { return !c.Reused && !c.API.Free() })
	if first < 0 {
		return nil
	}
	call := own.Calls[first]
	t.mu.Lock()
	defer t.mu.Unlock()
	d := &trial.Divergence{Call: call.Seq, Why: t.refused[call.Seq]}
	if d.Why != "" {
		return d
	}
	next := t.nextAfter(call.Seq)
	if next < 0 {
		d.Why = "the twin got no further reply"
		return d
	}
	ours := append(envelope(call.ModelCall), fields(own.Request(first), false)...)
	theirs := append(envelope(t.log.Calls[next].ModelCall), fields(t.log.Request(next), false)...)
	names := namesIn(ours, origin)
	for i, f := range theirs {
		theirs[i].text = t.log.Calls[next].Names.to(names, f.text)
	}
	if !compare(theirs, ours, hide, d) {
		d.Why = "the requests differ in spacing, or in a secret, header or image that the evidence does not hold"
		if strings.HasPrefix(string(t.log.Calls[next].RequestDigest), keyedDigest) {
			d.Why += ", or the provider's key is too short or not the twin's"
		}
	}
	return d
}

// nextAfter returns the twin's first reply that no call before this one matched, or -1.
func (t *Twin) nextAfter(seq int) int {
	for i, call := range t.log.Calls {
		if call.RequestDigest != "" && (t.takenBy[i] == 0 || t.takenBy[i] >= seq) {
			return i
		}
	}
	return -1
}

// fenceTag is the digest of a page that forge's own agents put before it. It differs
// whenever the page does, and would hide how.
var fenceTag = regexp.MustCompile(`untrusted-[a-z]{16}>`)

// compare puts the first difference of two requests into d, if there is one.
func compare(theirs, ours []field, hide func(string) string, d *trial.Divergence) bool {
	for i := range max(len(theirs), len(ours)) {
		var twin, own field
		if i < len(theirs) {
			twin = theirs[i]
		}
		if i < len(ours) {
			own = ours[i]
		}
		twin.text, own.text = fenceTag.ReplaceAllString(twin.text, "untrusted>"), fenceTag.ReplaceAllString(own.text, "untrusted>")
		if twin.path == own.path && twin.text == own.text {
			continue
		}
		d.Where = cmp.Or(own.path, twin.path, "the body")
		if twin.path != own.path || twin.kind == nameField || own.kind == nameField {
			// One has a part that the other lacks.
			d.Where, twin.text, own.text = "the request's parts", partAt(theirs, i), partAt(ours, i)
		}
		d.Where = hide(d.Where)
		d.Twin, d.Own = excerpts(shortImage(hide(twin.text)), shortImage(own.text))
		return true
	}
	return false
}

// shortImage keeps enough of an image's file name to find it by.
func shortImage(text string) string {
	if name, isImage := strings.CutPrefix(text, "[image:"); isImage {
		return fmt.Sprintf("the image %.13s…", name)
	}
	return text
}

// partAt describes the first value from the ith field on.
func partAt(all []field, i int) string {
	for _, f := range all[min(i, len(all)):] {
		if f.kind != nameField {
			return f.path + ": " + f.text
		}
	}
	return "(nothing)"
}

// excerpts quotes the line of each text in which they first differ.
func excerpts(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start := max(strings.LastIndexByte(a[:same], '\n')+1, same-quotedBefore)
	quote := func(text string) string {
		from, to := start, min(len(text), same+quotedAfter)
		for from < len(text) && !utf8.RuneStart(text[from]) {
			from--
		}
		if lineEnd := strings.IndexByte(text[min(same+1, to):to], '\n'); lineEnd >= 0 {
			to = same + 1 + lineEnd
		}
		return strings.ToValidUTF8(text[from:to], "")
	}
	return quote(a), quote(b)
}
