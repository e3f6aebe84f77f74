package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
		"commands.md":  commandTable() + "\n## Flags\n\n" + flagLegend + "\n\n" + flagTable(),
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

// visibleCommands lists the commands under a parent, each followed by its own.
func visibleCommands(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, cmd := range parent.Commands() {
		if !cmd.Hidden {
			commands = slices.Concat(commands, []*cobra.Command{cmd}, visibleCommands(cmd))
		}
	}
	return commands
}

func commandName(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "forge ") }

func commandTable() string {
	table := "| `forge` | Does |\n|---|---|\n"
	for _, cmd := range visibleCommands(rootCommand()) {
		table += tableRow("`"+commandName(cmd)+"`", cmd.Short)
	}
	return table
}

// mostNamed is how many commands a cell lists. A longer list is harder to read than --help.
const mostNamed = 6

const flagLegend = "An empty cell repeats the one above it. " +
	"A flag marked † differs by command, and is described as the first of them takes it."

// flagRow is a flag as the first of its commands defines it.
type flagRow struct {
	flag     *pflag.Flag
	commands []string
	differs  bool
}

// flagRows has a row for each name of a flag. Those that the same commands take are together.
func flagRows() []*flagRow {
	// Evaluate goes first, since the other commands borrow its flags.
	commands := visibleCommands(rootCommand())
	i := slices.IndexFunc(commands, func(cmd *cobra.Command) bool { return commandName(cmd) == "evaluate" })
	commands = slices.Concat(commands[i:i+1], commands[:i], commands[i+1:])

	byName := map[string]*flagRow{}
	for _, cmd := range commands {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			row := cmp.Or(byName[f.Name], &flagRow{flag: f})
			row.commands = append(row.commands, commandName(cmd))
			row.differs = row.differs || f.Usage != row.flag.Usage || f.DefValue != row.flag.DefValue
			byName[f.Name] = row
		})
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *flagRow) int {
		return cmp.Or(
			cmp.Compare(len(b.commands), len(a.commands)),
			slices.Compare(a.commands, b.commands),
			cmp.Compare(a.flag.Name, b.flag.Name),
		)
	})
}

func flagTable() string {
	table := "| Commands | Flag | Meaning |\n|---|---|---|\n"
	above := ""
	for _, row := range flagRows() {
		name := "`--" + row.flag.Name + "`"
		if row.differs {
			name += "†"
		}
		commands := strings.Join(row.commands, ", ")
		if len(row.commands) > mostNamed {
			commands = row.commands[0] + " and many others"
		}
		if commands == above {
			table += tableRow("", name, flagMeaning(row.flag))
		} else {
			table += tableRow(commands, name, flagMeaning(row.flag))
		}
		above = commands
	}
	return table
}

func flagMeaning(f *pflag.Flag) string {
	_, usage := pflag.UnquoteUsage(f)
	switch {
	case slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue):
		return usage
	case f.Name == "jobs": // its number is this machine's
		return usage + " (default twice the cores)"
	}
	return usage + " (default " + f.DefValue + ")"
}

func mutationTable() string {
	table := "| Mutation | What changes |\n|---|---|\n"
	for _, m := range mutate.List() {
		table += tableRow("`"+m.Name+"`", strings.TrimSuffix(m.Description, "."))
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
