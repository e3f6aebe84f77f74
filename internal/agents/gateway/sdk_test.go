//go:build all

package gateway

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm/llmtest"
)

func TestAllOfficialSDKsWorkThroughTheGateway(t *testing.T) {
	root := must(filepath.Abs("../../.."))
	for script, command := range map[string][]string{
		"sdks.py":  {root + "/.tools/examples-venv/bin/python", "-"},
		"sdks.mjs": {root + "/.tools/node/bin/node", "--input-type=module"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var samples []string
			limited := false
			e, provider := startFor(t, agent.Policy{}, func(call llmtest.Call) llmtest.Answer {
				mu.Lock()
				defer mu.Unlock()
				switch {
				case call.Route.API.Free():
					return llmtest.Answer{}
				case call.Model == "limited-once" && !limited:
					limited = true
					return llmtest.Answer{Status: 429, Header: map[string]string{"Retry-After-Ms": "10"}}
				}
				samples = append(samples, rand.Text())
				return llmtest.Answer{Text: samples[len(samples)-1]}
			})
			var stderr bytes.Buffer
			cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
			cmd.Dir, cmd.Env, cmd.Stderr = root+"/examples/javascript", e.variables(e.address, e.standIn, nil), &stderr
			cmd.Stdin = bytes.NewReader(must(os.ReadFile("testdata/" + script)))
			out, err := cmd.Output()
			e.close()
			mu.Lock()
			defer mu.Unlock()
			// Google's SDK says first which of its two variables it reads.
			lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(out)), "\n"), func(line string) bool {
				return strings.Contains(line, "GOOGLE_API_KEY")
			})
			if err != nil || len(samples) != 9 || !slices.Equal(lines, samples) {
				t.Fatalf("%v: the provider said %q, and the SDKs read %q\n%s", err, samples, lines, &stderr)
			}
			// The streamed chat completion did not ask for its usage.
			u := e.meter.usage()
			if len(provider.Calls()) != 13 || u.Requests != 9 || u.EstimatedRequests != 1 || u.CachedInputTokens != 8*llmtest.CachedTokens {
				t.Errorf("%d calls came, and the usage is %+v", len(provider.Calls()), u)
			}
			if failure := e.outages.standing(time.Now()); failure != nil {
				t.Errorf("the SDK got over the rate limit, but: %v", failure)
			}
		})
	}
}
