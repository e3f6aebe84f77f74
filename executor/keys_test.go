package executor

import "testing"

func FuzzKeyIsRefusedOrNamed(f *testing.F) {
	for _, seed := range []string{"Enter", "Control++", "ctrl+shift+Tab", "+", "Alt+", "ü", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if key, ok := parseKey(text); ok && key.Key == "" {
			t.Fatalf("%q gives a key with no name", text)
		}
	})
}
