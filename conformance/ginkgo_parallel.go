package conformance

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/onsi/ginkgo/v2"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// describeInParallel serves "ginkgo -p". Each process prepares a run of its own
// at its first check, and saves its results in a folder that all share. name
// tells this Describe from the suite's others.
func describeInParallel(o Options, r *runner.Run, name string) {
	suite, _ := ginkgo.GinkgoConfiguration()
	key := sha256.Sum256(fmt.Append(nil, suite.ParallelHost, suite.RandomSeed, os.Getppid(), name))
	shared := filepath.Join(os.TempDir(), fmt.Sprintf("hermes-conformance-results-%x", key[:8]))

	ginkgo.Describe("", func() {
		var once sync.Once
		var prepared error
		ginkgo.BeforeEach(func(ctx ginkgo.SpecContext) {
			once.Do(func() { prepared = errors.Join(os.MkdirAll(shared, 0o700), os.Chmod(shared, 0o700), r.Prepare(ctx)) })
			must(prepared)
		})
		describeChecks(r, func(ctx context.Context, checks []spec.Check) ([]report.Check, error) {
			results, err := judgeNow(r)(ctx, checks)
			for _, c := range results {
				encoded, unfit := json.Marshal(c)
				err = errors.Join(err, unfit, os.WriteFile(filepath.Join(shared, c.ID), encoded, 0o600))
			}
			return results, err
		})
	})

	// No node of a container runs at the end of each process. But a Serial spec comes
	// after the other processes have exited, and is reported even when out of focus.
	ginkgo.Describe("the run as a whole", ginkgo.Serial, func() {
		ginkgo.It("passes the gate", func() {})
		ginkgo.ReportAfterEach(func(ctx ginkgo.SpecContext, _ ginkgo.SpecReport) {
			must(errors.Join(r.Close(ctx), gather(ctx, o, r.Header, shared)))
		})
	})
}

// gather concludes from the shared results, if any check began. Preparing a new
// run also removes what those of the other processes have left.
func gather(ctx context.Context, o Options, first report.Report, shared string) (err error) {
	if _, err := os.Stat(shared); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	defer os.RemoveAll(shared)
	r, err := o.plan(ginkgo.GinkgoWriter)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close(ctx)) }()
	if err := r.Prepare(ctx); err != nil {
		return err
	}
	var results []report.Check
	for _, check := range r.Checks {
		encoded, err := os.ReadFile(filepath.Join(shared, check.ID))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var c report.Check
		if err := errors.Join(err, json.Unmarshal(encoded, &c)); err != nil {
			return err
		}
		results = append(results, c)
	}
	r.Header.Started = first.Started
	return o.concludeSpecs(r, results)
}
