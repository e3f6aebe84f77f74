package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func helpOf(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append(args, "--help"))
	if status := execute(t.Context(), root); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	return out.String()
}

func TestHelpListsEveryCommandAndTheDailyOnesFirst(t *testing.T) {
	help := helpOf(t)
	var listed, withExample []string
	for _, entry := range regexp.MustCompile(`(?m)^  (\w+) .*\n(?: +\$ forge (.*))?`).FindAllStringSubmatch(help, -1) {
		listed = append(listed, entry[1])
		if entry[2] == "" {
			continue
		}
		withExample = append(withExample, entry[1])
		cmd, args, err := rootCommand().Find(strings.Fields(entry[2]))
		if err != nil || cmd.Name() != entry[1] || cmd.ParseFlags(args) != nil {
			t.Errorf("%q is no example of %s", entry[2], entry[1])
		}
	}
	daily := []string{"init", "record", "evaluate", "rca", "view"}
	if !slices.Equal(withExample, daily) || !slices.Equal(listed[:len(daily)], daily) {
		t.Errorf("the help must open with %v, each with an example:\n%s", daily, help)
	}
	for _, cmd := range rootCommand().Commands() {
		if slices.Contains(listed, cmd.Name()) == cmd.Hidden {
			t.Errorf("%s: hidden is %t, but the help lists %v", cmd.Name(), cmd.Hidden, listed)
		}
	}
	if own := helpOf(t, "rca"); !strings.Contains(own, "--rules-only") || strings.Contains(own, "Daily use") {
		t.Errorf("a command's help must show its own flags:\n%s", own)
	}
}
