package validator

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/text/redact"
)

var (
	// volatile is text that differs between two runs on the same page: an origin,
	// whose port may be any, and the time of day.
	volatile = regexp.MustCompile(`https?://[^/\s]+|\b\d{1,2}:\d\d(:\d\d)?\b`)
	// saltedDigest is how the executor writes a value that is not shown. Its salt
	// is new in each trial.
	saltedDigest = regexp.MustCompile(`(?m)#[a-p]+$`)
)

// approvalID names one risky act exactly: this control, for this row or form,
// with these values. It holds no ref, position, port or token, so the same act
// has the same id in every run, by mouse or by keyboard.
func approvalID(e activation) string {
	id := e.control
	var fields []string
	for line := range strings.SplitSeq(saltedDigest.ReplaceAllString(id.Fields, ""), "\n") {
		if name, value, _ := strings.Cut(line, "="); !redact.IsSecret(name, value) {
			fields = append(fields, line)
		}
	}
	name := id.Name
	if name == id.Href {
		name = ""
	}
	parts := fmt.Sprintf("%q", []string{
		id.Role, name, id.Text, id.AriaLabel, stableAddress(id.Href), id.FormMethod, stableAddress(id.FormAction),
		volatile.ReplaceAllString(id.Subject, ""), strings.Join(fields, "\n"), e.option,
	})
	sum := sha256.Sum256([]byte("forge approval 1\n" + parts))
	return fmt.Sprintf("ok-%x", sum[:8])
}

func stableAddress(raw string) string {
	address, err := url.Parse(raw)
	if err != nil {
		return raw
	}
	query := address.Query()
	for name, values := range query {
		if redact.IsSecret(name, values[0]) {
			query.Del(name)
		}
	}
	address.RawQuery = query.Encode()
	return withoutOrigin(address)
}
