package mounts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
)

func TestFindsWhatACommandRuns(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"agent.py": "import os, helper\nfrom lib import tools", "helper.py": "", "lib/tools.py": "", "other.py": "",
		"pkg/__main__.py": "", "pkg/notes.txt": "", "my agent.py": "", "prompt.txt": "Hi", "count": "1", "run.log": "", ".env": "",
		"run.sh": "# not other.py\ncat count\nexec python \"$(dirname \"$0\")/helper.py\"", "web/main.js": "require('./util')",
		"web/util.js": "", "web/node_modules/x/index.js": "", "package.json": `{"scripts": {"start": "node web/main.js"}}`,
		"deep.py": "import os; import a.b.c", "a/__init__.py": "", "a/b/c.py": "", "empty.txt": "", "api-calls.txt": "1",
		"wrap.py":  "sys.path.append('lib')\nimport tools\nrun(['node', 'web/util.js'], open('prompt.txt'), open('count'))",
		"typed.ts": "import './web/part.js'; import data from './web/data.json'", "web/part.ts": "", "web/data.json": "{}",
		"Makefile": "run:\n\tpython other.py", "prompts/first.md": "Hi",
	} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for command, want := range map[string]string{
		"python,agent.py,{goal}":                      "agent.py helper.py lib/tools.py",
		"python," + dir + "/other.py":                 "other.py",
		"/bin/sh,./run.sh":                            "helper.py run.sh",
		"tool,--prompt=prompt.txt,--log,count":        "prompt.txt",
		"tool,run.log,--env-file=.env":                "",
		"sh,-c,A=1 python 'my agent.py' >> count":     "my agent.py",
		"sh,-c,cd web && exec node util.js; echo ok":  "web/util.js",
		"python,-m,pkg":                               "pkg/__main__.py",
		"uvicorn,other:app":                           "other.py",
		"node,web":                                    "web/main.js web/part.ts web/util.js",
		"npm,run,start":                               "package.json web/main.js web/util.js",
		"python,deep.py":                              "a/__init__.py a/b/c.py deep.py",
		"python,wrap.py":                              "lib/tools.py prompt.txt web/util.js wrap.py",
		"tsx,typed":                                   "typed.ts web/data.json web/part.ts",
		"make,run":                                    "Makefile other.py",
		"tool,--from,prompts,empty.txt,api-calls.txt": "prompts/first.md",
	} {
		files, err := CommandFiles(dir, strings.Split(command, ","))
		var names []string
		for _, file := range files {
			names = append(names, strings.TrimPrefix(file.Path, dir+"/"))
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", command, got, err, want)
		}
	}
}

func TestAnAgentIsGivenItsProgramAndItsFirstFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"agent.py", "helper.py", "settings.yaml", "a.out", "notes.db", ".env", ".rc"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("import helper"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		"/bin/sh,agent.py,settings.yaml": "agent.py",
		"./a.out,settings.yaml,agent.py": "a.out settings.yaml",
		"tool,--db,notes.db":             "notes.db",
		"tool,-o,absent,.env,.rc,.":      "",
		"sh,-c,cat settings.yaml":        "",
	} {
		paths, err := Mounts{}.OfAgent(agent.Policy{Dir: dir, Command: strings.Split(command, ",")})
		if got := strings.ReplaceAll(strings.Join(paths, " "), dir+"/", ""); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", command, got, err, want)
		}
	}
}
