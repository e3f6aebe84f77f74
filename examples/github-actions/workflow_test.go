//go:build all

package githubactions

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// TestAllWorkflow lints the workflow, and runs its steps on the project of forge init for
// two nights and two pushes to a pull request. The nights build forge, and the pushes take the
// same binary from an archive. GitHub's actions and its API are stand-ins.
func TestAllWorkflow(t *testing.T) {
	root, err := filepath.Abs("../..")
	must(t, err)
	bin := t.TempDir()
	t.Setenv("PATH", strings.Join([]string{bin, filepath.Join(root, ".tools/workflow/bin"), os.Getenv("PATH")}, ":"))
	shell(t, ".", fmt.Sprintf("actionlint forge-gate.yml && go build -C ../.. -o %q ./cmd/forge", bin))

	gh := &github{t: t, forge: root, project: t.TempDir(), comments: []comment{{1, user{"github-actions[bot]"}, "Coverage: 80%"}}}
	gh.serveComments()
	shell(t, bin, fmt.Sprintf("tar -cf - ./forge | gzip -1 > %q/forge.tar.gz", gh.project))
	shell(t, gh.project, `git init -qb main && forge init && git add . &&
		git -c user.name=test -c user.email=test@example.com commit -qm start && git checkout -qb change &&
		echo 'agent: idle' > agent/policy.yaml && git -c user.name=test -c user.email=test@example.com commit -qam change`)

	for night := range 2 {
		if failed, _ := gh.run("schedule"); failed != "" || len(gh.cache) != night+1 {
			t.Fatalf("night %d: %q failed, and the cache has %d bases", night+1, failed, len(gh.cache))
		}
	}
	for range 2 {
		failed, workspace := gh.run("pull_request")
		if failed != "Play the candidate against the base" || len(gh.cache) != 2 {
			t.Fatalf("%q failed, and the cache has %d bases", failed, len(gh.cache))
		}
		shell(t, workspace, `grep -q '^## forge gate: REJECT' summary && forge verify shared/forge-bundle.zip | grep -q REJECT`)
		if c := gh.comments; len(c) != 2 || c[0].Body != "Coverage: 80%" || !strings.HasPrefix(c[1].Body, "## forge gate: REJECT") {
			t.Fatalf("the comments are %+v", c)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

type step struct {
	Name, ID, If, Uses, Run, Shell string
	With, Env                      map[string]string
}

type (
	user struct {
		Login string `json:"login"`
	}
	comment struct {
		ID   int    `json:"id"`
		User user   `json:"user"`
		Body string `json:"body"`
	}
)

// github plays GitHub's part.
type github struct {
	t              *testing.T
	forge, project string
	// cache holds a key and a folder for each entry, the newest last.
	cache    [][2]string
	artifact string
	comments []comment
	runs     int
}

func (g *github) serveComments() {
	mux := http.NewServeMux()
	const issues = "/api/v3/repos/team/project/issues"
	mux.HandleFunc("GET "+issues+"/7/comments", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(g.comments)
	})
	mux.HandleFunc("POST "+issues+"/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		added := comment{ID: len(g.comments) + 1, User: user{"github-actions[bot]"}}
		_ = json.NewDecoder(r.Body).Decode(&added)
		g.comments = append(g.comments, added)
	})
	mux.HandleFunc("PATCH "+issues+"/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&g.comments[id-1])
	})
	server := httptest.NewTLSServer(mux)
	g.t.Cleanup(server.Close)
	certificate := filepath.Join(g.t.TempDir(), "github.pem")
	must(g.t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	for name, value := range map[string]string{
		"GH_HOST": server.Listener.Addr().String(), "SSL_CERT_FILE": certificate, "GH_ENTERPRISE_TOKEN": "test",
		"GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "false", "GH_CONFIG_DIR": g.t.TempDir(),
	} {
		g.t.Setenv(name, value)
	}
}

// run plays the workflow for an event. It returns the step that failed, if any, and the gate job's folder.
func (g *github) run(event string) (failed, workspace string) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []step }
	}
	must(g.t, yaml.Unmarshal([]byte(Workflow), &workflow))
	g.runs++
	env := workflow.Env
	maps.Copy(env, map[string]string{
		"MUTATIONS": "change-layout", "REPEATS": "6",
		"GITHUB_SHA": "abc", "GITHUB_REPOSITORY": "team/project", "RUNNER_TEMP": g.t.TempDir(),
	})
	if event == "pull_request" {
		env["FORGE_ARCHIVE"] = "forge.tar.gz"
	}
	gate := job{github: g, event: event, env: env, dir: g.t.TempDir()}
	failed = gate.run(workflow.Jobs["gate"].Steps)
	if event == "pull_request" {
		commenting := job{github: g, event: event, env: env, dir: g.t.TempDir()}
		failed += commenting.run(workflow.Jobs["comment"].Steps)
	}
	return failed, gate.dir
}

