package sandbox

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sitePortRules returns a Landlock ruleset that allows TCP connections to every port but
// the closed ones of sites. Unlike a network namespace, it needs no privilege in a
// container. Landlock has had rules for ports since Linux 6.7.
var sitePortRules = sync.OnceValues(func() (uintptr, error) {
	const ruleNetPort = 2
	handled := struct{ files, network uint64 }{network: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return 0, errno
	}
	for port := range uint64(math.MaxUint16 + 1) {
		if port >= FirstSitePort && port < FirstSitePort+ClosedSitePorts {
			continue
		}
		rule := struct{ access, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, port}
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, ruleNetPort, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno != 0 {
			_ = unix.Close(int(rules)) // it was never used
			return 0, errno
		}
	}
	return rules, nil
})

// withoutSitePorts calls start on a thread that is held to the rules, as are the
// processes that it starts.
func withoutSitePorts(start func() error) error {
	done := make(chan error)
	go func() {
		// The thread stays locked, so that Go never uses it again.
		runtime.LockOSThread()
		if err := restrictThread(); err != nil {
			done <- fmt.Errorf("the command could not be kept from the sites' ports: %w", err)
			return
		}
		done <- start()
	}()
	return <-done
}

func restrictThread() error {
	rules, err := sitePortRules()
	if err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
