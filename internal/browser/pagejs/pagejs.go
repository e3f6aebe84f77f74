// Package pagejs holds the browser-side code that says what a page's controls
// are, so that everything forge runs in a page agrees on roles, names and
// subjects.
package pagejs

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed *.js
var library embed.FS

// commentStarts are how the lines of comments begin, after their indentation.
var commentStarts = []string{"/**", "* ", "*/", "*\n", "// "}

// Bundle joins this package's modules and the given ones into one script that
// leaves nothing in the global scope.
//
// Modules share one scope, in the order given: their top-level names must be
// distinct, an import may not rename, "export" may only lead a declaration, and
// code that runs on loading may only use the constants of earlier modules.
func Bundle(sources ...string) string {
	all := strings.Join(append(Sources(library, "*.js"), sources...), "\n")
	// In a block, a second function of one name is a syntax error. Directly in a
	// function's body it would silently replace the first.
	return "(() => {\n'use strict';\n{\n" + withoutModuleSyntax(all) + "\n}\n})();"
}

// withoutModuleSyntax drops imports, "export" and lines of comment. Every run waits
// for it, and a regular expression takes 10 ms.
func withoutModuleSyntax(source string) string {
	var kept strings.Builder
	importing := false
	for line := range strings.Lines(source) {
		text := strings.TrimLeft(line, " \t")
		switch {
		case importing || strings.HasPrefix(line, "import "):
			importing = !strings.Contains(line, ";")
		case !slices.ContainsFunc(commentStarts, func(start string) bool { return strings.HasPrefix(text, start) }):
			kept.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return kept.String()
}

// Sources returns the embedded files that match pattern, in order of name.
func Sources(files fs.FS, pattern string) []string {
	names, err := fs.Glob(files, pattern)
	if err != nil || len(names) == 0 {
		panic("no embedded script matches " + pattern)
	}
	sources := make([]string, len(names))
	for i, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			panic(err)
		}
		sources[i] = string(data)
	}
	return sources
}
