// Package version says which build of forge is running.
package version

import "runtime/debug"

// String is the module's version as the Go tool stamped it: a tag, or a
// pseudo-version that names the commit. It is "devel" for a build without one.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
