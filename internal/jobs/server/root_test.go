package server

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestJobsStayWithinTheRoot(t *testing.T) {
	t.Setenv(TokenVariable, token)
	t.Setenv("ELSEWHERE", "../outside")
	t.Setenv("USER_NAME", "sam")
	config := newConfig(t)
	config.AllowEnv = []string{"ELSEWHERE", "USER_NAME"}
	outside := filepath.Join(config.Root, "../outside")
	write(t, outside, map[string]string{"t.yaml": "site: {dir: .}" + taskEnd, "p.yaml": "agent: idle", "secret": "secret"})
	write(t, config.Root, map[string]string{
		".env":              "KEY=value",
		"link.yaml":         "-> ../outside/t.yaml",
		"linked":            "-> " + outside,
		"suite/deep/t.yaml": "-> ../../../outside/t.yaml",
		"leaky/secret":      "-> ../../outside/secret",
		"hop/next":          "-> ../leaky",
		"inner/alias.yaml":  "-> " + filepath.Join(config.Root, "a.yaml"),
		"inner/site":        "-> ../site",
		"site/loop":         "-> .",

		"dir.yaml":      "site: {dir: ../outside}" + taskEnd,
		"dir-link.yaml": "site: {dir: hop}" + taskEnd,
		"dir-env.yaml":  "site: {dir: '${env:ELSEWHERE}'}" + taskEnd,
		"dir-data.yaml": "site: {dir: data/jobs}" + taskEnd,
		"file.yaml":     fmt.Sprintf("site: {dir: site}\nfiles: [{path: %q}]", outside+"/secret") + taskEnd,
		"file-key.yaml": "site: {dir: site}\nfiles: [{path: data/.fingerprint-key}]" + taskEnd,
		"file-env.yaml": "site: {dir: site}\nfiles: [{path: .env}]" + taskEnd,
		"ca.yaml":       "site: {url: 'https://app.invalid', ca: linked/secret}" + taskEnd,
		"wob.yaml":      "site: {miniwob: a.html}" + taskEnd, // it would serve the root's parent
		"a.html":        "",
		"token.yaml":    "site: {dir: site}\nstart: '/?${env:FORGE_API_TOKEN}'" + taskEnd,
		"home.yaml":     "site: {dir: site}\nconstraints: ['${env:HOME}']" + taskEnd,
		"name.yaml":     "site: {dir: site}\nconstraints: ['${env:USER_NAME}']" + taskEnd,
		"command.yaml":  "site: {command: [sh, app.sh]}" + taskEnd,
		"workdir.yaml":  "site: {command: [sh, app.sh], workdir: linked}" + taskEnd,
		"site-env.yaml": "site: {command: [sh, app.sh], env: [FORGE_API_TOKEN]}" + taskEnd,

		"p-plain.yaml":   "agent: idle\nfiles: [site]",
		"p-files.yaml":   "agent: idle\nfiles: [leaky]",
		"p-env.yaml":     "agent: idle\nenv: [FORGE_API_TOKEN]",
		"p-key.yaml":     "agent: openai/model\noptions: {api_key_env: FORGE_API_TOKEN}",
		"p-command.yaml": "agent: stdio\ncommand: [sh, agent.sh]",
	})
	check := func(a *api, want string, cases ...string) {
		for _, names := range cases {
			task, agent, _ := strings.Cut(names, " ")
			for _, body := range []string{
				fmt.Sprintf(`{"kind":"evaluate","tasks":[%q],"agent":%q}`, task, agent),
				fmt.Sprintf(`{"kind":"ab","tasks":[%q],"base":"idle","candidate":%q}`, task, cmp.Or(agent, "idle")),
			} {
				got := a.call("POST", "/v1/jobs", body)
				if want == "" && got.status != 202 || want != "" && (got.status != 400 || got.Error.Code != want || strings.Contains(string(got.body), token)) {
					t.Errorf("%s: got %d %s, want %q", body, got.status, got.body, want)
				}
			}
		}
	}
	a := start(t, config)
	check(a, "", "a.yaml", "inner", "inner/../a.yaml", "name.yaml", "a.yaml p-plain.yaml")
	check(a, "outside-root", "../outside/t.yaml", outside+"/t.yaml", filepath.Join(config.Root, "a.yaml"), "missing.yaml", "", "link.yaml", "linked", "linked/t.yaml",
		"suite", "miniwob:../outside", "miniwob:", "dir.yaml", "dir-link.yaml", "dir-env.yaml", "dir-data.yaml", "file.yaml", "file-key.yaml", "file-env.yaml", "ca.yaml", "wob.yaml",
		"a.yaml ../outside/p.yaml", "a.yaml linked/p.yaml", "a.yaml openai/../../outside/p.yaml", "a.yaml p-files.yaml")
	check(a, "variable-not-allowed", "token.yaml", "home.yaml", "a.yaml p-env.yaml", "a.yaml p-key.yaml")
	check(a, "not-trusted", "command.yaml", "a.yaml p-command.yaml")
	a.stop()

	config.Trust = true
	a = start(t, config)
	check(a, "", "command.yaml", "a.yaml p-command.yaml")
	check(a, "outside-root", "workdir.yaml")
	check(a, "variable-not-allowed", "site-env.yaml")
}

func TestWrongBodiesAreExplained(t *testing.T) {
	a := start(t, newConfig(t))
	write(t, a.root.dir, map[string]string{"typo.yaml": "site: {dir: site}\ngoal: Look.\nsuccezz: []"})
	const job = `{"kind":"evaluate","tasks":["a.yaml"],`
	for body, want := range map[string]string{
		``:                    "one JSON object",
		`null`:                "one JSON object",
		`{"kind":}`:           "at byte 9",
		validJob + `{}`:       "one JSON object",
		`{"kind":"x"}`:        "ab, evaluate",
		`{"kind":"evaluate"}`: `"tasks" is missing`,
		`{"kind":"evaluate","tasks":["typo.yaml"]}`:      `typo.yaml:3:1: unknown key "succezz"`,
		`{"kind":"ab","tasks":["a.yaml"],"base":"idle"}`: `"candidate"`,
		job + `"trails":1}`:                              `did you mean "trials"?`,
		job + `"trials":"1"}`:                            `"trials" cannot be a JSON string`,
		job + `"trials":0}`:                              "at least 1",
		job + `"command":["sh"]}`:                        "never carries a command",
		job + `"agent":"stdio"}`:                         "no command",
		job + `"agent":"--trust"}`:                       "an agent is a policy file",
		job + `"agent":"reference"}`:                     "no solution",
		job + `"mutations":["add-decoi"]}`:               "add-decoi",
		job + `"guard":"off"}`:                           "enforce, observe",
		job + `"min_success":90}`:                        "from 0 to 1",
		job + `"timeout":"2h"}`:                          "at most",
		job + `"timeout":"soon"}`:                        "no duration",
		job + `"retries":9}`:                             "from 0 to 5",
		job + `"agent":"openai/` + token + `"}`:          "holds the server's token",
	} {
		if got := a.want(400, "POST", "/v1/jobs", body).Error; got == nil || !strings.Contains(got.Message, want) || strings.Contains(got.Message, a.root.dir) {
			t.Errorf("%s: got %+v, want %q", body, got, want)
		}
	}
	a.want(413, "POST", "/v1/jobs", validJob+strings.Repeat(" ", 8<<20))
	if jobs := a.want(200, "GET", "/v1/jobs", "").Jobs; len(jobs) > 0 {
		t.Errorf("refused jobs were kept: %v", jobs)
	}
}
