//go:build !linux

package proc

import "os/exec"

// Only Linux has a parent-death signal.
func startTied(cmd *exec.Cmd) error { return cmd.Start() }

// Without /proc, the process group is all that is known of a tree.
func (t *Tree) members() []int { return nil }
