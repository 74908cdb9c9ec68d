// Package proctree finds and ends the processes that an adapter started.
//
// They are known by their process group and, on Linux, also by a tag in their
// environment, which a child keeps when it starts a session of its own.
package proctree

import (
	"syscall"
	"time"
)

// Variable holds the tag. A tag also covers every tag that it is the start of.
const Variable = "HERMES_CONFORMANCE_PROCESS"

// Alive says whether any process of the group or the tag is alive.
func Alive(group int, tag string) bool { return len(find(group, tag)) > 0 }

// Kill ends the processes of the tag, and of the group unless that is 0.
func Kill(group int, tag string) {
	// One round can miss the child of a process that was forking.
	const rounds, pause = 200, 2 * time.Millisecond
	for range rounds {
		targets := find(group, tag)
		if len(targets) == 0 {
			return
		}
		for _, target := range targets {
			_ = syscall.Kill(target, syscall.SIGKILL)
		}
		time.Sleep(pause)
	}
}
