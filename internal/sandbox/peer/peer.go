// Package peer tells which process is at the other end of a loopback connection.
// A trial's ports give its login to whoever uses them, and any process can find
// a port.
package peer

import (
	"context"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/forge/forge/internal/sandbox/proc"
)

// Listen listens on a loopback port for connections that are [Own]. It closes
// every other unread.
func Listen() (net.Listener, error) {
	if err := available(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return Only(listener, Own), nil
}

// Only has a listener close, unread, every connection that is not allowed.
func Only(listener net.Listener, allowed func(net.Conn) bool) net.Listener {
	return filtered{listener, allowed}
}

type filtered struct {
	net.Listener
	allowed func(net.Conn) bool
}

func (l filtered) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.allowed(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

// Own reports whether an accepted connection comes from this program or from a
// browser that it started, and so not from an agent's or a site's command.
func Own(conn net.Conn) bool {
	holder := holderOf(conn)
	// Listing processes takes far longer than asking one, and few ever connect.
	latest, _ := recent.Load().([]int)
	likely := append(slices.Clip(latest), os.Getpid())
	caller := callerOf(conn)
	if known := caller.pid.Load(); known != 0 {
		likely = slices.Insert(likely, 0, int(known))
	}
	pid := holder(likely)
	if pid == 0 || !proc.IsOwn(pid) {
		pid = holder(proc.OwnProcesses())
	}
	if pid != 0 {
		caller.pid.Store(int64(pid))
		others := slices.DeleteFunc(slices.Clone(latest), func(other int) bool { return other == pid })
		recent.Store(append([]int{pid}, others[:min(len(others), 32)]...))
	}
	return pid != 0
}

// recent holds the processes that connected last, the latest first. It only saves
// time, so an update that is lost to another does no harm.
var recent atomic.Value

// invited maps the address of a trial's endpoint to the processes of its agent.
var invited sync.Map

// Invite says which processes are the agent of the endpoint at an address, until
// revoke is called.
func Invite(address string, members func() []int) (revoke func()) {
	invited.Store(address, &members)
	return func() { invited.CompareAndDelete(address, &members) }
}

// isInvited reports whether an accepted connection comes from the agent of the
// endpoint that accepted it, or from a service that the agent is calling, or is [Own],
// as those are that forge passes on for a confined agent.
func isInvited(conn net.Conn) bool {
	var members []int
	if entry, ok := invited.Load(conn.LocalAddr().String()); ok {
		members = (*entry.(*func() []int))()
	}
	return members != nil && holderOf(conn)(members) != 0 || Own(conn) || isCalledBy(conn, members)
}

type requesterKey struct{}

// requester answers questions about the process behind a connection, each at most once.
type requester struct{ invited, usersServer func() bool }

// FromUsersServer reports whether a request to a [Restrict]ed server comes from a
// server that this user runs. Such a one can be trusted with a secret that was in a
// command's arguments, which every user of the machine can read.
func FromUsersServer(r *http.Request) bool {
	return r.Context().Value(requesterKey{}).(requester).usersServer()
}

// Restrict has a server refuse all but the agent that [Invite] names, and the
// requests that hasSecret picks. The refusal ends with advice.
func Restrict(server *http.Server, hasSecret func(*http.Request) bool, advice string) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, requesterKey{}, requester{
			invited:     sync.OnceValue(func() bool { return isInvited(conn) }),
			usersServer: sync.OnceValue(func() bool { return isUsersServer(conn) }),
		})
	}
	serve := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hasSecret(r) || r.Context().Value(requesterKey{}).(requester).invited() {
			serve.ServeHTTP(w, r)
			return
		}
		const rule = "Only the processes that the agent's command started, " +
			"and a service that it is calling, may use this address. "
		http.Error(w, rule+advice, http.StatusForbidden)
	})
}
