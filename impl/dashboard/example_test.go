package dashboard_test

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/fakes/runner"
	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func Example() {
	// The fake engine stands in for Docker here. Leave Runner out to use the real one.
	daemon := engine.New(engine.Options{})
	defer daemon.Close()
	sandboxes := sandbox.New(config.Default(), sandbox.Options{Runner: runner.New(daemon)})
	defer sandboxes.Shutdown()

	server, err := dashboard.New(dashboard.Options{Host: "127.0.0.1", Sandboxes: sandboxes})
	if err != nil {
		panic(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { _ = server.Serve(ctx, listener) }()

	for _, path := range []string{"/api/status", "/api/sessions"} {
		if resp, err := http.Get("http://" + listener.Addr().String() + path); err == nil {
			fmt.Println(path, resp.Status)
			resp.Body.Close()
		}
	}
	// Output:
	// /api/status 200 OK
	// /api/sessions 401 Unauthorized
}
