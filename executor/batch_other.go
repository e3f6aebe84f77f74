//go:build !linux

package executor

// asBatch has a scheduling policy to set only on Linux.
func asBatch(start func()) { start() }
