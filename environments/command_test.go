package environments

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/benchmarks"
)

// TestMain lets the test binary stand in for a user's app.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Args[2], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path[1:]; name {
		case "crash":
			fmt.Println("out of memory")
			os.Exit(7)
		case "marker":
			http.ServeFile(w, r, name)
		default:
			_, _ = fmt.Fprint(w, os.Getenv(name))
		}
	})))
}

// scriptTask runs a shell script beside the task file. Its $1 is the test binary.
func scriptTask(t *testing.T, script string) benchmarks.Task {
	self, err := os.Executable()
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "app.sh"), []byte(script), 0o600))
	return benchmarks.Task{Source: filepath.Join(dir, "task.yaml"), Site: benchmarks.Site{Command: []string{"sh", "app.sh", self, "{port}"}}}
}

func TestCommandNeedsTrust(t *testing.T) {
	task := scriptTask(t, "touch ran")
	_, opened := Open(t.Context(), task, Options{})
	for _, err := range []error{Check(task, Options{}), opened} {
		if err == nil || !strings.Contains(err.Error(), "task.yaml: site.command") || !strings.Contains(err.Error(), "--trust") {
			t.Errorf("got %v, want a pointer to --trust", err)
		}
	}
	if _, err := os.Stat(task.Path("ran")); err == nil {
		t.Error("the command ran")
	}
}

func TestCheckNamesWhatACommandLacks(t *testing.T) {
	for want, site := range map[string]benchmarks.Site{
		"no-such-app":         {Command: []string{"./no-such-app"}},
		"FORGE_TEST_IS_UNSET": {Command: []string{"sh"}, Env: []string{"FORGE_TEST_IS_UNSET"}},
	} {
		if err := Check(benchmarks.Task{Site: site}, Options{Trust: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to name %s", err, want)
		}
	}
}

func TestCommandRunsIsolatedAndEndsWithItsChildren(t *testing.T) {
	t.Setenv("SHOWN", "yes")
	t.Setenv("HIDDEN", "no")
	task := scriptTask(t, `echo here > marker; trap 'touch asked; exit' TERM; (trap '' TERM; exec "$1" serve "$2") & wait`)
	task.Site.Env = []string{"SHOWN"}
	v, twin := open(t, task), open(t, task)
	equal(t, "port", "http://127.0.0.1:"+v.do("GET", "/PORT", "").body, v.Origin())
	equal(t, "variables", v.do("GET", "/SHOWN", "").body+v.do("GET", "/HIDDEN", "").body, "yes")
	equal(t, "folder", v.do("GET", "/marker", "").body, "here\n")
	home := v.do("GET", "/HOME", "").body
	stream, err := dial(t.Context(), "tcp", strings.TrimPrefix(v.Origin(), "http://"))
	must(t, err)
	defer stream.Close()

	v.Close()
	must(t, stream.SetReadDeadline(time.Now().Add(30*time.Second)))
	if _, err := stream.Read(make([]byte, 1)); os.IsTimeout(err) {
		t.Error("the server outlived its trial")
	}
	if _, err := os.Stat(home); home == "" || err == nil {
		t.Errorf("the home %q was not private, or was left behind", home)
	}
	_, err = os.Stat(task.Path("asked"))
	must(t, err)
	must(t, v.Err())
	equal(t, "the other trial's app", twin.do("GET", "/SHOWN", "").body, "yes")
}

func TestCommandThatNeverListensIsQuoted(t *testing.T) {
	t.Setenv("DB_PASSWORD", "correct horse")
	task := scriptTask(t, `echo "cannot log in with $DB_PASSWORD" >&2; exit 3`)
	task.Site.Env = []string{"DB_PASSWORD"}
	_, err := Open(t.Context(), task, Options{Trust: true})
	wantUnavailable(t, err, "exit status 3", "cannot log in with ${env:DB_PASSWORD}")

	_, err = Open(t.Context(), scriptTask(t, "sleep 60"), Options{Trust: true, startTimeout: 50 * time.Millisecond})
	wantUnavailable(t, err, "did not listen", "{port}")
}

func TestCommandThatDiesIsQuoted(t *testing.T) {
	v := open(t, scriptTask(t, `echo starting; exec "$1" serve "$2"`))
	v.do("POST", "/crash", "")
	wantUnavailable(t, v.Err(), "starting")
}
