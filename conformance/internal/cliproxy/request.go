package cliproxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxRequest is above what any system lets a command line and environment be.
const maxRequest = 16 << 20

var errMalformed = errors.New("a malformed request")

// request is a process that was started as docker or podman.
type request struct {
	dir       string
	args, env []string
	// streams are its stdin, stdout and stderr.
	streams []*os.File
}

func (r request) close() {
	for _, stream := range r.streams {
		stream.Close()
	}
}

func readRequest(conn *net.UnixConn) (r request, err error) {
	first, control := make([]byte, 1), make([]byte, unix.CmsgSpace(3*4))
	_, n, _, _, err := conn.ReadMsgUnix(first, control)
	if err != nil {
		return r, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:n])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			r.streams = append(r.streams, os.NewFile(uintptr(fd), "stream"))
		}
	}

	rest := bufio.NewReader(io.MultiReader(bytes.NewReader(first), conn))
	var length uint
	if _, err := fmt.Fscanln(rest, &length); err != nil || length > maxRequest || len(r.streams) != 3 {
		return r, errMalformed
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(rest, data); err != nil {
		return r, err
	}
	fields := strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	if len(fields) < 3 {
		return r, errMalformed
	}
	count, err := strconv.Atoi(fields[1])
	if err != nil || count < 1 || count > len(fields)-2 {
		return r, errMalformed
	}
	r.dir, r.args, r.env = fields[0], fields[2:2+count], fields[2+count:]
	return r, nil
}

// mortalReader stops reading when ctx ends, as a process does when it exits. A
// plain Read would stay blocked, and take input that is meant for someone else.
type mortalReader struct {
	ctx  context.Context
	file *os.File
}

func (m mortalReader) Read(data []byte) (int, error) {
	const pollMilliseconds = 100
	raw, err := m.file.SyscallConn()
	for ready := 0; err == nil; err = m.ctx.Err() {
		if ready > 0 {
			return m.file.Read(data)
		}
		if err := raw.Control(func(fd uintptr) {
			ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, pollMilliseconds)
		}); err != nil {
			return 0, err
		}
	}
	return 0, err
}
