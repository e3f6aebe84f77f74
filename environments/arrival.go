package environments

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/forge/forge/internal/sandbox/clock"
)

// arrivalLimit is for a request that a closing page made, which the browser may
// have blocked, to reach the proxy.
const arrivalLimit = 2 * time.Second

// AwaitArrival waits until the ledger, past its earlier entries, has a request for
// each address.
func (e *Env) AwaitArrival(ctx context.Context, earlier int, addresses []string) {
	ctx, cancel := clock.WithTimeout(ctx, arrivalLimit)
	defer cancel()
	for len(addresses) > 0 && ctx.Err() == nil {
		arrived, grown := e.ledger.since(earlier)
		earlier += len(arrived)
		for _, r := range arrived {
			i := slices.IndexFunc(addresses, func(address string) bool {
				u, err := url.Parse(address)
				return err != nil || u.Path == r.Path
			})
			if i >= 0 {
				addresses = slices.Delete(addresses, i, i+1)
			}
		}
		if len(addresses) > 0 {
			select {
			case <-grown:
			case <-ctx.Done():
			}
		}
	}
}
