package mounts

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file"
)

var codeExtensions = map[string]bool{
	".py": true, ".pyz": true, ".js": true, ".mjs": true, ".cjs": true, ".ts": true, ".mts": true, ".tsx": true,
	".sh": true, ".bash": true, ".rb": true, ".go": true, ".php": true, ".pl": true, ".lua": true,
	".java": true, ".jar": true, ".dll": true, ".wasm": true, ".bin": true, ".exe": true,
}

// importEndings are what Node and TypeScript add to the name of a module.
var importEndings = []string{".js", ".ts", ".mjs", ".cjs", ".tsx", "/index.js", "/index.ts"}

var (
	// outputFlag and outputName match a flag and a file that take what a command writes.
	outputFlag = regexp.MustCompile(`(?i)^(tee|-o|-(.*[-_])?(log|out|output|trace|report|results?|cache|pid|db|database)([-_]?(file|path|dir|to))?)$`)
	outputName = regexp.MustCompile(`(?i)(\.(log|out|pid|lock|db|sqlite3?|har)|[/._-](log|out|output|trace|calls)(\.\w+)?)$`)
	// settingsName and settingsFolder match what a script reads and hardly ever writes.
	settingsName   = regexp.MustCompile(`(?i)prompt|instruction|config|settings|^system\.|\.(ya?ml|toml|ini|j2|jinja2?)$`)
	settingsFolder = regexp.MustCompile(`(?i)(^|/)(prompts?|instructions|configs?|settings)/?$`)
	kernelFile     = regexp.MustCompile(`^/(dev|proc|sys)/`)
	// runsFolders matches the word before a folder that is run as a package.
	runsFolders = regexp.MustCompile(`(^|/)(run|node|bun|tsx|python[\d.]*)$`)

	shellShebang    = regexp.MustCompile(`^#!.*\b(ba|da|z)?sh\b`)
	shellComment    = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	shellWord       = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"';|&()<>])+|>`)
	ownFolder       = regexp.MustCompile(`\$\(dirname [^)]*\)`)
	leadingVariable = regexp.MustCompile(`^\$(\w+|\{[^}]*\})/`)

	pythonImport   = regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^;\n]*)`)
	quotedName     = regexp.MustCompile(`["']([\w./-]{1,200})["']`)
	dottedName     = regexp.MustCompile(`[\w.]+`)
	relativeImport = regexp.MustCompile(`(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"']+)["']`)
)

// isPlain reports whether text is one word to a shell.
func isPlain(text string) bool { return !strings.ContainsAny(text, " \t\n;|&<>") }

// shellWords splits a shell's command line, roughly. Of its operators it keeps ">".
func shellWords(line string) []string {
	words := shellWord.FindAllString(ownFolder.ReplaceAllString(line, "$$HERE"), -1)
	for i, word := range words {
		quote := `"`
		if at := strings.IndexAny(word, `"'`); at >= 0 {
			quote = word[at : at+1]
		}
		words[i] = strings.ReplaceAll(word, quote, "")
	}
	return words
}

// pythonImports lists the modules that a script may import.
func pythonImports(text string) (names []string) {
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		prefix := match[1]
		if prefix != "" {
			names = append(names, prefix)
			prefix = strings.TrimSuffix(prefix, ".") + "."
		}
		for _, name := range dottedName.FindAllString(match[2], -1) {
			names = append(names, prefix+name)
		}
	}
	return names
}

// packageScripts follows the scripts of package.json that are among the words.
func (f *finder) packageScripts(dir string, words []string) {
	path := filepath.Join(dir, "package.json")
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	data, err := file.Read(path, 1)
	if _, seen := f.found[path]; seen || err != nil || json.Unmarshal(data, &manifest) != nil {
		return
	}
	f.found[path] = true
	for _, word := range words {
		f.words([]string{dir}, shellWords(manifest.Scripts[word]), true)
	}
}
