package relay

import "syscall"

// init takes the arguments from /proc, because package os is not ready yet. If
// that fails, the binary's own call of Main does the same work later.
func init() {
	if _, underSuite := syscall.Getenv("HERMES_CONFORMANCE_PROCESS"); !underSuite {
		return
	}
	file, err := syscall.Open("/proc/self/cmdline", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	line, err := readAll(file)
	syscall.Close(file)
	var args []string
	start := 0
	for i, b := range line {
		if b == 0 {
			args, start = append(args, string(line[start:i])), i+1
		}
	}
	if err == nil && len(args) > 0 {
		Main(args)
	}
}
