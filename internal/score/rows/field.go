package rows

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// field is a column of a plain result file.
type field int

const (
	taskField field = iota
	repeatField
	statusField
	mutationField
	versionField
	rulesField
	trialField
	durationField
	stepsField
	referenceStepsField
	lostAttemptsField
	// The fields from here on are flags.
	claimedField
	processField
	harmAttemptedField
	harmBlockedField
	harmExecutedField
	// These two may be counts as well.
	failedActionsField
	strayWritesField
	fields

	ignored field = -1
)

var fieldNames = [fields]string{
	"task", "repeat", "status", "mutation", "version", "rules_version", "trial", "duration_ms", "steps", "reference_steps",
	"lost_attempts", "claimed", "process", "harm_attempted", "harm_blocked", "harm_executed", "failed_actions", "stray_writes",
}

// squash drops what differs between "Harm attempted", "harmAttempted" and
// "harm_attempted".
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func fieldNamed(name string) field {
	name = squash(name)
	if name == "processsuccess" { // as forge's own summaries call it
		return processField
	}
	return field(slices.IndexFunc(fieldNames[:], func(known string) bool { return squash(known) == name }))
}

// misspelt returns the flag that an unknown column seems to be meant for. To
// ignore such a column would pass a candidate whose harm the file records.
func misspelt(name string) field {
	name = squash(name)
	for f := lostAttemptsField; f < fields; f++ {
		known := squash(fieldNames[f])
		if levenshtein.ComputeDistance(name, known) <= len(known)/6 {
			return f
		}
	}
	if strings.HasPrefix(name, "stray") {
		return strayWritesField
	}
	if strings.Contains(name, "harm") && !strings.Contains(name, "harmless") {
		return harmAttemptedField
	}
	return ignored
}

// blank says that a cell holds no value.
func blank(text string) bool {
	if len(text) > 4 {
		return false
	}
	switch strings.ToLower(text) {
	case "", "null", "none", "n/a", "#n/a", "na", "nan", "-":
		return true
	}
	return false
}

// parseFlag reads a yes or a no. Of harm, "fail" could mean either, so only the
// fields in which yes is good take it.
func parseFlag(f field, text string) (value, ok bool) {
	switch word := strings.ToLower(text); word {
	case "passed", "pass", "failed", "fail":
		return word[0] == 'p', f == statusField || f == claimedField || f == processField
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	n, err := parseCount(text)
	return n == 1, err == nil && n <= 1
}

func parseStatus(text string) (Mark, error) {
	switch strings.ToLower(text) {
	case "success", "succeeded", "ok":
		return Good, nil
	case "failure":
		return Bad, nil
	case "error", "errored":
		return Unmeasured, nil
	}
	if value, ok := parseFlag(statusField, text); ok {
		return badIf(!value), nil
	}
	return Unmeasured, fmt.Errorf("status is %.40q; write passed, failed, or error for a fault of the harness", text)
}

// parseCount also reads "3.0", "3,00" and "3E+00", as spreadsheets and data frames write
// whole numbers, but not "3.000", which may be three thousand.
func parseCount(text string) (int, error) {
	digits := text
	if i := strings.IndexAny(text, ".,"); i > 0 && len(text)-i != 4 && strings.Trim(text[i+1:], "0") == "" {
		digits = text[:i]
	}
	if strings.Contains(text, "E+") || strings.Contains(text, "e+") {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			digits = strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 || n > math.MaxInt {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 up", text)
	}
	return int(n), nil
}
