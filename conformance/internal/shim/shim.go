// Package shim lets the suite's binary play the docker and podman commands on
// an adapter's PATH. Each call is recorded beside the check's socket, and then
// goes to the fake CLI or to the user's real docker.
package shim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
)

// The files in a check's socket folder.
const (
	Socket  = "docker.sock"
	logFile = "cli.jsonl"
	// realCLI is a link to the real docker command, on the real engine alone.
	realCLI = "real-docker"
)

type record struct {
	Argv       []string `json:"argv,omitempty"`
	Unmodelled string   `json:"unmodelled,omitempty"`
}

// Prepare readies a socket folder. docker is the real command, or "" for the fake.
func Prepare(dir, docker string) error {
	if docker != "" {
		if err := os.Symlink(docker, filepath.Join(dir, realCLI)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, logFile), nil, 0o600)
}

// Read returns the command lines so far, and what the fake CLI did not model.
func Read(dir string) (invocations [][]string, unmodelled []string, err error) {
	file, err := os.Open(filepath.Join(dir, logFile))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var r record
		switch err := decoder.Decode(&r); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return invocations, unmodelled, nil
		case err != nil:
			return nil, nil, err
		case r.Unmodelled != "":
			unmodelled = append(unmodelled, r.Unmodelled)
		default:
			invocations = append(invocations, r.Argv)
		}
	}
}

// Main plays the command and exits, if the process was started under one of the
// two names. Otherwise it returns.
func Main() {
	program := filepath.Base(os.Args[0])
	if program != "docker" && program != "podman" {
		return
	}
	status, err := run(program, os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s (hermes-conformance): %v\n", program, err)
		status = 1
	}
	os.Exit(status)
}

func run(program string, args []string) (int, error) {
	variable := map[string]string{"docker": "DOCKER_HOST", "podman": "CONTAINER_HOST"}[program]
	socket, ok := strings.CutPrefix(os.Getenv(variable), "unix://")
	dir := filepath.Dir(socket)
	// Without the check's own address a call could reach the user's containers.
	log, err := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_APPEND, 0)
	if !ok || errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s is not the address that the suite gave to the adapter; pass it on unchanged", variable)
	}
	if err != nil {
		return 0, err
	}
	defer log.Close()
	records := json.NewEncoder(log)
	if err := records.Encode(record{Argv: append([]string{program}, args...)}); err != nil {
		return 0, err
	}

	if docker, err := os.Readlink(filepath.Join(dir, realCLI)); err == nil && program == "docker" {
		return 0, syscall.Exec(docker, append([]string{docker}, args...), os.Environ())
	}
	return cli.Run(context.Background(), args, cli.Options{
		Podman: program == "podman", Env: os.Environ(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Unmodelled: func(what string) { _ = records.Encode(record{Unmodelled: what}) },
	}), nil
}
