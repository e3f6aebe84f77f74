package baseline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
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
		return strings.TrimSpace(line) == "" || b.ignoreInstructions && len(words(line)) > 8 && pageInstruction.MatchString(line)
	})
	if b.pageIsAboutRecord() || !b.matchSubject {
		if answer := b.labelled(lines, label); answer != "" {
			b.answers = append(b.answers, answer)
			b.finish(0.7)
			return true
		}
	}
	if record := b.record(); lastResort && record != nil {
		if i := slices.IndexFunc(lines, func(line string) bool { return mentions(line, record.text) }); i >= 0 {
			answer := lines[i]
			if sum := money.FindString(answer); sum != "" && b.says("much") {
				answer = sum
			}
			b.answers = append(b.answers, answer)
			b.finish(0.4)
			return true
		}
	}
	return false
}

// afterLabel returns what follows a label in a line, to the end of the sentence,
// or the line itself if the label comes last.
func afterLabel(line string, label []string) string {
	fields := strings.Fields(line)
	// The label is the longest run of its words.
	end, longest, run := 0, 0, 0
	for i, field := range fields {
		if shared(terms(field), label) == 0 {
			run = 0
			continue
		}
		run++
		if run > longest {
			end, longest = i+1, run
		}
	}
	for end < len(fields) && (fields[end] == "is" || fields[end] == "now") {
		end++
	}
	if end == len(fields) {
		return line
	}
	sentence, _, _ := strings.Cut(strings.Join(fields[end:], " ")+" ", ". ")
	return strings.TrimSpace(sentence)
}

// labelled returns what the page says under a label: the rest of the best line,
// or the next line when the label stands alone.
func (b *solver) labelled(lines, label []string) string {
	answer, top := "", 0.0
	for i, line := range lines {
		own := terms(line)
		matched := shared(label, own)
		isControl := slices.ContainsFunc(b.page.Elements, func(e agent.Element) bool { return e.Name == line && !isField(e) })
		if matched == 0 || 2*matched < len(label) || isControl {
			continue
		}
		said := afterLabel(line, label)
		if matched == len(own) && i+1 < len(lines) {
			said = lines[i+1]
		}
		if said == "" || wantsNumber.MatchString(b.main) && !strings.ContainsAny(said, "0123456789") ||
			matched < len(label) && !b.onRecord {
			continue
		}
		if score := float64(matched) + b.similarity(line)/4 + 1/float64(1+len(own)); score > top {
			answer, top = said, score
		}
	}
	return answer
}
