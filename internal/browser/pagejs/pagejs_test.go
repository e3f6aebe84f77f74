package pagejs

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	declaration   = regexp.MustCompile(`(?m)^(?:export )?(?:async )?(?:function\s*\*\s*|(?:function|const|let|var|class) )([\w$]+)`)
	libraryImport = regexp.MustCompile(`(?m)^import \{([^}]*)\} from '[^']*/pagejs/`)
)

// clashes lists the names that mean two things in the scope that some modules share:
// two of them declare it, or one declares what another imports from this package.
func clashes(t *testing.T, root fs.FS, folders ...string) (found []string) {
	t.Helper()
	declared, imported := map[string]string{}, map[string]string{}
	for _, folder := range folders {
		paths, _ := fs.Glob(root, folder+"/*.js")
		if len(paths) == 0 {
			t.Fatalf("%s has no scripts", folder)
		}
		for _, path := range paths {
			source := Sources(root, path)[0]
			for _, match := range declaration.FindAllStringSubmatch(source, -1) {
				if other := declared[match[1]]; other != "" {
					found = append(found, fmt.Sprintf("%s is declared in %s and %s", match[1], other, path))
				}
				declared[match[1]] = path
			}
			for _, match := range libraryImport.FindAllStringSubmatch(source, -1) {
				for name := range strings.SplitSeq(match[1], ",") {
					imported[strings.TrimSpace(name)] = path
				}
			}
		}
	}
	for name, user := range imported {
		if path := declared[name]; path != "" && !strings.Contains(path, "/pagejs/") {
			found = append(found, fmt.Sprintf("%s in %s hides the one that %s imports", name, path, user))
		}
	}
	return found
}

func TestNoNameMeansTwoThingsInABundle(t *testing.T) {
	for _, folders := range [][]string{
		{"internal/browser/pagejs", "executor/js", "executor/js/external"},
		{"mutate/js"}, // in a block of their own, inside the library's scope
		{"internal/report/web"},
	} {
		for _, clash := range clashes(t, os.DirFS("../../.."), folders...) {
			t.Error(clash)
		}
	}
}

func TestEachKindOfClashIsFound(t *testing.T) {
	got := clashes(t, fstest.MapFS{
		"js/a.js": {Data: []byte("import { fold, textOf } from '../pagejs/text.js';\nexport function* walk() {}\nconst N = 1;\n")},
		"js/b.js": {Data: []byte("async function walk() {}\nlet N;\nfunction textOf() {\n  const fold = 1;\n}\n")},
	}, "js")
	want := []string{
		"walk is declared in js/a.js and js/b.js",
		"N is declared in js/a.js and js/b.js",
		"textOf in js/b.js hides the one that js/a.js imports",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestModuleSyntaxAndCommentsAreDropped(t *testing.T) {
	const module = "// Why.\nimport { a } from './a.js';\nimport {\n  b,\n} from './b.js';\n/**\n *\n * What.\n */\n" +
		"export const c = a\n  *b; // stays\nimported();\n"
	if got, want := withoutModuleSyntax(module), "const c = a\n  *b; // stays\nimported();\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
