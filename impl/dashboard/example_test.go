package dashboard_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
)

func Example() {
	server, err := dashboard.New(dashboard.Options{
		Host:    "127.0.0.1",
		Version: "1.0.0",
		Sandboxes: func(context.Context) ([]dashboard.Sandbox, error) {
			return []dashboard.Sandbox{{Task: "build", State: "running"}}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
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
