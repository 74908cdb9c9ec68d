// Package worker runs one check in a process of its own. Ginkgo runs one suite
// per process, and a process each also keeps a crash from spreading.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

const (
	// argument, as a process's only one, makes it a worker.
	argument = "-hermes-conformance-worker"
	// resultFD carries the Result, since Ginkgo writes to stdout.
	resultFD = 3
	// checkWait ends a check whose steps are each in time but never stop.
	checkWait   = 6 * time.Minute
	cleanupWait = time.Minute
)

// Job is one check to run.
type Job struct {
	Config harness.Config
	Check  string
	// Number is unique in the run, and above 0.
	Number int
	Seed   int64
	// KeepDir, if set, gets the folder of a check that does not pass.
	KeepDir string
}

// Result is the verdict. Its Check has only the fields that running can fill.
type Result struct {
	Check report.Check
	// Fatal, if set, is why the whole run must stop.
	Fatal string
}

// Main does the job on stdin and exits, if the process was started as a worker.
// Otherwise it returns.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != argument {
		return
	}
	syscall.CloseOnExec(resultFD)
	result, err := work(os.Stdin)
	if err == nil {
		err = json.NewEncoder(os.NewFile(resultFD, "result")).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(report.StatusError)
	}
	os.Exit(0)
}

func work(in io.Reader) (Result, error) {
	var job Job
	if err := json.NewDecoder(in).Decode(&job); err != nil {
		return Result{}, fmt.Errorf("reading the job: %w", err)
	}
	checks := spec.Checks()
	index := slices.IndexFunc(checks, func(c spec.Check) bool { return c.ID == job.Check })
	if index < 0 {
		return Result{}, fmt.Errorf("there is no check %q", job.Check)
	}
	h, err := harness.New(job.Config, job.Number, checks[index].Needs)
	if err != nil {
		return Result{}, fmt.Errorf("preparing the check: %w", err)
	}

	// The end of stdin means that the run was interrupted, or its process killed.
	abandoned := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, in)
		close(abandoned)
	}()
	finished := make(chan types.SpecReport, 1)
	go func() { finished <- runSpec(job, checks[index], h) }()
	var ran types.SpecReport
	select {
	case ran = <-finished:
	case <-abandoned:
		ran.State = types.SpecStateInterrupted
	}

	h.Stop()
	result := judge(ran, h)
	if outcome := result.Check.Outcome; job.KeepDir != "" && outcome != report.Pass && !outcome.Skipped() {
		if err := h.Keep(job.KeepDir); err != nil {
			result.Check.Stderr += "\nkeeping the check's folder: " + err.Error()
		}
		result.Check.Kept = job.KeepDir
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupWait)
	defer cancel()
	h.Remove(ctx)
	return result, nil
}

// quietT stands in for testing.T. The spec's report has all that it would be told.
type quietT struct{}

func (quietT) Fail() {}

func runSpec(job Job, check spec.Check, h *harness.Harness) (ran types.SpecReport) {
	// In a user's test binary, their own specs were registered at import.
	globals.Reset()
	gomega.RegisterFailHandler(ginkgo.Fail)
	check.Register(h)
	ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) { ran = r })

	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.RandomSeed, suite.FailOnEmpty, suite.Timeout = job.Seed, true, job.Config.Scaled(checkWait)
	ginkgo.RunSpecs(quietT{}, "hermes-conformance", suite, reporter)
	return ran
}
