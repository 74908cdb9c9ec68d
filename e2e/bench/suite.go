package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

// firstRelease is the commit of this repository that the suite is measured against.
const firstRelease = "a97abc7"

// suiteRun is one run of the checks of revision 1 on Hermes, on the fake engine.
type suiteRun struct {
	title     string
	cpu, wall time.Duration
	outcomes  map[string]string
}

// suiteRow times the first release, and today's suite with and without sharing.
func (b *bench) suiteRow(ctx context.Context) error {
	if b.hermes == "" {
		slog.InfoContext(ctx, "the suite row needs --hermes")
		return nil
	}
	released, err := b.buildFirstRelease(ctx)
	if err != nil {
		return err
	}
	// An untimed first use fills the bytecode cache, which today's suite keeps between runs.
	warm := exec.CommandContext(ctx, b.conformance, "doctor", "--engine", "fake", "--hermes", b.hermes, "--python", b.python)
	if output, err := warm.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	for _, way := range [][]string{
		{firstRelease, released, "run"},
		{"today", b.conformance, "run", "--revision", "1"},
		{"today, --no-sharing", b.conformance, "run", "--revision", "1", "--no-sharing"},
	} {
		run, err := b.runSuite(ctx, way[0], way[1], way[2:])
		if err != nil {
			return fmt.Errorf("%s: %w", way[0], err)
		}
		b.results.suite = append(b.results.suite, run)
	}
	before, shared, alone := b.results.suite[0], b.results.suite[1], b.results.suite[2]
	return b.results.keep(sameOutcomes(shared, alone), nil,
		atMost("the suite on Hermes", shared.cpu.Seconds()/before.cpu.Seconds(), 0.5, "× the CPU of "+firstRelease))
}

func (b *bench) buildFirstRelease(ctx context.Context) (string, error) {
	const script = `git archive --output "$1.tar" "$0" && mkdir "$1" && cd "$1" && tar -xf "$1.tar" &&
		CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' ./conformance/cmd/hermes-conformance`
	dir := filepath.Join(b.dir, firstRelease)
	if output, err := exec.CommandContext(ctx, "sh", "-c", script, firstRelease, dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s, from the top of a clone that has it: %w: %s", firstRelease, err, output)
	}
	return filepath.Join(dir, "hermes-conformance"), nil
}

func (b *bench) runSuite(ctx context.Context, title, program string, args []string) (suiteRun, error) {
	path := filepath.Join(b.dir, "report.json")
	cmd := exec.CommandContext(ctx, program, append(args, "--hermes", b.hermes, "--python", b.python, "--seed", "1", "--json", path)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	began := time.Now()
	output, err := cmd.CombinedOutput()
	// Every release of Hermes fails some checks, which is status 1.
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return suiteRun{}, fmt.Errorf("%w: %s", err, output[max(0, len(output)-2000):])
	}
	run := suiteRun{title, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(began), map[string]string{}}
	var report struct {
		Checks []struct{ ID, Outcome string }
	}
	text, err := os.ReadFile(path)
	err = errors.Join(err, json.Unmarshal(text, &report), os.Remove(path))
	for _, c := range report.Checks {
		run.outcomes[c.ID] = c.Outcome
	}
	return run, err
}

func sameOutcomes(a, b suiteRun) error {
	either := maps.Clone(a.outcomes)
	maps.Copy(either, b.outcomes)
	differing := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(id string) bool { return a.outcomes[id] == b.outcomes[id] })
	if len(differing) > 0 {
		return fmt.Errorf("%q and %q differ in the outcomes of %v", a.title, b.title, differing)
	}
	return nil
}

func printSuite(w io.Writer, runs []suiteRun) {
	if len(runs) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nThe suite on Hermes, revision 1\tCPU, s\tWall, s\tPass\tFail")
	for _, run := range runs {
		count := map[string]int{}
		for _, outcome := range run.outcomes {
			count[outcome]++
		}
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%d\t%d\n", run.title, run.cpu.Seconds(), run.wall.Seconds(), count["pass"], count["fail"])
	}
	_ = table.Flush()
}
