//go:build !linux

package proctree

import "syscall"

// find returns the group, as kill names one, if it has any member.
func find(group int, _ string) []int {
	if group == 0 || syscall.Kill(-group, 0) != nil {
		return nil
	}
	return []int{-group}
}
