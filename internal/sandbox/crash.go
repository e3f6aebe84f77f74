package sandbox

import (
	"regexp"
	"slices"
	"strings"
)

// Explain words a failure of the command with the error that it wrote, as in
// "exit status 1 after writing: KeyError: 'goal'".
func (p *Process) Explain(failure error) string {
	if cause := causeOfCrash(p.Output()); cause != "" {
		return failure.Error() + " after writing: " + cause
	}
	return failure.Error()
}

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// Lines splits a command's output into lines without colours.
func Lines(output string) []string {
	return strings.Split(strings.ReplaceAll(colours.ReplaceAllString(output, ""), "\r\n", "\n"), "\n")
}

var (
	// statesError matches a line that is an error by itself.
	statesError = regexp.MustCompile(`^(` + strings.Join([]string{
		`\[?[\w.$]*(Error|Exception)( \[\w+\])?(:|$)`, // most languages
		`(?i:error|fatal|fatal error|panic):`,         // Go, and tools
		`(Exception in thread|Unhandled exception)`,   // Java, .NET
		`\S+: (line )?\d+: `,                          // shells
		`\S+:\d+:in `,                                 // Ruby
	}, "|") + `)`)
	// precedesError matches the line before an error: Node's mark under the source, and Rust's.
	precedesError = regexp.MustCompile(`^\s*\^+\s*$|^thread .* panicked at `)
	stackFrame    = regexp.MustCompile(`^\s+at \S`)
	// afterword matches what a runtime or a wrapper adds after any failure.
	afterword = regexp.MustCompile(`^(Node\.js v|Bun v|npm (ERR!|error|notice)|make(\[\d+\])?: |exit status \d+$|` +
		`error Command failed|info Visit|\s*ELIFECYCLE|\W*$)`)
)

// causeOfCrash picks the last error in a command's output, or else its last line. It marks
// each cut, so that redaction finds the piece of a secret beside it.
func causeOfCrash(output string) string {
	lines := Lines(output)
	at := lastError(lines)
	for i := len(lines) - 1; at < 0 && i >= 0; i-- {
		if !afterword.MatchString(lines[i]) {
			at = i
		}
	}
	if at < 0 {
		return ""
	}
	const most = 400
	cause := strings.Trim(lines[at], " \t|")
	// ChromeDriver gives the reason on the next line.
	if at+1 < len(lines) && strings.HasPrefix(lines[at+1], "from ") {
		at++
		cause += " " + lines[at]
	}
	if len(cause) > most {
		// The last word may be a secret that nothing else gives away.
		return cause[:strings.LastIndexAny(cause[:most], " \t")+1] + "…"
	}
	if at+1 < len(lines) && !isIndented(lines[at+1]) && !afterword.MatchString(lines[at+1]) {
		return cause + " …"
	}
	return cause
}

func isIndented(line string) bool { return strings.TrimLeft(line, " \t") != line }

// lastError returns the index of the line, or -1.
func lastError(lines []string) int {
	found := -1
	// unstacked is the first line since the last blank one or stack frame.
	unstacked := 0
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasSuffix(line, "Traceback (most recent call last):"):
			// Python reports what goes wrong while it exits, after the error that made it exit.
			ignored := i > 0 && strings.HasPrefix(lines[i-1], "Exception ignored")
			i = endOfTraceback(lines, i)
			if i < len(lines) && (!ignored || found < 0) {
				found = i
			}
		case precedesError.MatchString(line):
			next := slices.IndexFunc(lines[i+1:], func(line string) bool { return strings.TrimSpace(line) != "" })
			if next >= 0 {
				found = i + 1 + next
				// Node goes on with the stack and the causes, up to its version.
				version := slices.IndexFunc(lines[found:], func(line string) bool { return strings.HasPrefix(line, "Node.js v") })
				i = found + max(0, version)
			}
		case statesError.MatchString(line):
			found = i
		case stackFrame.MatchString(line) && found < 0:
			found = unstacked
		case strings.TrimSpace(line) == "":
			unstacked = i + 1
		}
	}
	return found
}

// endOfTraceback returns the index of the exception that a Python traceback leads to. A
// group's lines are behind a bar, and each of its exceptions has a traceback of its own.
func endOfTraceback(lines []string, start int) int {
	for i := start + 1; i < len(lines); i++ {
		line := lines[i]
		if behindBar, inGroup := strings.CutPrefix(strings.TrimLeft(line, " "), "| "); inGroup {
			line = behindBar
		}
		if line != "" && !isIndented(line) {
			return i
		}
	}
	return len(lines)
}
