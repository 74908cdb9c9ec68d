package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/proctree"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Run starts this binary again as a worker, and waits for its result. When ctx
// ends the worker drops the check and cleans up.
func Run(ctx context.Context, job Job) Result {
	result, err := run(ctx, job)
	if err != nil {
		proctree.Kill(0, fmt.Sprintf("%s-%d-", job.Config.Run, job.Number))
		return Result{Check: report.Check{Outcome: report.Error, Reason: "the check's process failed: " + err.Error()}}
	}
	return result
}

func run(ctx context.Context, job Job) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, job.Config.Scaled(checkWait)+2*cleanupWait)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return Result{}, err
	}
	results, resultsEnd, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer results.Close()
	defer resultsEnd.Close()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, argument)
	cmd.Stderr, cmd.ExtraFiles = &stderr, []*os.File{resultsEnd}
	// Ctrl-C goes to the parent alone, which ends the workers in order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	cmd.Cancel, cmd.WaitDelay = stdin.Close, cleanupWait
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	resultsEnd.Close()

	var result Result
	if err = json.NewEncoder(stdin).Encode(job); err == nil {
		err = json.NewDecoder(results).Decode(&result)
	}
	stdin.Close()
	if waitErr := cmd.Wait(); waitErr != nil {
		return Result{}, fmt.Errorf("%w: %.2000s", waitErr, strings.TrimSpace(stderr.String()))
	}
	return result, err
}
