//go:build all

package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forge/forge/executor"
)

func TestAllDemo(t *testing.T) {
	browser, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/demo.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			tmp, err := os.MkdirTemp("", "forge-test-")
			env.Defer(func() { os.RemoveAll(tmp) })
			env.Vars = append(env.Vars, "TMPDIR="+tmp, "FORGE_BROWSER="+browser)
			return err
		},
	})
}
