package mutants

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/imports"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const (
	module        = "github.com/hermes-conformance/hermes-conformance"
	suiteMain     = "conformance/cmd/hermes-conformance"
	referenceMain = "impl/cmd/hermes-sandbox"
	// cleanupTime is how long an interrupted suite gets to remove what it made.
	cleanupTime = time.Minute
)

// Binaries are the suite and the adapters, built from the module that the
// working directory is in.
type Binaries struct {
	root, dir string
	// original is impl/ as it is on disk.
	original Source
}

// NewBinaries puts what it builds in dir.
func NewBinaries(ctx context.Context, dir string) (*Binaries, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return nil, fmt.Errorf("finding the source of %s, where this command has to run: %w", module, err)
	}
	b := &Binaries{root: strings.TrimSpace(string(root)), dir: dir}
	b.original, err = ReadSource(os.DirFS(filepath.Join(b.root, "impl")))
	return b, err
}

// Adapter returns the command that starts a program, once it is built.
func (b *Binaries) Adapter(p Program) []string {
	if p.Main != "" {
		return []string{filepath.Join(b.dir, p.Name)}
	}
	return []string{filepath.Join(b.dir, p.Name), "adapter"}
}

// BuildAdapters builds the base and, on top of it, the programs. Most become
// other names of the base's binary: see [weave].
func (b *Binaries) BuildAdapters(ctx context.Context, base Program, programs []Program) error {
	source, err := b.original.With(base.Edits)
	if err != nil {
		return fmt.Errorf("%s no longer applies: %w", base.Name, err)
	}
	together, apart := newWeave(source), map[string]Source{}
	var errs []error
	for _, p := range programs {
		if edited, err := source.With(p.Edits); err != nil {
			errs = append(errs, fmt.Errorf("%s no longer applies: %w", p.Name, err))
		} else if p.Main != "" || !together.add(p.Name, edited) {
			apart[p.Name] = edited
		}
	}
	if err := errors.Join(append(errs, b.build(ctx, base.Name, referenceMain, together.source()))...); err != nil {
		return err
	}
	for _, p := range programs {
		if edited, ok := apart[p.Name]; ok {
			errs = append(errs, b.build(ctx, p.Name, cmp.Or(p.Main, referenceMain), edited))
		} else {
			errs = append(errs, os.Link(b.Adapter(base)[0], b.Adapter(p)[0]))
		}
	}
	return errors.Join(errs...)
}

// BuildSuite builds the command that judges the adapters.
func (b *Binaries) BuildSuite(ctx context.Context) error {
	return b.build(ctx, filepath.Base(suiteMain), suiteMain, nil)
}

func (b *Binaries) build(ctx context.Context, name, main string, source Source) error {
	overlay, err := b.writeOverlay(source)
	if err != nil {
		return fmt.Errorf("building %s: %w", name, err)
	}
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-overlay", overlay,
		// Compiling takes far less time without optimization. -e lists every error.
		"-gcflags", module+"/impl/...=-N -l -e -dwarf=false", "-o", filepath.Join(b.dir, name), "./"+main)
	build.Dir = b.root
	if said, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", name, err, strings.TrimSpace(string(said)))
	}
	return nil
}

// writeOverlay also mends the imports of what has changed.
func (b *Binaries) writeOverlay(source Source) (string, error) {
	replace := map[string]string{}
	for name, text := range source {
		if text == b.original[name] {
			continue
		}
		onDisk, data := filepath.Join(b.root, "impl", name), []byte(text)
		var err error
		if isGo(name) {
			data, err = imports.Process(onDisk, data, nil)
		}
		replace[onDisk] = filepath.Join(b.dir, "edited."+strings.ReplaceAll(name, "/", "."))
		if err := errors.Join(err, os.WriteFile(replace[onDisk], data, 0o600)); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	file := filepath.Join(b.dir, "overlay.json")
	return file, errors.Join(err, os.WriteFile(file, overlay, 0o600))
}

// Judge runs the suite on a program.
func (b *Binaries) Judge(ctx context.Context, p Program, r Run) ([]report.Check, error) {
	file := filepath.Join(b.dir, p.Name+".json")
	defer os.Remove(file)
	args := []string{"run", "--engine", r.Engine, "--edition", r.Edition, "--jobs", strconv.Itoa(r.Jobs), "--json", file}
	for _, id := range r.Checks {
		args = append(args, "--only", id)
	}
	run := exec.CommandContext(ctx, filepath.Join(b.dir, filepath.Base(suiteMain)), append(append(args, "--"), b.Adapter(p)...)...)
	run.Cancel, run.WaitDelay = func() error { return run.Process.Signal(os.Interrupt) }, cleanupTime
	// A failed check is a result here, so the report counts and the status does not.
	said, runErr := run.CombinedOutput()
	result, err := report.Read(file)
	if err != nil {
		return nil, fmt.Errorf("the run on the %s engine gave no report (%w): %s", r.Engine, cmp.Or(runErr, err), strings.TrimSpace(string(said)))
	}
	return result.Checks, nil
}
