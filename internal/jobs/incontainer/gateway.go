package incontainer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/internal/sandbox/container"
)

// relayPath is where the socket of the gateway's relay is mounted.
const relayPath = "/.forge/gateway.sock"

// relayModelCalls lets the container's gateway call the providers, whose keys stay outside.
// The socket is made in dir, and serves until stop is called.
func (e *Evaluation) relayModelCalls(dir string) (stop func(), err error) {
	if !e.Policy.Gateway || len(e.Policy.Command) == 0 {
		return func() {}, nil
	}
	providers, err := gateway.FindProviders(os.Getenv)
	if err != nil {
		return nil, err
	}
	if err := providers.CheckCommand(e.Policy.Command); err != nil {
		return nil, err
	}
	pass, withKey := providers.SplitEnv(e.Pass, os.Getenv)
	if len(withKey) > 0 {
		return nil, fmt.Errorf("%s holds a real API key, which the gateway keeps out of the container; take it out of --allow-env", withKey[0])
	}
	e.Flags = slices.DeleteFunc(e.Flags, func(flag string) bool {
		name, allows := strings.CutPrefix(flag, "--allow-env=")
		return allows && !slices.Contains(pass, name)
	})
	e.Pass, e.relay = pass, filepath.Join(dir, "gateway.sock")
	return providers.Relay(e.relay)
}

// addRelay gives the container the relay's socket, if there is one.
func (e *Evaluation) addRelay(spec *container.Spec) {
	if e.relay != "" {
		spec.Mounts = append(spec.Mounts, container.Mount{Source: e.relay, Target: relayPath})
		spec.Env = append(spec.Env, gateway.RelayVariable+"="+relayPath)
	}
}
