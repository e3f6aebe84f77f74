package redact

import "strings"

// FromEnvironment returns the values that text holds of variables that are secrets by their
// name or their look. environ is as [os.Environ] gives it. A short value may be in text by chance.
func FromEnvironment(text string, environ []string) (found []string) {
	const shortest = 8
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) < shortest || !strings.Contains(text, value) || isPath(value) {
			continue
		}
		const shortestRandom = 20 // a model's name with its date is mostly shorter
		random := len(value) >= shortestRandom && !strings.Contains(name, "MODEL") && looksRandom(value)
		if IsSecret(name, value) || strings.HasSuffix(name, "_KEY") || random {
			found = append(found, value)
		}
	}
	return found
}
