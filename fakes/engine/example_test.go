package engine_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

func Example() {
	fake := engine.New(engine.Options{Images: []string{"debian"}})
	server := httptest.NewServer(fake)
	defer server.Close()
	defer fake.Close()

	ctx := context.Background()
	docker, _ := client.New(client.WithHost("tcp://" + server.Listener.Addr().String()))
	box, _ := docker.ContainerCreate(ctx, client.ContainerCreateOptions{Name: "box", Config: &container.Config{Image: "debian"}})
	_, _ = docker.ContainerStart(ctx, box.ID, client.ContainerStartOptions{})

	_, err := docker.ContainerRemove(ctx, "box", client.ContainerRemoveOptions{})
	listed, _ := docker.ContainerList(ctx, client.ContainerListOptions{})
	fmt.Println(listed.Items[0].Names, listed.Items[0].State, "removed:", err == nil)
	// Output: [/box] running removed: false
}
