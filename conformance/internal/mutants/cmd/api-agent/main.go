// Command api-agent is a second implementation of the container lifecycle, with
// its adapter. It shares no code with the reference and runs no CLI, so a check
// that it fails may be asking for more than its contract does.
//
// It meets the hardened level of label, reuse, cleanup and reaper. It is not
// for use: it reads only variables, and does not harden its containers.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/moby/moby/client"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "api-agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	settings, err := readSettings()
	if err != nil {
		return err
	}
	docker, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	defer docker.Close()
	a := &agent{engine: engine{docker, settings}, sandboxes: map[string]*sandbox{}}
	defer a.exit(ctx)
	return protocol.Serve(ctx, os.Stdin, os.Stdout, protocol.Adapter{
		Handshake: protocol.Handshake{
			Name: "api-agent", Version: "1", Transport: protocol.TransportAPI,
			Areas: []string{"label", "reuse", "cleanup", "reaper"},
			Tools: []string{protocol.ToolTerminal, protocol.ToolFile},
		},
		Open: a.open, Exec: a.exec, Close: a.close, Settle: a.settle, IdleSweep: a.idleSweep,
	})
}
