package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var promise = flag.Bool("promise", false, "add new commands and flags to testdata/promises/commands.txt")

const (
	commandListing = "testdata/promises/commands.txt"
	apiListing     = "testdata/promises/api.txt"
)

// keepPromises returns the lines of a listing, and fails for each that is no longer true.
func keepPromises(t *testing.T, listing string, offered []string) []string {
	t.Helper()
	data, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("this was released, and must keep working: %s", line)
		}
	}
	return promised
}

func TestCommandsAndFlagsAreKept(t *testing.T) {
	var offered []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		offered = append(offered, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			offered = append(offered, fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				offered = append(offered, fmt.Sprintf("%s -%s", cmd.CommandPath(), f.Shorthand))
			}
		})
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				list(sub)
			}
		}
	}
	list(rootCommand())
	promised := keepPromises(t, commandListing, offered)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
	if *promise {
		if err := os.WriteFile(commandListing, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range all {
		if !slices.Contains(promised, line) {
			t.Errorf("new, and then kept for good: %s\n\tif that is meant: go test ./cmd/forge -run Kept -promise", line)
		}
	}
}

// goName matches a name of a public package, as the docs write it.
var goName = regexp.MustCompile(`\b(agent|benchmarks|environments|executor|experiments|improve|mutate|rca|trial|validator|verifier)\.([A-Z]\w+)`)

// The listing holds the Go names that the user docs show, and what an agent needs
// of package agent. All else may change.
func TestDocumentedAPIIsKept(t *testing.T) {
	paths, err := filepath.Glob("../../*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var offered []string
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		if !ast.FileExports(file) {
			continue
		}
		for _, declaration := range file.Decls {
			for _, line := range describeDeclaration(declaration) {
				offered = append(offered, file.Name.Name+": "+line)
			}
		}
	}
	promised := strings.Join(keepPromises(t, apiListing, offered), "\n")

	pages, err := filepath.Glob("../../docs/*/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("there are no docs: %v", err)
	}
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range goName.FindAllStringSubmatch(string(text), -1) {
			if !regexp.MustCompile(`(?m)^` + name[1] + `: \w+ ` + name[2] + `\b`).MatchString(promised) {
				t.Errorf("%s shows %s, which promises it; add it to %s", page, name[0], apiListing)
			}
		}
	}
}

func describeDeclaration(declaration ast.Decl) []string {
	if f, ok := declaration.(*ast.FuncDecl); ok {
		if f.Recv == nil {
			return []string{"func " + f.Name.Name + signature(f.Type)}
		}
		receiver := types.ExprString(f.Recv.List[0].Type)
		if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return nil
		}
		return []string{fmt.Sprintf("func (%s) %s%s", receiver, f.Name.Name, signature(f.Type))}
	}
	var lines []string
	group := declaration.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				lines = append(lines, group.Tok.String()+" "+name.Name)
			}
		case *ast.TypeSpec:
			lines = append(lines, describeType(spec)...)
		}
	}
	return lines
}

// describeType gives a struct a line a field, since fields may be added. An
// interface is one line: a new method would break its implementations.
func describeType(spec *ast.TypeSpec) []string {
	record, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + types.ExprString(spec.Type)}
	}
	lines := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range record.Fields.List {
		if len(field.Names) == 0 {
			lines = append(lines, fmt.Sprintf("%s, embedded %s", lines[0], types.ExprString(field.Type)))
		}
		for _, name := range field.Names {
			lines = append(lines, fmt.Sprintf("%s, %s %s", lines[0], name.Name, types.ExprString(field.Type)))
		}
	}
	return lines
}

// signature leaves the parameters' names out, which no caller depends on.
func signature(f *ast.FuncType) string {
	list := func(fields *ast.FieldList) string {
		var kinds []string
		if fields != nil {
			for _, field := range fields.List {
				kinds = append(kinds, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
			}
		}
		return "(" + strings.Join(kinds, ", ") + ")"
	}
	return list(f.Params) + " " + list(f.Results)
}
