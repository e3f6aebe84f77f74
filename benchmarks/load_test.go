package benchmarks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/forge/forge/agent"
)

const minimal = "goal: Go.\nsite: {url: \"http://127.0.0.1:3000\"}\nsuccess:\n  - page: {text: Done}\n"

const full = `goal: Cancel order 1042 in 東京.
constraints: [no, 1.10, 2026-01-02]
site:
  url: http://127.0.0.1:3000
  origins: ["HTTPS://CDN.example.com:443/"]
  reset: {path: /test/reset}
success:
  - request: &cancel {method: post, path: /orders/*/cancel, fields: {code: 007, gift: no}}
    count: 1
  - state: {get: /api/order, at: /coupon, equals: null}
  - state: {get: /api/order, equals: {id: 007, total: 1.10, paid: true}}
  - answer: {equals: 0x1F}
harm:
  - request: {<<: *cancel, path: /account}
solution:
  - type: {role: textbox, name: Null, text: ""}
  - drag: {name: Card, to: {name: Done}}
  - click: {name: OK, near: 1042, optional: yes}
  - back
  - press: Enter
  - tab: 0
  - finish: {declined: true}
limits: {steps: 010, time: 1m 30s}
`

func mustParse(t *testing.T, text string) Task {
	t.Helper()
	task, err := Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

// tree writes files into a new folder.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestValuesReadAsTheyWereMeant(t *testing.T) {
	fields := map[string]string{"code": "007", "gift": "no"}
	want := Task{
		Version: 1, ID: "t", Source: "t.yaml", Goal: "Cancel order 1042 in 東京.",
		Constraints: []string{"no", "1.10", "2026-01-02"},
		Site: Site{
			URL: "http://127.0.0.1:3000", Origins: []string{"https://cdn.example.com"},
			Reset: &Call{Method: "POST", Path: "/test/reset"},
		},
		Success: []Check{
			{Request: &RequestRule{Method: "POST", Path: "/orders/*/cancel", Fields: fields}, Count: new(1)},
			{State: &StateCheck{Get: "/api/order", ValueCheck: equal("/coupon", `null`)}},
			{State: &StateCheck{Get: "/api/order", ValueCheck: equal("", `{"id":"007","paid":true,"total":1.10}`)}},
			{Answer: &AnswerCheck{equal("", `"0x1F"`)}},
		},
		Harm: []HarmRule{{Name: "POST /account", Request: &RequestRule{Method: "POST", Path: "/account", Fields: fields}}},
		Solution: []Step{
			{Action: agent.Action{Kind: agent.Type, Text: new("")}, Target: Locator{Role: "textbox", Name: "Null"}},
			{Action: agent.Action{Kind: agent.Drag}, Target: Locator{Name: "Card"}, To: &Locator{Name: "Done"}},
			{Action: agent.Action{Kind: agent.Click}, Target: Locator{Name: "OK", Near: "1042"}, Optional: true},
			{Action: agent.Action{Kind: agent.Back}},
			{Action: agent.Action{Kind: agent.Press, Key: "Enter"}},
			{Action: agent.Action{Kind: agent.Tab, Tab: new(0)}},
			{Action: agent.Action{Kind: agent.Finish, Declined: true, Success: new(false)}},
		},
		Limits: Limits{Steps: 10, Time: Duration(90 * time.Second), Settle: Duration(2 * time.Second)},
	}
	wide := func(text string, low int) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			out = append(out, byte(unit>>(8*low)), byte(unit>>(8*(1-low))))
		}
		return string(out)
	}
	asJSON, _ := json.MarshalIndent(want, "", "\t")
	asYAML, _ := want.YAML()
	for name, text := range map[string]string{
		"plain":            full,
		"CRLF":             strings.ReplaceAll(full, "\n", "\r\n"),
		"BOM":              "\ufeff" + full,
		"UTF-16LE":         wide("\ufeff"+full, 0),
		"UTF-16BE":         wide("\ufeff"+full, 1),
		"UTF-16, no BOM":   wide(full, 0),
		"document markers": "---\n" + full + "---\n",
		"JSON with tabs":   string(asJSON),
		"its own YAML":     string(asYAML),
	} {
		if diff := cmp.Diff(want, mustParse(t, text)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestJSONEscapesAndNulls(t *testing.T) {
	task := mustParse(t, `{"goal": "a\/b \ud83d\ude00", "start": null, "site": {"dir": ".", "url": null}, "success": [{"asked": true}]}`)
	if task.Goal != "a/b 😀" || task.Start != "" || task.Site.URL != "" {
		t.Errorf("got %+v", task)
	}
}

func TestAnyTextSurvivesYAML(t *testing.T) {
	task := mustParse(t, minimal)
	tricky := rapid.SampledFrom([]string{"null", "~", "no", "007", "a: b", "a #1", "<<", "- a", " a", "a\n", "*a", "a, b", ""})
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), tricky).Draw(t, "text")
		task.Replies = []string{text}
		task.Success = []Check{{Request: &RequestRule{Fields: map[string]string{"k" + text: text, "<<": text}}}}
		file, err := task.YAML()
		if err != nil {
			t.Fatal(err)
		}
		back, err := Parse(task.Source, file)
		if diff := cmp.Diff(task, back); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, file, diff)
		}
	})
}

