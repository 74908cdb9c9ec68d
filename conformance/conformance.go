// Package conformance runs the contracts against an adapter from a Go test or a
// Ginkgo suite.
//
// The checks run in copies of the test binary, which also plays the docker
// command. So TestMain must call [Main] first:
//
//	func TestMain(m *testing.M) {
//		conformance.Main()
//		os.Exit(m.Run())
//	}
//
//	func TestConformance(t *testing.T) {
//		conformance.Test(t, conformance.Options{Command: []string{"./my-adapter"}})
//	}
package conformance

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy/relay"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/worker"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Options are those of "hermes-conformance run". One of Command and Hermes is
// required, and every other zero value means the default.
type Options struct {
	// Command starts the adapter.
	Command []string
	// Hermes is a Python checkout to judge in its place, and Python its interpreter.
	Hermes, Python string
	// Engine is "fake", the default, or "docker".
	Engine string
	// Level is "core" or "hardened", the default, which includes core.
	Level string
	// Edition is the Hermes release whose promises are judged, such as "0.18.1",
	// "0.18" or "latest". The default is the one that the adapter names.
	Edition string
	// Revision leaves out the checks that later revisions of the suite added.
	Revision int
	// Only and Skip are globs over the ids of checks, contracts and areas.
	Only, Skip []string
	// Require names areas that the adapter must declare, and RequireFeature
	// optional features.
	Require, RequireFeature []string
	// Shard is "I/N", to run every Nth check from the Ith on.
	Shard string
	// Seed orders the checks. The default is random.
	Seed int64
	// Baseline is a file of known failures.
	Baseline string
	// Env adds variables to the adapter's environment, as NAME or NAME=VALUE.
	Env []string
	// Image is the test image, and WorkDir the parent of the checks' folders.
	Image, WorkDir string
	// Keep leaves the home, journal and logs of each failed check.
	Keep bool
	// FailFast ends Test at the first check that fails the gate.
	FailFast bool
	// NoSharing starts every agent anew: none serves several checks, and none is forked.
	NoSharing bool
	// Jobs is the number of checks that run at once, unless Ginkgo runs in parallel.
	Jobs int
	// TimeoutScale multiplies the suite's own waits, but no contract's bound.
	TimeoutScale float64
	// JSON, JUnit, HTML and Markdown are files for the reports.
	JSON, JUnit, HTML, Markdown string
}

// catalogue is nil until Main has been called. Without that call, each copy of a
// test binary would run all its tests again, and so start further copies without end.
var catalogue atomic.Pointer[[]spec.Check]

// Main takes over the process, and never returns, if it is a copy that the
// suite started. Otherwise it returns at once.
func Main() { MainWith() }

// MainWith is [Main] for a program with contracts of its own. [Test] and
// [Describe] then filter, baseline and report them like the built-in ones.
func MainWith(contracts ...func(*spec.Suite)) {
	relay.Main(os.Args)
	worker.Main(contracts...)
	catalogue.Store(new(spec.Catalogue(contracts...)))
}

func (o Options) plan(log io.Writer) (*runner.Run, error) {
	checks := catalogue.Load()
	if checks == nil {
		return nil, errors.New("call conformance.Main() first in TestMain: the checks run in copies of " + os.Args[0])
	}
	var shard *report.Shard
	var err error
	if o.Shard != "" {
		shard, err = runner.ParseShard(o.Shard)
	}
	options := runner.Options{
		Command: o.Command, Hermes: o.Hermes, Python: o.Python, Engine: o.Engine, Level: o.Level,
		Only: o.Only, Skip: o.Skip, Require: o.Require, Baseline: o.Baseline, Env: o.Env,
		Image: o.Image, WorkDir: o.WorkDir, Keep: o.Keep, Jobs: o.Jobs, TimeoutScale: o.TimeoutScale,
		Edition: o.Edition, Revision: o.Revision, RequireFeature: o.RequireFeature, Shard: shard, Seed: o.Seed, FailFast: o.FailFast,
		NoSharing: o.NoSharing, Catalogue: *checks, Added: (*checks)[len(spec.Catalogue()):],
		Version: runner.Version(""), Log: log,
	}
	if err := errors.Join(err, o.files().Check(options.Inputs()...)); err != nil {
		return nil, err
	}
	return runner.New(options)
}

func (o Options) files() render.Files {
	return render.Files{JSON: o.JSON, JUnit: o.JUnit, HTML: o.HTML, Markdown: o.Markdown}
}

// failure returns the text of a check that fails the gate, or "".
func failure(r *report.Report, c report.Check) string {
	var text strings.Builder
	if r.Status(c) != report.StatusPass {
		render.Failure(&text, c)
	}
	return text.String()
}

// skipReason returns why a check that passes the gate was not a pass, or "".
func skipReason(c report.Check) string {
	if c.Outcome == report.Pass {
		return ""
	}
	return strings.TrimSuffix(string(c.Outcome)+": "+c.Reason, ": ")
}

// conclude writes the report, and returns what fails the gate beside the checks.
func (o Options) conclude(r *report.Report) error {
	err := o.files().Write(r)
	for _, objection := range r.Objections() {
		err = errors.Join(err, errors.New(objection))
	}
	return err
}
