package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forge/forge/executor"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"forge": main}) }

// TestScripts runs each script in testdata/script against the real command.
func TestScripts(t *testing.T) {
	browser, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			// A browser keeps a socket in TMPDIR, and a socket's path must be short.
			tmp, err := os.MkdirTemp("", "forge-test-")
			env.Defer(func() { os.RemoveAll(tmp) })
			env.Setenv("TMPDIR", tmp)
			env.Setenv("FORGE_BROWSER", browser)
			return err
		},
	})
}

// exits is "exec" with an exact status: exits 2 forge evaluate missing.yaml.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM [ARGUMENT...]")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
