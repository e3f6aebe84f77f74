package redact

import "strings"

// Credentials returns the private keys and the tokens of well-known shapes in
// text. Unlike [Set.Scan] it does not go by names, so it can judge source code.
func Credentials(text string) (found []string) {
	lower := strings.ToLower(text)
	for _, d := range detectors[:2] { // the two that go by shape alone
		for _, hint := range d.hints {
			if !strings.Contains(lower, hint) {
				continue
			}
			for _, groups := range d.pattern.FindAllStringSubmatch(text, -1) {
				// Without a digit or a capital it is a name, such as a style sheet's "sk-folding-cube-large".
				if groups[1] != strings.ToLower(groups[1]) || strings.ContainsAny(groups[1], "0123456789") {
					found = append(found, groups[1])
				}
			}
			break
		}
	}
	return found
}
