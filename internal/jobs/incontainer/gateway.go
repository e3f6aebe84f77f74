package incontainer

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/internal/sandbox/container"
)

// relayPath is where the socket of the gateway's relay is mounted.
const relayPath = "/.forge/gateway.sock"

// relayModelCalls lets the container's gateway call the providers, whose keys stay outside.
// The socket is made in dir, and serves until stop is called.
func (e *Evaluation) relayModelCalls(spec *container.Spec, dir string) (stop func(), err error) {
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
	var withKey []string
	if spec.Pass, withKey = providers.SplitEnv(spec.Pass, os.Getenv); len(withKey) > 0 {
		return nil, fmt.Errorf("%s holds a real API key, which the gateway keeps out of the container; take it out of --allow-env", withKey[0])
	}
	socket := filepath.Join(dir, "gateway.sock")
	spec.Mounts = append(spec.Mounts, container.Mount{Source: socket, Target: relayPath})
	spec.Env = append(spec.Env, gateway.RelayVariable+"="+relayPath)
	return providers.Relay(socket)
}