type job struct {
	*github
	event, dir        string
	env               map[string]string
	key, restored     string
	outputs           string
	succeeded, failed string
}

// expression knows each expression of the workflow by heart.
func (j *job) expression(text string) string {
	exists := func(path string) bool { _, err := os.Stat(filepath.Join(j.dir, path)); return err == nil }
	_, name, _ := strings.Cut(strings.TrimSpace(j.outputs), "name=")
	value, known := map[string]any{
		"github.event_name == 'pull_request'":                                                 j.event == "pull_request",
		"github.event_name != 'pull_request' || steps.stored.outputs.cache-matched-key == ''": j.event != "pull_request" || j.restored == "",
		"env.FORGE_ARCHIVE == ''":                                                             j.env["FORGE_ARCHIVE"] == "",
		"steps.play.outcome == 'success'":                                                     j.succeeded == "play",
		"!cancelled() && hashFiles('candidate-run/verdict.md') != ''":                         exists("candidate-run/verdict.md"),
		"!cancelled() && hashFiles('shared/verdict.md') != ''":                                exists("shared/verdict.md"),
		"steps.base.outputs.name":                                                             name,
		"steps.stored.outputs.cache-primary-key":                                              j.key,
		"github.run_id":                                                                       j.runs, "github.run_attempt": 1, "github.event.pull_request.number": 7,
		"github.token": "test", "secrets.OPENAI_API_KEY": "",
	}[text]
	if !known {
		j.t.Fatalf("the test does not know the expression %q", text)
	}
	return fmt.Sprint(value)
}

var expressions = regexp.MustCompile(`\$\{\{ .*? \}\}`)

func (j *job) expand(text string) string {
	return expressions.ReplaceAllStringFunc(text, func(e string) string { return j.expression(e[4 : len(e)-3]) })
}

func (j *job) run(steps []step) (failed string) {
	for _, s := range steps {
		if j.expand(s.If) == "false" || j.failed != "" && !strings.Contains(s.If, "!cancelled()") {
			continue
		}
		if s.Uses != "" {
			j.use(s)
		} else if j.script(s) {
			j.succeeded = s.ID
		} else {
			j.failed += s.Name
		}
	}
	return j.failed
}

func (j *job) script(s step) (ok bool) {
	options := "-ec"
	if s.Shell == "bash" {
		options = "-eo pipefail -c"
	}
	cmd := exec.Command("bash", append(strings.Fields(options), s.Run)...)
	cmd.Dir, cmd.Env = j.dir, append(os.Environ(), "GITHUB_OUTPUT=outputs", "GITHUB_PATH=path", "GITHUB_STEP_SUMMARY=summary")
	if added, err := os.ReadFile(filepath.Join(j.dir, "path")); err == nil {
		cmd.Env = append(cmd.Env, "PATH="+strings.TrimSpace(string(added))+":"+os.Getenv("PATH"))
	}
	for _, env := range []map[string]string{j.env, s.Env} {
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+j.expand(value))
		}
	}
	out, err := cmd.CombinedOutput()
	j.t.Logf("%s, %s: %v\n%s", j.event, s.Name, err, out)
	outputs, _ := os.ReadFile(filepath.Join(j.dir, "outputs"))
	j.outputs = string(outputs)
	return err == nil
}

func (j *job) use(s step) {
	path := filepath.Join(j.dir, s.With["path"])
	switch action, _, _ := strings.Cut(s.Uses, "@"); action {
	case "actions/checkout":
		if branch := map[string]string{"base": "main", "candidate": "change"}[s.With["path"]]; branch != "" {
			shell(j.t, j.dir, fmt.Sprintf("git clone -qb %s %q %q", branch, j.project, path))
		} else {
			must(j.t, os.Symlink(j.forge, path))
		}
	case "actions/cache/restore":
		j.key = j.expand(s.With["key"])
		for _, entry := range j.cache {
			if strings.HasPrefix(entry[0], j.expand(s.With["restore-keys"])) {
				j.restored = entry[1]
			}
		}
		if j.restored != "" {
			must(j.t, os.CopyFS(path, os.DirFS(j.restored)))
		}
	case "actions/cache/save":
		j.cache = append(j.cache, [2]string{j.expand(s.With["key"]), path})
	case "actions/upload-artifact":
		j.artifact = path
	case "actions/download-artifact":
		must(j.t, os.CopyFS(path, os.DirFS(j.artifact)))
	case "actions/setup-go":
	default:
		j.t.Fatalf("the test does not know %s", action)
	}
}