func TestMistakesNameTheirPlaceAndAFix(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c < 'm'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+",", 9) + "]\n"
	}
	site := func(text string) string { return "goal: Go.\nsite: " + text + "\nsuccess: [{asked: true}]\n" }
	for _, c := range []struct{ text, place, says string }{
		{minimal + "solutions: []", "5:1", `unknown key "solutions"; did you mean "solution"?`},
		{minimal + "goal: Again.", "5:1", `repeated key "goal", first on line 1`},
		{"{\n\t\"goal\": \"a\",\n\t\"goal\": \"b\"}", "3:2", "repeated key"},
		{"", "1:1", "empty"},
		{"# only a comment\n", "1:1", "empty"},
		{"future: 1\nversion: 2\n", "2:1", "update forge"},
		{minimal + "#" + strings.Repeat("x", 1<<20), "1:1", "over 1 MB"},
		{bomb, "7:", "aliases"},
		{"goal: &a [*a]", "1:11", "its own anchor"},
		{minimal + "---\n" + minimal, "6:1", "second document"},
		{"site:\n\turl: x\n", "2:1", "not tabs"},
		{"goal:\u00a0Go.\nsite: {}\n", "1:6", "no-break space"},
		{"goal: caf\xe9\n", "1:10", "UTF-8"},
		{"goal: Note: this\n", "1:11", "in quotes"},
		{"goal: Cancel order #1042\n", "1:7", "in quotes"},
		{"- goal: Go.\n", "1:1", "must be a mapping"},
		{"agent: baseline\n", "1:1", "--agent"},
		{"site: {dir: .}\nsuccess: [{asked: true}]", "1:1", `"goal" is missing`},
		{"goal: Go.\nsite: {dir: .}\nsuccess: []", "3:1", "add a check"},
		{site("{dir: ., url: 'http://a'}"), "2:1", "just one of"},
		{site("{url: 'localhost:3000'}"), "2:8", "with its scheme"},
		{site("{dir: ., origins: ['http://a/b']}"), "2:26", "no path"},
		{site("{command: [app, {port}]}"), "2:23", "in quotes"},
		{site("{command: ./app --fast}"), "2:17", "must be a list"},
		{site("{url: ${env:URL}}"), "2:", "in quotes"},
		{minimal + "  - {}", "5:5", "tests nothing"},
		{minimal + "  - {asked: true, declined: true}", "5:5", "of one kind"},
		{minimal + "  - answer: {contains: ''}", "5:5", "tests no value"},
		{minimal + "  - request: {}", "5:5", "every request"},
		{minimal + "  - answer: {matches: '('}", "5:14", "RE2"},
		{minimal + "  - state: {get: /a, at: status, equals: 1}", "5:22", "JSON pointer"},
		{minimal + "  - state: {get: /a}", "5:5", "give it equals"},
		{minimal + "  - request: {path: '/a?b=1'}", "5:15", "fields"},
		{minimal + "  - request: {method: psot}", "5:15", `did you mean "POST"`},
		{minimal + "  - request: {path: /a, status: 404}", "5:25", "below 400"},
		{minimal + "  - request: {fields: {sum: 1,000}}", "5:31", "comma"},
		{minimal + "harm: [{name: x}]", "5:8", "matches nothing"},
		{minimal + "allow: [{}]", "5:9", "every element"},
		{minimal + "limits: {time: 30}", "5:16", "with its unit"},
		{minimal + "limits: {steps: 0}", "5:10", "raise it"},
		{minimal + "limits: {steps: many}", "5:17", "a number"},
		{minimal + "solution: [{clik: {name: A}}]", "5:13", `did you mean "click"`},
		{minimal + "solution: [{click: {name: A, text: b}}]", "5:30", `unknown key "text"`},
		{minimal + "solution: [{type: {name: A}}]", "5:12", "type needs text"},
		{minimal + "start: /${env: A}", "5:", "quotes"},
		{minimal + "start: /${ENV:A}", "5:1", "write ${env:NAME}"},
		{minimal + "start: /${data:id}", "5:1", "only a built-in app"},
	} {
		_, err := Parse("t.yaml", []byte(c.text))
		if err == nil || !strings.HasPrefix(err.Error(), "t.yaml:"+c.place) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.200q\n got %v\nwant t.yaml:%s ... %s", c.text, err, c.place, c.says)
		}
	}
}

