// Package worker runs checks in processes of their own, one at a time in each.
// Ginkgo runs one spec at a time in a process, and a crash then stays with its check.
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
	// resultFD carries each Result, since Ginkgo writes to stdout.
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
	// Steps are the texts of the spec's By calls.
	Steps []string
	// Fatal, if set, is why the whole run must stop.
	Fatal string
}

// Main does the jobs on stdin and exits, if the process was started as a worker.
// Otherwise it returns. more are a fork's own contracts.
func Main(more ...func(*spec.Suite)) {
	if len(os.Args) != 2 || os.Args[1] != argument {
		return
	}
	syscall.CloseOnExec(resultFD)
	if err := serve(spec.Catalogue(more...), os.Stdin, os.NewFile(resultFD, "results")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(report.StatusError)
	}
	os.Exit(0)
}

func serve(checks []spec.Check, in io.Reader, out io.Writer) error {
	// The end of stdin means that the run is over or interrupted, or its process killed.
	jobs, abandoned := make(chan Job), make(chan struct{})
	go func() {
		defer close(jobs)
		defer close(abandoned)
		for decoder := json.NewDecoder(in); ; {
			var job Job
			if decoder.Decode(&job) != nil {
				return
			}
			jobs <- job
		}
	}()
	for job := range jobs {
		result, err := work(job, checks, abandoned)
		if err == nil {
			err = json.NewEncoder(out).Encode(result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func work(job Job, checks []spec.Check, abandoned <-chan struct{}) (Result, error) {
	index := slices.IndexFunc(checks, func(c spec.Check) bool { return c.ID == job.Check })
	if index < 0 {
		return Result{}, fmt.Errorf("there is no check %q", job.Check)
	}
	h, err := harness.New(job.Config, job.Number, checks[index].Needs)
	if err != nil {
		return Result{}, fmt.Errorf("preparing the check: %w", err)
	}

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
	result.Steps = stepsOf(ran, h)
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
	// This drops the last check, and the specs that a user's test binary registered at import.
	globals.Reset()
	gomega.RegisterFailHandler(ginkgo.Fail)
	check.Register(h)
	ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) { ran = r })

	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.RandomSeed, suite.FailOnEmpty, suite.Timeout = job.Seed, true, job.Config.Scaled(checkWait)
	ginkgo.RunSpecs(quietT{}, "hermes-conformance", suite, reporter)
	return ran
}
