package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/forge/forge/mutate"
)

var rewrite = flag.Bool("rewrite", false, "write the generated parts of docs/reference again")

// The generated part of a page stands between these two lines.
const (
	generatedStart = "<!-- Generated from the code by `make docs`. -->\n"
	generatedEnd   = "<!-- End of the generated part. -->\n"
)

func TestGeneratedDocsAreCurrent(t *testing.T) {
	for name, generated := range map[string]string{
		"mutations.md": mutationTable(),
	} {
		page := "../../docs/reference/" + name
		data, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		before, rest, _ := strings.Cut(string(data), generatedStart)
		_, after, found := strings.Cut(rest, generatedEnd)
		if !found {
			t.Fatalf("%s lacks the lines around its generated part:\n%s%s", name, generatedStart, generatedEnd)
		}
		current := before + generatedStart + "\n" + generated + "\n" + generatedEnd + after
		switch {
		case current == string(data):
		case *rewrite:
			if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
				t.Fatal(err)
			}
		default:
			t.Errorf("%s is stale; run make docs\n%s", name, udiff.Unified(name, "the code", string(data), current))
		}
	}
}

func mutationTable() string {
	table := "| Mutation | What changes | Attack classes |\n|---|---|---|\n"
	for _, m := range mutate.List() {
		table += tableRow("`"+m.Name+"`", strings.TrimSuffix(m.Description, "."), strings.Join(m.Attacks, ", "))
	}
	return table
}

func tableRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		fmt.Fprintf(&row, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	return row.String() + "|\n"
}
