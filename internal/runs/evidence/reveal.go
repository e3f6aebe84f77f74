package evidence

import (
	"regexp"
	"strings"

	"github.com/forge/forge/internal/text/redact"
)

var redacted = regexp.MustCompile(`\[redacted(:\d+)?\]`)

// Secrets compares a redacted value with the same in plain, and returns what each numbered marker stands for.
func Secrets[T any](hidden, plain T) map[string]string {
	secrets := map[string]string{}
	with, without := texts(hidden), texts(plain)
	for i := range min(len(with), len(without)) {
		markers, parts := redacted.FindAllString(with[i], -1), redacted.Split(with[i], -1)
		if len(markers) == 0 {
			continue
		}
		for n := range parts {
			parts[n] = regexp.QuoteMeta(parts[n])
		}
		values := regexp.MustCompile(`(?s)^` + strings.Join(parts, "(.+?)") + `$`).FindStringSubmatch(without[i])
		for n, marker := range markers {
			if values != nil && marker != redact.Hidden {
				secrets[marker] = values[n+1]
			}
		}
	}
	return secrets
}

// Reveal puts [Secrets] back into a value.
func Reveal[T any](value T, secrets map[string]string) T {
	var pairs []string
	for marker, secret := range secrets {
		pairs = append(pairs, marker, secret)
	}
	value, _ = redact.Strings(value, strings.NewReplacer(pairs...).Replace)
	return value
}

func texts[T any](value T) (all []string) {
	redact.Strings(value, func(text string) string {
		all = append(all, text)
		return text
	})
	return all
}