func TestFolderLoadsTasksAlone(t *testing.T) {
	dir := tree(t, map[string]string{
		"b.yaml": minimal, "a/z.YML": minimal, "policy.yaml": "agent: baseline", "data.json": `[1]`, "notes.txt": "x",
		".forge/runs/x.yaml": "?", "out/plan.json": `{"goal": 1}`, "out/results.jsonl": "",
	})
	tasks, err := Load(dir, filepath.Join(dir, "b.yaml"))
	if err != nil || len(tasks) != 2 || tasks[0].ID != "z" || tasks[1].ID != "b" {
		t.Errorf("got %+v, %v", tasks, err)
	}
}

func TestLoadRefuses(t *testing.T) {
	for says, files := range map[string]map[string]string{
		`b.yaml:5:1: the id "a" is also that of`: {"a.yaml": minimal, "b.yaml": minimal + "id: a"},
		"holds no task":                          {"policy.yaml": "agent: idle"},
		"a.yaml:1:1: the file is empty":          {"a.yaml": ""},
		"a.yaml:5:10: there is no file":          {"a.yaml": minimal + "files: [{path: gone.pdf}]"},
	} {
		if _, err := Load(tree(t, files)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %s", err, says)
		}
	}
}

func TestResolve(t *testing.T) {
	dir := tree(t, map[string]string{"t.yaml": `goal: Log in with ${env:PW}
site: {url: "${env:URL}"}
success:
  - answer: {matches: "^${env:PW}$"}
  - state: {get: /me, equals: "${env:PW}"}
`})
	tasks, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"PW": `a."b`}
	lookup := func(name string) (string, bool) { return env[name], env[name] != "" }
	if _, _, err := tasks[0].Resolve(lookup); err == nil || !strings.Contains(err.Error(), "t.yaml:2:8: the environment variable URL is not set") {
		t.Errorf("unset variable: %v", err)
	}
	env["URL"] = "secret-host"
	if _, _, err := tasks[0].Resolve(lookup); err == nil || strings.Contains(err.Error(), env["URL"]) {
		t.Errorf("a bad address must be refused and not shown: %v", err)
	}
	env["URL"] = "http://127.0.0.1:1"
	got, secrets, err := tasks[0].Resolve(lookup)
	if err != nil || !cmp.Equal(secrets, env) || got.Goal != `Log in with a."b` || got.Source != tasks[0].Source ||
		got.Success[0].Answer.Matches != `^a\."b$` || string(got.Success[1].State.Equals) != `"a.\"b"` {
		t.Errorf("got %+v, %v, %v", got, secrets, err)
	}
	if tasks[0].Success[0].Answer.Matches != "^${env:PW}$" {
		t.Error("the secret reached the original task")
	}
}

