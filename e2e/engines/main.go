// Command engines is "make e2e-engines". It starts each engine from Debian's
// packages, in namespaces of its own, and runs the suite and the fidelity corpus
// on it. It needs root, debootstrap and iproute2.
//
// Usage: engines [FLAGS] HERMES-CONFORMANCE [ARGUMENTS OF ITS RUN COMMAND...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/private"
)

type options struct {
	dir, mirror, reports string
	engines, steps       []string
	suite                string
	runArgs              []string
}

func main() {
	var o options
	flag.StringVar(&o.dir, "dir", "/var/tmp/hc-engines", "the `folder` for the systems, which stay for the next run; keep its path short")
	flag.StringVar(&o.mirror, "mirror", "", "Debian's mirror (default: debootstrap's)")
	flag.StringVar(&o.reports, "reports", "", "keep each engine's JSON report in this `folder`")
	names := flag.String("engines", "docker-overlay2 docker-containerd podman-5", "the engines; podman-host is the machine's own package")
	steps := flag.String("steps", "doctor suite fidelity", "what to run on each; shell is a shell whose DOCKER_HOST is the engine")
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	o.engines, o.steps, o.suite, o.runArgs = strings.Fields(*names), strings.Fields(*steps), flag.Arg(0), flag.Args()[1:]
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) (failures error) {
	var chosen []engine
	for _, name := range o.engines {
		i := slices.IndexFunc(engines(), func(e engine) bool { return e.name == name })
		if i < 0 {
			return fmt.Errorf("there is no engine %q: -help names them", name)
		}
		chosen = append(chosen, engines()[i])
	}
	for _, step := range o.steps {
		if !slices.Contains([]string{"doctor", "suite", "fidelity", "shell"}, step) {
			return fmt.Errorf("there is no step %q: -help names them", step)
		}
	}
	if len(chosen) == 0 || len(o.steps) == 0 {
		return errors.New("there is nothing to do without an engine and a step")
	}
	if os.Geteuid() != 0 {
		return errors.New("an engine in namespaces of its own needs root")
	}
	var err error
	if o.dir, err = filepath.Abs(o.dir); err != nil {
		return err
	}
	for _, dir := range []string{o.dir, filepath.Clean(o.reports)} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	for _, e := range chosen {
		if err := o.try(ctx, e); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		if ctx.Err() != nil {
			return errors.Join(failures, ctx.Err())
		}
	}
	return failures
}

// try takes every step on an engine that begins empty, and then removes that.
func (o options) try(ctx context.Context, e engine) (err error) {
	root, err := e.system.install(ctx, o.dir, o.mirror)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(o.dir, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	running, err := e.prepare(dir)
	if err != nil {
		return err
	}
	running.Root = root
	defer func() { running.Stop(); err = errors.Join(err, running.RemoveCgroups()) }()
	if err := running.Start(ctx); err != nil {
		return err
	}
	for _, step := range o.steps {
		fmt.Printf("\n=== %s: %s\n", e.name, step)
		words := o.command(step, e, running)
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		// The engine sees no other folder, so what it is to mount must be made there.
		cmd.Env = append(os.Environ(), "DOCKER_HOST="+running.Host, "TMPDIR="+dir, "REQUIRE_DOCKER=1")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		if failure := cmd.Run(); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", step, failure))
		}
	}
	return err
}

func (o options) command(step string, e engine, running *private.Engine) []string {
	switch step {
	case "doctor":
		return []string{o.suite, "doctor"}
	case "suite":
		words := []string{o.suite, "run", "--engine", "docker"}
		if o.reports != "" {
			words = append(words, "--json", filepath.Join(o.reports, e.name+".json"))
		}
		return append(words, o.runArgs...)
	case "fidelity":
		// The corpus serves a registry on loopback, and go may need the network to build it.
		// The specs that are not about the real engine are left to "make e2e".
		return []string{
			"go", "test", "-v", "-tags=e2e", "-count=1", "-timeout=30m", "-exec", strings.Join(running.InNetwork(), " "),
			"./e2e/fidelity", "-ginkgo.label-filter=!cli",
		}
	}
	return []string{"sh"}
}
