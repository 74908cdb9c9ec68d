// Package relay is all that runs when the suite's binary is started as docker or
// podman. It hands the command line and the standard streams to the check's own
// process (see package cliproxy), and exits as it is told.
//
// A run starts thousands of these. The package imports next to nothing, so Go
// initializes it before the rest of the binary, which on Linux then never is.
package relay

import (
	"errors"
	"strconv"
	"syscall"
)

// Socket is the file, beside the engine's socket, on which the check listens.
const Socket = "cli.sock"

// A request is its own length in decimal, a newline, and these fields, each ended
// by NUL: the folder, the number of arguments, the arguments, the environment.
// The standard streams come with the first byte. The answer is one of:
const (
	// Exit is followed by one byte, the status.
	Exit = 'x'
	// Become is followed by the path of the program to run instead.
	Become = 'b'
)

// Main plays the command and exits, if args begin with one of the two names.
// Otherwise it returns.
func Main(args []string) {
	_, program := split(args[0])
	variable := "DOCKER_HOST"
	if program == "podman" {
		variable = "CONTAINER_HOST"
	} else if program != "docker" {
		return
	}
	address, _ := syscall.Getenv(variable)
	answer, err := ask(address, append([]string{program}, args[1:]...))
	switch {
	case err != nil:
		// Any other address could lead to the user's containers.
		err = errors.New("pass " + variable + " on as the suite set it (" + err.Error() + ")")
	case answer[0] == Become:
		args[0] = string(answer[1:])
		err = syscall.Exec(args[0], args, syscall.Environ())
	default:
		syscall.Exit(int(answer[1]))
	}
	_, _ = syscall.Write(syscall.Stderr, []byte(program+" (hermes-conformance): "+err.Error()+"\n"))
	syscall.Exit(1)
}

func split(path string) (dir, file string) {
	i := len(path)
	for i > 0 && path[i-1] != '/' {
		i--
	}
	return path[:i], path[i:]
}

func ask(address string, args []string) ([]byte, error) {
	const scheme = "unix://"
	if len(address) <= len(scheme) || address[:len(scheme)] != scheme {
		return nil, errors.New("it is no unix:// address")
	}
	dir, _ := split(address[len(scheme):])
	conn, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(conn)
	if err := syscall.Connect(conn, &syscall.SockaddrUnix{Name: dir + Socket}); err != nil {
		return nil, err
	}
	if err := send(conn, request(args)); err != nil {
		return nil, err
	}
	answer, err := readAll(conn)
	if err == nil && len(answer) < 2 {
		err = errors.New("the check has ended")
	}
	return answer, err
}

func request(args []string) []byte {
	dir, _ := syscall.Getwd()
	var fields []byte
	for _, list := range [][]string{{dir, strconv.Itoa(len(args))}, args, syscall.Environ()} {
		for _, field := range list {
			fields = append(append(fields, field...), 0)
		}
	}
	return append([]byte(strconv.Itoa(len(fields))+"\n"), fields...)
}

func send(conn int, data []byte) error {
	streams := syscall.UnixRights(syscall.Stdin, syscall.Stdout, syscall.Stderr)
	for len(data) > 0 {
		n, err := syscall.SendmsgN(conn, data, streams, nil, 0)
		if err == nil {
			data, streams = data[n:], nil
		} else if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
	return nil
}

func readAll(fd int) ([]byte, error) {
	var all []byte
	for chunk := make([]byte, 4096); ; {
		n, err := syscall.Read(fd, chunk)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || n == 0:
			return all, err
		default:
			all = append(all, chunk[:n]...)
		}
	}
}