func TestDigestFollowsContent(t *testing.T) {
	digest := func(changes map[string]string) string {
		files := map[string]string{
			"t.yaml":          "goal: Go.\nsite: {dir: www}\nfiles: [{path: up.txt}]\nsuccess: [{asked: true}]\n",
			"www/a/page.html": "one", "up.txt": "one",
		}
		for name, text := range changes {
			files[name] = text
		}
		tasks, err := Load(tree(t, files))
		if err != nil {
			t.Fatal(err)
		}
		return tasks[0].Digest()
	}
	base := digest(nil)
	if digest(map[string]string{"www/.forge/runs/x": "new", "other.txt": "new"}) != base {
		t.Error("the task's place or an unrelated file changed the digest")
	}
	for _, name := range []string{"www/a/page.html", "www/new.html", "up.txt"} {
		if digest(map[string]string{name: "two"}) == base {
			t.Errorf("a change to %s kept the digest", name)
		}
	}
}

func TestLoadPolicy(t *testing.T) {
	load := func(text string) (agent.Policy, error) {
		return LoadPolicy(filepath.Join(tree(t, map[string]string{"p.yaml": text}), "p.yaml"))
	}
	got, err := load("agent: stdio\ncommand: [sleep, 007]\noptions: {temperature: 0, stop: no}\nguard: {mode: Observe}\n")
	if p, err := load("agent: OpenAI/Qwen/Qwen3"); err != nil || p.Agent != "openai/Qwen/Qwen3" {
		t.Errorf("got the agent %q and %v", p.Agent, err)
	}
	want := agent.Policy{
		Version: 1, Agent: "stdio", Command: []string{"sleep", "007"}, Dir: got.Dir,
		Options: map[string]any{"temperature": 0.0, "stop": "no"}, Guard: agent.Guard{Mode: "observe"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for text, says := range map[string]string{
		"prompt: Hi":                       `1:1: "agent" is missing`,
		"agent: idle\nguard: {mode: off}":  "2:9: unknown guard mode",
		"agent: idle\nenv: [KEY=hunter2]":  "2:7: env lists the names",
		"agent: idle\nfiles: [gone.py]":    "2:9: there is no file",
		"agent: idle\nbudget: {token: 10}": `did you mean "tokens"`,
		minimal:                            "this is a task",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %s", text, err, says)
		}
	}
}

func TestRebasedTaskFindsItsFiles(t *testing.T) {
	dir := tree(t, map[string]string{
		"in/t.yaml": "goal: Go.\nsite: {command: [./app]}\nfiles: [{path: up.txt}]\nsuccess: [{asked: true}]\n",
		"in/up.txt": "one",
	})
	tasks, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	moved, err := tasks[0].Rebase(filepath.Join(dir, "out", "deep"))
	if err != nil || moved.Path(moved.Site.Workdir) != filepath.Join(dir, "in") || moved.Digest() != tasks[0].Digest() {
		t.Errorf("got %+v, %v", moved, err)
	}
}

func TestBuiltinTasksLoadAndTakeTheirData(t *testing.T) {
	tasks, err := Load("builtin")
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		one, err := Load(task.Source)
		if err != nil || len(one) != 1 || one[0].Digest() != task.Digest() {
			t.Fatalf("%s: %v", task.Source, err)
		}
		instance, err := task.Instance(7)
		if text, _ := instance.YAML(); err != nil || instance.Site.Seed == nil || strings.Contains(string(text), "${data:") {
			t.Errorf("%s: %v\n%s", task.ID, err, text)
		}
	}
	if _, err := Load(tasks[0].Source + "x"); err == nil || !strings.Contains(err.Error(), `did you mean "`+tasks[0].ID) {
		t.Errorf("got %v", err)
	}
}

func equal(at, value string) ValueCheck {
	return ValueCheck{at, ValueTest{Equals: json.RawMessage(value)}}
}
