package hermes

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

//go:embed forkserver.py
var forkServer []byte

// StartForkServer starts a process that forks the adapter which [Install] has
// written, on request at a socket beside it. env is what all agents have in common.
func StartForkServer(ctx context.Context, command []string, env map[string]string) (socket string, stop func(), err error) {
	python, dir, checkout := command[0], filepath.Dir(command[1]), command[2]
	script, socket := filepath.Join(dir, "forkserver.py"), filepath.Join(dir, "fork.sock")
	if err := os.WriteFile(script, forkServer, 0o600); err != nil {
		return "", nil, err
	}
	var stderr strings.Builder
	cmd := exec.Command(python, script, checkout, socket)
	// Ctrl-C goes to the run alone, which ends the checks first.
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dir, &stderr, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = []string{"LANG=C.UTF-8", "HOME=" + dir, "TMPDIR=" + dir}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		stdin.Close()
		_ = cmd.Wait() // Its agents have given their results.
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if lines.Text() == "ready" {
			return socket, stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("the process that forks the agents ended (%s), and --no-sharing does without it: %.2000s",
		cmd.ProcessState, strings.TrimSpace(stderr.String()))
}
