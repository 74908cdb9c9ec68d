package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
)

// bench is one run.
type bench struct {
	options
	docker dockercli.Client
	dir    string
	image  string
	// subjects are the reference, plain docker, and perhaps a rival.
	subjects []subject
	results  results
}

func run(ctx context.Context, o options) (err error) {
	b := &bench{options: o}
	if b.dir, err = os.MkdirTemp("", "hc-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(cmp.Or(context.Cause(ctx), err), b.clean(context.WithoutCancel(ctx))) }()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	defer b.results.print(os.Stdout)
	return b.measure(ctx)
}

func (b *bench) prepare(ctx context.Context) error {
	host, err := exec.CommandContext(ctx, "docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}").Output()
	if err != nil {
		return fmt.Errorf("asking docker for its daemon: %w", err)
	}
	b.docker = dockercli.Client{Host: strings.TrimSpace(string(host)), Home: filepath.Join(b.dir, "home")}
	if err := errors.Join(os.Mkdir(b.docker.Home, 0o700), b.chooseSubjects(ctx)); err != nil {
		return err
	}
	engine, err := b.docker.Run(ctx, "info", "--format", "Docker {{.ServerVersion}} on {{.Driver}}, {{.NCPU}} cores, {{.Containers}} other containers")
	if err != nil {
		return err
	}
	fmt.Printf("%s; %d rounds\n", engine, b.rounds)
	image, err := b.docker.Import(ctx, "hermes-conformance-bench")
	if err != nil {
		return err
	}
	b.image = image
	// An untimed first use fills the caches, Python's compiled files among them.
	for _, s := range b.subjects {
		if _, err := b.coldStart(ctx, s); err != nil {
			return fmt.Errorf("trying %s: %w", s.name, err)
		}
	}
	return nil
}

func (b *bench) chooseSubjects(ctx context.Context) error {
	if _, err := exec.LookPath(b.sandbox); err != nil {
		return fmt.Errorf("finding the reference (run make build, or give --sandbox): %w", err)
	}
	b.subjects = []subject{{reference, []string{b.sandbox, "adapter"}}, {plainDocker, nil}}
	if len(b.adapter) > 0 {
		b.subjects = append(b.subjects, subject{"adapter", b.adapter})
	}
	if b.hermes == "" {
		return nil
	}
	source, err := exec.CommandContext(ctx, b.conformance, "print-adapter").Output()
	if err != nil {
		return fmt.Errorf("getting the Hermes adapter (run make build, or give --conformance): %w", err)
	}
	script := filepath.Join(b.dir, "adapter.py")
	b.subjects = append(b.subjects, subject{hermes, []string{b.python, script, b.hermes}})
	return os.WriteFile(script, source, 0o600)
}

// measure plants the orphans first, so that the other rows run while they age.
func (b *bench) measure(ctx context.Context) (err error) {
	var aging orphanage
	if slices.Contains(b.rows, "sweep") {
		if aging, err = b.plantForSweeps(ctx); err != nil {
			return err
		}
	}
	for _, row := range []struct {
		name    string
		measure func(context.Context) error
	}{
		{"command", b.commandRow}, {"warm", b.warmRow}, {"cold", b.coldRow}, {"stream", b.streamRow},
		{"scale", b.parallelRow},
		{"sweep", func(ctx context.Context) error { return b.sweepRow(ctx, aging) }},
		{"scale", b.crowdRow},
		{"suite", b.suiteRow},
	} {
		if !slices.Contains(b.rows, row.name) {
			continue
		}
		slog.InfoContext(ctx, "measuring", "row", row.name)
		if err := row.measure(ctx); err != nil {
			return fmt.Errorf("measuring the %s row: %w", row.name, err)
		}
	}
	return nil
}

// interleave gives each subject a turn in each round, and rotates who is first.
func interleave(rounds int, subjects []subject, turn func(s subject, round int) error) error {
	for round := range rounds {
		for n := range subjects {
			s := subjects[(n+round)%len(subjects)]
			if err := turn(s, round); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

// clean tries again, as the create of an adapter that was killed can land late.
func (b *bench) clean(ctx context.Context) (err error) {
	for try := 0; b.image != "" && try < 5; try++ {
		if err = b.remove(ctx, "ancestor="+b.image); err == nil {
			if _, err = b.docker.Run(ctx, "rmi", b.image); err == nil {
				break
			}
		}
		time.Sleep(time.Second)
	}
	if err = errors.Join(err, os.RemoveAll(b.dir)); err != nil {
		return fmt.Errorf("cleaning up: %w", err)
	}
	return nil
}

func (b *bench) remove(ctx context.Context, filter string) error {
	ids, err := b.docker.IDs(ctx, filter)
	for batch := range slices.Chunk(ids, 100) {
		_, rmErr := b.docker.Run(ctx, append([]string{"rm", "--force", "--volumes"}, batch...)...)
		err = errors.Join(err, rmErr)
	}
	return err
}
