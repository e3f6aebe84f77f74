//go:build all

package repair

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/sandbox/container/containertest"
)

func TestAllRepairRunsInARealContainer(t *testing.T) {
	o := options(t, Backend{})
	// The tool works only if it sees neither the source nor any network interface but the loopback.
	o.Backend = tool(`[ $PWD = /repo ] && [ ! -e ` + o.Repo + ` ] && [ "$(grep -c : /proc/net/dev)" = 1 ] && sed -i 's/ - / + /' src/sum.sh`)
	o.Strategy, o.Sandbox = "direct", Sandbox{Image: containertest.Image(t)}
	if r := do(t, o, Repaired); !strings.HasPrefix(r.Sandbox, "container sha256:") {
		t.Errorf("ran in %s", r.Sandbox)
	}
}
