package proctree

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// find returns process ids. Zombies do not count: where nobody reaps them, as
// in some CI containers, they would stay for ever.
func find(group int, tag string) []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	marker := []byte(Variable + "=" + tag)
	var found []int
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		// Kernel threads are in group 0.
		pgid, err := syscall.Getpgid(pid)
		if err != nil || pgid == 0 {
			continue
		}
		if pgid == group && !zombie(name) || tagged(name, marker) {
			found = append(found, pid)
		}
	}
	return found
}

func zombie(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err != nil || bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}

func tagged(pid string, marker []byte) bool {
	environment, _ := os.ReadFile("/proc/" + pid + "/environ")
	return bytes.Contains(environment, marker)
}
