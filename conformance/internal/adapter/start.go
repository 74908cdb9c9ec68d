package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// child is a process that leads a group of its own. wait returns how it ended.
type child struct {
	pid  int
	wait func() string
}

func execute(o Options, streams [3]*os.File) (child, error) {
	cmd := exec.Command(o.Command[0], o.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = o.Dir, o.Env, &syscall.SysProcAttr{Setpgid: true}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams[0], streams[1], streams[2]
	if err := cmd.Start(); err != nil {
		return child{}, err
	}
	return child{cmd.Process.Pid, func() string {
		_ = cmd.Wait()
		return cmd.ProcessState.String()
	}}, nil
}

// fork asks the fork server of package hermes for the process.
func fork(o Options, streams [3]*os.File) (child, error) {
	request, err := json.Marshal(map[string]any{"dir": o.Dir, "env": o.Env})
	if err != nil {
		return child{}, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: o.ForkServer})
	if err != nil {
		return child{}, err
	}
	// Fd also puts each into blocking mode, as a process expects its streams.
	_, _, sent := conn.WriteMsgUnix(request[:1], syscall.UnixRights(int(streams[0].Fd()), int(streams[1].Fd()), int(streams[2].Fd())), nil)
	_, sentRest := conn.Write(append(request[1:], '\n'))
	var pid int
	answers := bufio.NewReader(conn)
	_, err = fmt.Fscanln(answers, &pid)
	if err := errors.Join(sent, sentRest, err); err != nil {
		conn.Close()
		return child{}, fmt.Errorf("asking the fork server: %w", err)
	}
	return child{pid, func() string {
		defer conn.Close()
		var status syscall.WaitStatus
		if _, err := fmt.Fscanln(answers, &status); err != nil {
			return "the fork server has gone"
		} else if status.Signaled() {
			return "signal: " + status.Signal().String()
		}
		return fmt.Sprint("exit status ", status.ExitStatus())
	}}, nil
}
