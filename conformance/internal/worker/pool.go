package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/proctree"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Pool starts workers as they are needed. The zero value works, and must be closed.
type Pool struct {
	mu   sync.Mutex
	idle []*process
}

// Run gives the job to a worker, and waits for the result of each check. When ctx
// ends the worker drops the job and cleans up.
func (p *Pool) Run(ctx context.Context, job Job) []Result {
	results, err := p.run(ctx, job)
	if err != nil {
		proctree.Kill(0, fmt.Sprintf("%s-%d-", job.Config.Run, job.Number))
		return slices.Repeat([]Result{{Check: report.Check{Outcome: report.Error, Reason: "the check's process failed: " + err.Error()}}}, len(job.Checks))
	}
	return results
}

func (p *Pool) run(ctx context.Context, job Job) ([]Result, error) {
	w, err := p.take()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, job.Config.Scaled(checkWait)+2*cleanupWait)
	defer cancel()
	keep := context.AfterFunc(ctx, w.dismiss)

	var results []Result
	if err = json.NewEncoder(w.jobs).Encode(job); err == nil {
		err = json.NewDecoder(w.results).Decode(&results)
	}
	// A check that did not pass may have left its spec running.
	if keep() && err == nil && !slices.ContainsFunc(results, func(r Result) bool { return r.Check.Outcome != report.Pass }) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
		return results, nil
	}
	return results, cmp.Or(w.end(), err)
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start()
	}
	w := p.idle[0]
	p.idle = p.idle[1:]
	return w, nil
}

// Close ends the workers. No job may be running.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		_ = w.end() // Its results are in.
	}
	p.idle = nil
}

// process is this binary, started again as a worker.
type process struct {
	cmd     *exec.Cmd
	jobs    io.WriteCloser
	results *os.File
	stderr  bytes.Buffer
	// dismiss ends its stdin, and kills it if it is slow to clean up.
	dismiss context.CancelFunc
}

func start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	results, resultsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer resultsEnd.Close()

	life, dismiss := context.WithCancel(context.Background())
	w := &process{cmd: exec.CommandContext(life, self, argument), results: results, dismiss: dismiss}
	w.cmd.Stderr, w.cmd.ExtraFiles = &w.stderr, []*os.File{resultsEnd}
	// Ctrl-C goes to the parent alone, which ends the workers in order.
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if w.jobs, err = w.cmd.StdinPipe(); err == nil {
		w.cmd.Cancel, w.cmd.WaitDelay = w.jobs.Close, cleanupWait
		err = w.cmd.Start()
	}
	if err != nil {
		dismiss()
		results.Close()
		return nil, err
	}
	return w, nil
}

func (w *process) end() error {
	defer w.results.Close()
	w.dismiss()
	if err := w.cmd.Wait(); !w.cmd.ProcessState.Success() {
		return fmt.Errorf("%w: %.2000s", err, strings.TrimSpace(w.stderr.String()))
	}
	return nil
}
