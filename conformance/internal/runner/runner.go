// Package runner plans a run, hands its checks to workers, and makes the report.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/baseline"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/fixtures"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/worker"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Run is a run that is ready for its checks. It must be closed.
type Run struct {
	// Checks are those chosen, in the order of the catalogue. Prepare narrows
	// them to those of this edition, adapter and shard.
	Checks []spec.Check
	// Header is the report without its checks.
	Header report.Report

	options   Options
	baseline  *baseline.File
	daemon    *dockerapi.Daemon
	fixtures  *fixtures.Set
	handshake protocol.Handshake
	workers   worker.Pool
	numbers   atomic.Int64
	chatter   chatter
	forks     forkServer
}

// Step is one part of getting ready. Do says what it found.
type Step struct {
	Name string
	Do   func(context.Context) (found string, err error)
}

// New checks the options and plans the run. It changes nothing outside the process.
func New(o Options) (*Run, error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	chosen, err := Select(o)
	if err != nil {
		return nil, err
	}
	r := &Run{options: o, Checks: chosen, Header: report.Report{
		Format: report.Format, Seed: o.Seed, Started: time.Now(),
		Suite: report.Suite{
			Software: report.Software{Name: "hermes-conformance", Version: o.Version},
			Revision: spec.Revision, Added: IDs(o.Added),
		},
		Engine: report.Engine{Software: report.Software{Name: o.Engine, Version: o.Version}},
		Selection: report.Selection{
			Level: o.Level, Only: o.Only, Skip: o.Skip, Require: o.Require, Shard: o.Shard,
			Revision: o.Revision, RequireFeature: o.RequireFeature,
		},
	}}
	if o.Baseline != "" {
		r.baseline, err = baseline.Load(o.Baseline)
	}
	return r, err
}

// Prepare takes all the Steps.
func (r *Run) Prepare(ctx context.Context) error {
	for _, step := range r.Steps() {
		_, err := step.Do(ctx)
		if ctx.Err() != nil {
			return errInterrupted
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	errInterrupted = errors.New("interrupted")
	errFailFast    = errors.New("a check failed")
)

// Steps returns what must succeed, in order, before the first check.
func (r *Run) Steps() []Step {
	folders, adapter := Step{"work folder", r.openFixtures}, Step{"adapter", r.shakeHands}
	if r.options.Engine == Fake {
		return []Step{folders, adapter}
	}
	return []Step{
		{"daemon", r.findDaemon},
		{"docker CLI", func(context.Context) (string, error) { return r.daemon.DescribeCLI() }},
		folders,
		{"test image", func(ctx context.Context) (string, error) {
			return r.fixtures.Config.Image, r.fixtures.Images(ctx, r.options.Log)
		}},
		{"bind mount", func(ctx context.Context) (string, error) {
			return "the daemon sees the work folder", r.fixtures.TryMount(ctx)
		}},
		adapter,
	}
}

// AreaSteps follow Steps. Each tries one check of a declared area, to learn
// whether the adapter can work there. A contract that it breaks is no error.
func (r *Run) AreaSteps() (steps []Step) {
	for _, area := range r.handshake.Areas {
		i := slices.IndexFunc(r.Checks, func(c spec.Check) bool {
			return c.Area == area && c.Needs.Patience == 0 && skipped(c, r.handshake, r.options.Engine).Outcome == ""
		})
		steps = append(steps, Step{area, func(ctx context.Context) (string, error) {
			if i < 0 {
				return "not tried: no check of it runs on this engine and in this edition", nil
			}
			c, err := r.Check(ctx, r.Checks[i])
			if c.Outcome == report.Error {
				err = fmt.Errorf("%s: %s", c.ID, c.Reason)
			}
			return fmt.Sprintf("can be judged (%s: %s)", c.ID, c.Outcome), err
		}})
	}
	return steps
}

func (r *Run) findDaemon(ctx context.Context) (found string, err error) {
	if r.daemon, err = dockerapi.Find(ctx); err != nil {
		return "", err
	}
	r.Header.Engine.Product, r.Header.Engine.Version = r.daemon.Product, r.daemon.Version
	return r.daemon.Product + " " + r.daemon.Version + " at " + r.daemon.Address.Host, nil
}

func (r *Run) openFixtures(ctx context.Context) (found string, err error) {
	o := r.options
	if r.fixtures, err = fixtures.Open(ctx, fixtures.Options{Daemon: r.daemon, Image: o.Image, WorkDir: o.WorkDir, Log: o.Log}); err != nil {
		return "", err
	}
	return filepath.Dir(r.fixtures.Config.WorkDir), nil
}

func (r *Run) shakeHands(ctx context.Context) (found string, err error) {
	o, config := r.options, &r.fixtures.Config
	config.TimeoutScale, config.Edition = o.TimeoutScale, o.Edition
	if config.Env, config.Secrets, err = parseEnv(o.Env); err != nil {
		return "", err
	}
	if o.Hermes == "" {
		config.Command, err = absoluteCommand(o.Command)
	} else {
		var env map[string]string
		config.Command, env, err = hermes.Install(ctx, o.Hermes, o.Python, config.SocketDir)
		if err == nil {
			maps.Copy(env, config.Env)
			config.Env = env
		}
	}
	if err != nil {
		return "", err
	}
	if r.handshake, err = harness.Preflight(ctx, *config); err != nil {
		return "", err
	}
	r.handshake.Areas = append(r.handshake.Areas, addedAreas(o.Added)...)
	config.Features = declaredFeatures(r.handshake)
	r.expand(ctx, r.Subject().List)
	if err := r.plan(); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s %s shakes hands, stays within DOCKER_HOST, and gets the edition %s",
		r.handshake.Name, r.handshake.Version, r.Header.Edition), nil
}

// plan applies the handshake and the shard.
func (r *Run) plan() (err error) {
	h, o := r.handshake, r.options
	r.Header.Implementation = report.Implementation{
		Software: report.Software{Name: h.Name, Version: h.Version},
		Commit:   h.Commit, Areas: h.Areas, Features: declaredFeatures(h), Handshake: h,
	}
	if o.Edition, r.Header.EditionNote, err = chooseEdition(o.Edition, h.Edition); err != nil {
		return err
	}
	r.Header.Edition, r.Header.Suite.Catalogue = o.Edition, owed(o.inScope(), h)
	if note := r.Header.EditionNote; note != "" {
		fmt.Fprintf(o.Log, "Judging by %s: %s.\n", o.Edition, strings.Trim(strconv.Quote(note), `"`))
	}
	chosen, err := Select(o)
	if err != nil {
		return err
	}
	for _, notice := range o.outOfScope() {
		fmt.Fprintln(o.Log, notice)
	}
	planned := withDeclaredWays(chosen, h)
	r.Header.Selection.Planned, r.Checks = len(planned), shareOf(planned, o.Shard)
	if len(planned) == 0 && !o.MayLack {
		return errors.New(`the chosen checks are all about ways to close that the handshake's "close_ways" lacks`)
	}
	return nil
}

// Report returns the report of these results.
func (r *Run) Report(results []report.Check) *report.Report {
	done := r.Header
	done.Checks, done.Seconds = results, time.Since(done.Started).Round(time.Millisecond).Seconds()
	for i, c := range results {
		results[i].Stderr = r.chatter.sift(c)
	}
	done.Problems = r.baseline.Problems(&done, IDs(r.options.Catalogue))
	return &done
}

// Close removes all that the run made.
func (r *Run) Close(ctx context.Context) error {
	r.workers.Close()
	r.forks.close()
	if r.fixtures == nil {
		return nil
	}
	return r.fixtures.Close(ctx)
}
