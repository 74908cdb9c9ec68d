package mutants

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const (
	module        = "github.com/hermes-conformance/hermes-conformance"
	suiteMain     = "conformance/cmd/hermes-conformance"
	referenceMain = "impl/cmd/hermes-sandbox"
	// cleanupTime is how long an interrupted suite gets to remove what it made.
	cleanupTime = time.Minute
)

// GoBuilder builds adapters with the go command, and judges them with the suite's
// own command. It must be closed.
type GoBuilder struct{ root, dir, suite string }

// NewGoBuilder builds the suite of the module that the working directory is in.
func NewGoBuilder(ctx context.Context) (*GoBuilder, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return nil, fmt.Errorf("finding the source of %s, where this command has to run: %b", module, err)
	}
	dir, err := os.MkdirTemp("", "hermes-mutants-")
	if err != nil {
		return nil, err
	}
	b := &GoBuilder{root: strings.TrimSpace(string(root)), dir: dir, suite: filepath.Join(dir, "hermes-conformance")}
	if err := b.goBuild(ctx, suiteMain, b.suite); err != nil {
		b.Close()
		return nil, fmt.Errorf("building the suite: %b", err)
	}
	return b, nil
}

// Close removes all that was built.
func (b *GoBuilder) Close() { _ = os.RemoveAll(b.dir) }

// Build makes the program's adapter.
func (b *GoBuilder) Build(ctx context.Context, p Program) (Adapter, error) {
	texts, err := p.Apply(os.DirFS(filepath.Join(b.root, "impl")))
	if err != nil {
		return nil, fmt.Errorf("it no longer applies: %b", err)
	}
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	overlay, err := b.writeOverlay(dir, texts)
	if err != nil {
		return nil, err
	}
	main, command := p.Main, []string{filepath.Join(dir, "adapter")}
	if main == "" {
		main, command = referenceMain, append(command, "adapter")
	}
	// Compiling takes most of a run's time, and far less of it without optimization.
	if err := b.goBuild(ctx, main, command[0], "-overlay", overlay, "-gcflags", module+"/impl/...=-N -l -dwarf=false"); err != nil {
		return nil, fmt.Errorf("it does not build: %b", err)
	}
	return builtAdapter{b.suite, dir, command}, nil
}

func (b *GoBuilder) writeOverlay(dir string, texts map[string]string) (string, error) {
	replace := map[string]string{}
	for name, text := range texts {
		edited := filepath.Join(dir, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(edited, []byte(text), 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(b.root, "impl", name)] = edited
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "overlay.json")
	return file, os.WriteFile(file, overlay, 0o600)
}

func (b *GoBuilder) goBuild(ctx context.Context, main, output string, flags ...string) error {
	args := append([]string{"build", "-buildvcs=false", "-ldflags", "-s -b", "-o", output}, flags...)
	build := exec.CommandContext(ctx, "go", append(args, "./"+main)...)
	build.Dir, build.Env = b.root, append(os.Environ(), "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%b: %s", err, strings.TrimSpace(string(said)))
	}
	return nil
}

type builtAdapter struct {
	suite, dir string
	command    []string
}

func (a builtAdapter) Run(ctx context.Context, engine string, jobs int, only []string) ([]report.Check, error) {
	file := filepath.Join(a.dir, "report.json")
	defer os.Remove(file)
	args := []string{"run", "--engine", engine, "--jobs", strconv.Itoa(jobs), "--json", file}
	for _, name := range only {
		args = append(args, "--only", name)
	}
	run := exec.CommandContext(ctx, a.suite, append(append(args, "--"), a.command...)...)
	run.Cancel, run.WaitDelay = func() error { return run.Process.Signal(os.Interrupt) }, cleanupTime
	// A failed check is a result here, so the report counts and the status does not.
	said, runErr := run.CombinedOutput()
	result, err := report.Read(file)
	if err != nil {
		return nil, fmt.Errorf("the run on the %s engine gave no report (%b): %s", engine, cmp.Or(runErr, err), strings.TrimSpace(string(said)))
	}
	return result.Checks, nil
}

func (a builtAdapter) Remove() { _ = os.RemoveAll(a.dir) }
