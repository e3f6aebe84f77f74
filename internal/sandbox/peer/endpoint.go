package peer

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// invited maps the address of a trial's endpoint to the processes of its agent.
var invited sync.Map

// Invite says which processes are the agent of the endpoint at an address, until
// revoke is called.
func Invite(address string, members func() []int) (revoke func()) {
	invited.Store(address, &members)
	return func() { invited.CompareAndDelete(address, &members) }
}

// isInvited reports whether an accepted connection comes from the agent of the
// endpoint that accepted it, or is [Own], as those are that forge passes on for a
// confined agent.
func isInvited(conn net.Conn) bool {
	entry, _ := invited.Load(conn.LocalAddr().String())
	if members, ok := entry.(*func() []int); ok && holderOf(conn)((*members)()) != 0 {
		return true
	}
	return Own(conn)
}

type invitedKey struct{}

// Restrict has a server refuse all but the agent that [Invite] names, and the
// requests that hasSecret picks. The refusal ends with advice.
func Restrict(server *http.Server, hasSecret func(*http.Request) bool, advice string) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, invitedKey{}, sync.OnceValue(func() bool { return isInvited(conn) }))
	}
	serve := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hasSecret(r) || r.Context().Value(invitedKey{}).(func() bool)() {
			serve.ServeHTTP(w, r)
			return
		}
		http.Error(w, "Only the processes that the agent's command started may use this address. "+advice, http.StatusForbidden)
	})
}
