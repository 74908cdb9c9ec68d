package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/fakes/runner"
	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// This one needs Docker or Podman, so go test only compiles it.
func Example() {
	ctx := context.Background()
	cfg, err := config.Load(config.Options{})
	if err != nil {
		log.Fatal(err)
	}
	manager := sandbox.New(cfg, sandbox.Options{Progress: os.Stderr})
	defer manager.Shutdown()

	box, err := manager.Open(ctx, sandbox.Task{ID: "review"})
	if err == nil {
		err = box.WriteFile(ctx, "/workspace/hello.py", []byte(`print("hello")`))
	}
	if err != nil {
		log.Print(err)
		return
	}
	result, err := box.Exec(ctx, sandbox.Command{Script: "cd /workspace && python3 hello.py", Stdout: os.Stdout})
	fmt.Println(result.Status, err)
}

// inMemory returns settings and options for a fake engine and a temporary home.
func inMemory() (config.Config, sandbox.Options, func()) {
	home, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	cfg, err := config.Load(config.Options{Home: home, Environ: []string{"TERMINAL_DOCKER_IMAGE=debian"}})
	if err != nil {
		log.Fatal(err)
	}
	fake := runner.New(engine.New(engine.Options{Images: []string{"debian"}}))
	return cfg, sandbox.Options{Runner: fake, Logger: slog.New(slog.DiscardHandler)}, func() { _ = os.RemoveAll(home) }
}

// A later process finds the task's container again, until Remove ends it.
func ExampleManager_Open() {
	cfg, options, cleanUp := inMemory()
	defer cleanUp()
	ctx, task := context.Background(), sandbox.Task{ID: "review"}

	first := sandbox.New(cfg, options)
	before, _ := first.Open(ctx, task)
	first.Shutdown()

	second := sandbox.New(cfg, options)
	defer second.Shutdown()
	after, _ := second.Open(ctx, task)
	fmt.Println("same container:", before.ContainerID() == after.ContainerID())
	fmt.Println(second.Remove(ctx, task))
	// Output:
	// same container: true
	// 1 <nil>
}

func ExampleManager_Open_errors() {
	cfg, options, cleanUp := inMemory()
	defer cleanUp()
	cfg.Image = "no-such-image"
	manager := sandbox.New(cfg, options)
	defer manager.Shutdown()

	switch _, err := manager.Open(context.Background(), sandbox.Task{ID: "review"}); {
	case errors.Is(err, sandbox.ErrNoDaemon):
		fmt.Println("start Docker first")
	case errors.Is(err, sandbox.ErrNoImage):
		fmt.Println("choose another image")
	}
	// Output: choose another image
}

// A running container is never an orphan, whatever the threshold.
func ExampleManager_Reap() {
	cfg, options, cleanUp := inMemory()
	defer cleanUp()
	ctx, task := context.Background(), sandbox.Task{ID: "review"}
	manager := sandbox.New(cfg, options)
	defer manager.Shutdown()
	_, _ = manager.Open(ctx, task)
	_ = manager.Close(ctx, task)

	removed, _ := manager.Reap(ctx, sandbox.ReapOptions{OlderThan: time.Millisecond})
	left, _ := manager.List(ctx, sandbox.ListOptions{})
	fmt.Println(len(removed), "removed;", left[0].Task, "is", left[0].State)
	// Output: 0 removed; review is running
}
