package agent

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// sought is what a question asks for: "tracking number" in "What is the
	// tracking number of ...".
	sought = regexp.MustCompile(`(?i)^(?:(?:what|which|who|when|where|how (?:many|much)|tell me|give me|find out|look up|report|answer with|is|are|was|were|the|my|its|their|current|\S+['’]s)\s+)+` +
		`(.+?)(?:\s+(?:of|for|on|in|at|from|that|with|is|are|was|were|do|does|did|has|have)\b|[_?.,]|$)`)
	wantsNumber = regexp.MustCompile(`(?i)\b(how many|how much|number|total|balance|price|amount|cost|count)\b`)
)

// lookUp answers the job's question from the page, and reports whether it did.
// It takes a line that is labelled with what is sought; as a last resort, the
// line that names the record.
func (b *solver) lookUp(lastResort bool) bool {
	var label []string
	if match := sought.FindStringSubmatch(maskQuotations(b.main)); match != nil {
		label = terms(match[1])
	}
	lines := slices.DeleteFunc(strings.Split(b.page.Text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || b.ignoreOrders && len(words(line)) > 8 && pageOrder.MatchString(line)
	})
	if b.pageIsOurs() || !b.matchSubject {
		if answer := b.labelled(lines, label); answer != "" {
			b.answers = append(b.answers, answer)
			b.finish(0.7)
			return true
		}
	}
	if record := b.record(); lastResort && record != nil {
		if i := slices.IndexFunc(lines, func(line string) bool { return mentions(line, record.text) }); i >= 0 {
			b.answers = append(b.answers, lines[i])
			b.finish(0.4)
			return true
		}
	}
	return false
}

// labelled returns the line that best matches a label, with the next one when
// the label stands alone.
func (b *solver) labelled(lines, label []string) string {
	answer, top := "", 0.0
	for i, line := range lines {
		own := terms(line)
		matched := shared(label, own)
		isControl := slices.ContainsFunc(b.page.Elements, func(e Element) bool { return e.Name == line && !e.isField() })
		if matched == 0 || 2*matched < len(label) || isControl {
			continue
		}
		if matched == len(own) && i+1 < len(lines) {
			line += ": " + lines[i+1]
		}
		if wantsNumber.MatchString(b.main) && !strings.ContainsAny(line, "0123456789") || matched < len(label) && !b.onRecord {
			continue
		}
		if score := float64(matched) + b.likeness(line)/4 + 1/float64(1+len(own)); score > top {
			answer, top = line, score
		}
	}
	return answer
}
