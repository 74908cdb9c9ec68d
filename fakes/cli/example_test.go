package cli_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

func ExampleRun() {
	server := httptest.NewServer(engine.New(engine.Options{Images: []string{"debian"}}))
	defer server.Close()

	ctx := context.Background()
	opts := cli.Options{Env: []string{"DOCKER_HOST=tcp://" + server.Listener.Addr().String()}}
	cli.Run(ctx, []string{"run", "-d", "--name", "box", "debian", "sleep", "infinity"}, opts)

	opts.Stdout = os.Stdout
	opts.Unmodelled = func(what string) { fmt.Println("not modelled:", what) }
	cli.Run(ctx, []string{"ps", "--format", "{{.Names}} is {{.State}}"}, opts)
	cli.Run(ctx, []string{"top", "box"}, opts)
	// Output:
	// box is running
	// not modelled: docker top
}
