package repair

import (
	"strings"
	"testing"
)

func TestShortSecretsAreRedactedToo(t *testing.T) {
	t.Setenv("DB_PASSWORD", "k7Qx")
	o := options(t, tool(`echo 'echo 5' >src/sum.sh`))
	o.Sandbox.Env, o.Check = []string{"DB_PASSWORD"}, `echo "using $DB_PASSWORD"; `+o.Check
	if r := do(t, o, Repaired); !strings.Contains(r.Before.Output, "using ${env:DB_PASSWORD}") {
		t.Errorf("the check's output is stored as %q", r.Before.Output)
	}
}
