package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestDemoStopsWhenItsStoryDoesNotHold(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FORGE_BROWSER", os.Getenv("FORGE_BROWSER")) // the demo sets it
	var out strings.Builder
	d := demo{out: &out, stderr: &out, oldPolicy: "version: 1\nagent: idle\n"}
	err := d.play(t.Context())
	said := out.String()
	if !errors.Is(err, exitCheckFailed) || !strings.Contains(said, "It passed 0 of 3 trials.") ||
		!strings.Contains(said, "did not turn out as it should") || strings.Contains(said, "\n2. ") {
		t.Errorf("got %v, after:\n%s", err, said)
	}
}
