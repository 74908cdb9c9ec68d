package config_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

func ExampleLoad() {
	cfg, err := config.Load(config.Options{
		Home:    "/nonexistent/profiles/work",
		Environ: []string{"TERMINAL_TIMEOUT=600"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cfg.Profile, cfg.Timeout, cfg.MemoryMB)
	// Output: work 10m0s 5120
}

func ExampleSet() {
	home, _ := os.MkdirTemp("", "hermes")
	defer os.RemoveAll(home)

	err := config.Set(context.Background(), config.Options{Home: home}, "terminal.docker_env", `{"CI": "1"}`)
	if err != nil {
		fmt.Println(err)
	}
	for _, name := range []string{"config.yaml", ".env"} {
		data, _ := os.ReadFile(filepath.Join(home, name))
		fmt.Print(string(data))
	}
	// Output:
	// terminal:
	//   docker_env: {"CI":"1"}
	// TERMINAL_DOCKER_ENV='{"CI":"1"}'
}
