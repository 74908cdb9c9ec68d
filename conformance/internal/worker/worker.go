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

// Job is one check to run, or several that share an agent.
type Job struct {
	Config harness.Config
	Checks []string
	// Listed is what they were expanded by, if they are open-world checks.
	Listed *spec.Inventory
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
	Took  time.Duration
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
		results, err := work(job, checks, abandoned)
		if err == nil {
			err = json.NewEncoder(out).Encode(results)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// find returns the job's checks.
func (job Job) find(catalogue []spec.Check) (checks []spec.Check, err error) {
	for _, c := range catalogue {
		if c.OpenWorld() && job.Listed != nil {
			catalogue = append(slices.Clip(catalogue), c.Expand(job.Listed)...)
		}
	}
	for _, id := range job.Checks {
		i := slices.IndexFunc(catalogue, func(c spec.Check) bool { return c.ID == id })
		if i < 0 {
			return nil, fmt.Errorf("there is no check %q", id)
		}
		checks = append(checks, catalogue[i])
	}
	return checks, nil
}

func work(job Job, catalogue []spec.Check, abandoned <-chan struct{}) (results []Result, err error) {
	checks, err := job.find(catalogue)
	if err != nil {
		return nil, err
	}
	h, err := harness.New(job.Config, job.Number, checks[0].Needs)
	if err != nil {
		return nil, fmt.Errorf("preparing the check: %w", err)
	}

	finished := make(chan map[string]types.SpecReport, 1)
	go func() { finished <- runSpecs(job, checks, h) }()
	var reports map[string]types.SpecReport
	select {
	case reports = <-finished:
	case <-abandoned:
	}

	h.Stop()
	for _, c := range checks {
		ran, ended := reports[c.ID]
		if !ended {
			ran.State = types.SpecStateInterrupted
		}
		result := judge(ran, h)
		result.Steps, result.Took = stepsOf(ran, h), ran.RunTime
		results = append(results, result)
	}
	if c := &results[0].Check; job.KeepDir != "" && c.Outcome != report.Pass && !c.Outcome.Skipped() {
		if err := h.Keep(job.KeepDir); err != nil {
			c.Stderr += "\nkeeping the check's folder: " + err.Error()
		}
		c.Kept = job.KeepDir
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupWait)
	defer cancel()
	h.Remove(ctx)
	return results, nil
}

// quietT stands in for testing.T. The spec's report has all that it would be told.
type quietT struct{}

func (quietT) Fail() {}

func runSpecs(job Job, checks []spec.Check, h *harness.Harness) map[string]types.SpecReport {
	// This drops the last job's specs, and those that a user's test binary registered at import.
	globals.Reset()
	gomega.RegisterFailHandler(ginkgo.Fail)
	if len(checks) == 1 {
		checks[0].Register(h)
	} else {
		spec.RegisterTogether(h, checks)
	}
	reports := map[string]types.SpecReport{}
	ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) { reports[r.LeafNodeText] = r })

	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.RandomSeed, suite.FailOnEmpty, suite.Timeout = job.Seed, true, job.Config.Scaled(checkWait)
	ginkgo.RunSpecs(quietT{}, "hermes-conformance", suite, reporter)
	return reports
}
