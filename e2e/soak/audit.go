package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// orphanLimit is how long a killed owner's container may take to stop. One whose
// owner died just as it started waits 30 s for that owner.
const orphanLimit = 45 * time.Second

// audit takes stock when every agent has ended.
func (s *soak) audit(ctx context.Context) error {
	slog.InfoContext(ctx, "taking stock")
	if s.sabotage {
		if err := s.commitSabotage(ctx); err != nil {
			return fmt.Errorf("sabotaging the run: %w", err)
		}
	}
	if err := s.auditContainers(ctx); err != nil {
		return err
	}
	for n := range tasks {
		if err := s.auditFiles(ctx, taskName(n)); err != nil {
			return err
		}
	}
	return nil
}

func (s *soak) list(ctx context.Context) (listing []container, err error) {
	out, err := s.daemon.Run(ctx, "ps", "--all", "--format", `{{.ID}},{{.Label "hermes-task-id"}},{{.State}},{{.Label "hermes-private"}}`)
	for line := range strings.FieldsSeq(out) {
		fields := strings.Split(line, ",")
		if len(fields) != 4 {
			return nil, fmt.Errorf("reading the listing %q", line)
		}
		listing = append(listing, container{id: fields[0], task: fields[1], state: fields[2], optOut: fields[3] == "1"})
	}
	return listing, err
}

func (s *soak) auditContainers(ctx context.Context) error {
	runs := func(c container) bool { return c.optOut && c.state == "running" }
	listing, err := s.list(ctx)
	s.ledger.checkLeaks(listing, false)
	for limit := time.Now().Add(orphanLimit); slices.ContainsFunc(listing, runs) && time.Now().Before(limit) && pause(ctx, time.Second); {
		listing, err = s.list(ctx)
	}
	if err != nil {
		return err
	}
	s.ledger.census(listing)
	// The sweep must not take a task's files before they are checked.
	for _, id := range s.ledger.persisted {
		_, _ = s.daemon.Run(ctx, "start", id) // If it has gone, its files count as lost.
	}
	if err := s.sweep(ctx); err != nil {
		s.ledger.violate(failed, "the last sweep", "%v", err)
	}
	listing, err = s.list(ctx)
	s.ledger.checkLeaks(listing, true)
	return err
}

// sweep is the reference's own, as it would be once the orphans had aged.
func (s *soak) sweep(ctx context.Context) error {
	cfg, err := config.Load(config.Options{Home: s.home, Environ: s.environ()})
	if err != nil {
		return err
	}
	manager := sandbox.New(cfg, sandbox.Options{Runner: soakCLI{s.daemon.Environ()}})
	defer manager.Shutdown()
	_, err = manager.Reap(ctx, sandbox.ReapOptions{OlderThan: time.Nanosecond})
	return err
}

// auditFiles reads with plain docker, so it does not take the sandbox's word.
func (s *soak) auditFiles(ctx context.Context, task string) error {
	script := fmt.Sprintf(`shopt -s nullglob; for f in {%s,%s}/files/*; do read -r line <"$f"; echo "$f:$line"; done`, boundDir, layerDir)
	found, err := s.daemon.Run(ctx, "exec", s.ledger.persisted[task], "bash", "-c", script)
	if err != nil {
		s.ledger.violate(failed, "reading the files of "+task, "%v", err)
	}
	s.ledger.checkFiles(task, found)
	began, err := os.ReadFile(s.onHost(task, journal))
	if err != nil && len(s.ledger.files[task]) > 0 {
		s.ledger.violate(lost, "the journal of "+task, "%v", err)
	}
	s.ledger.checkJournal(string(began))
	return context.Cause(ctx)
}

// onHost returns where a file in the task's bound folder is kept.
func (s *soak) onHost(task, file string) string {
	return filepath.Join(s.home, "sandboxes", "docker", task, file)
}

// soakCLI is a sandbox.Runner that can reach only the private daemon.
type soakCLI struct{ environ []string }

func (c soakCLI) Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = slices.Concat(c.environ, env), stdin, stdout, stderr
	err := cmd.Run()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
