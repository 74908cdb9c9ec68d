package revisions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// maxSkips is how many commits in a row may be beyond judging before the search gives up.
const maxSkips = 50

// search is the state of a bisection.
type search struct {
	*workspace
	out  io.Writer
	good []string
	bad  string
	// watched pass on the first good commit and fail on the first bad one, as in symptoms.
	watched  []spec.Check
	symptoms results
	// evidence are the failures of bad.
	evidence []report.Check
}

// Bisect finds the first commit after good at which a check fails that good
// passes and bad fails. It writes each step, and last a line that begins with
// that commit's hash.
func Bisect(ctx context.Context, out io.Writer, o Options, good, bad string) (err error) {
	w, err := openWorkspace(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = w.close(ctx, err) }()
	s := &search{workspace: w, out: out, good: []string{""}}
	if s.good[0], err = w.Resolve(ctx, good); err != nil {
		return err
	}
	if s.bad, err = w.Resolve(ctx, bad); err != nil {
		return err
	}
	if _, err := w.Suspects(ctx, s.bad, s.good); err != nil {
		return err
	}
	if s.good[0] == s.bad || !w.Precedes(ctx, s.good[0], s.bad) {
		return fmt.Errorf("--good %s is no ancestor of --bad %s\nName an earlier commit, such as their git merge-base", good, bad)
	}
	if err := s.judgeGood(ctx); err != nil {
		return blame(err, "--good "+good, "Name another good commit.")
	}
	if err := s.judgeBad(ctx); err != nil {
		return blame(err, "--bad "+bad, "Name another bad commit.")
	}
	return s.narrow(ctx)
}

func (s *search) open(ctx context.Context, hash string) (*runner.Run, error) {
	if err := s.closeRuns(ctx); err != nil {
		return nil, err
	}
	o, err := s.checkOut(ctx, hash, "commit")
	if err != nil {
		return nil, err
	}
	return s.prepare(ctx, o)
}

func (s *search) judgeGood(ctx context.Context) error {
	r, err := s.open(ctx, s.good[0])
	if err != nil {
		return err
	}
	s.Run.Edition, s.Run.Log, s.Run.MayLack = r.Header.Edition, nil, true
	ran, err := s.judge(ctx, r, "the good commit", r.Checks)
	if err != nil {
		return err
	}
	if s.watched = where(r.Checks, func(id string) bool { return passed(ran[id]) }); len(s.watched) == 0 {
		render.Failure(s.out, ran[r.Checks[0].ID])
		return errors.New("none of the chosen checks passes on the good commit\nName an earlier --good, or other checks")
	}
	return nil
}

func (s *search) judgeBad(ctx context.Context) error {
	r, err := s.open(ctx, s.bad)
	if err != nil {
		return err
	}
	for _, title := range []string{"the bad commit", "the bad commit again"} {
		if s.symptoms, err = s.judge(ctx, r, title, s.watched); err != nil {
			return err
		}
		s.watched = where(s.watched, func(id string) bool { return !passed(s.symptoms[id]) })
	}
	if len(s.watched) == 0 {
		return errors.New("no check that passes on the good commit fails twice on the bad one\n" +
			"Name a later --bad. For changes that are not committed, use diff")
	}
	s.evidence = s.matching(s.symptoms)
	fmt.Fprintf(s.out, "Looking for the commit that broke %s, by the edition %s.\n", render.Some(runner.IDs(s.watched)), s.Run.Edition)
	return nil
}

// matching returns the failures that make a commit bad. One that came before the
// promise may be any accident, so it counts only if the bad commit had the same.
func (s *search) matching(ran results) (failures []report.Check) {
	symptom := func(c report.Check) string {
		if c.Stage == report.StageControl {
			return string(c.Stage) + c.BlockedBy
		}
		return string(c.Outcome) + report.Generic(c.Got+c.Reason)
	}
	for _, watched := range s.watched {
		c, present := ran[watched.ID]
		if present && !passed(c) && (broken(c) || symptom(c) == symptom(s.symptoms[c.ID])) {
			failures = append(failures, c)
		}
	}
	return failures
}

// try returns the failures of a bad commit, none for a good one, or why it is unjudgeable.
func (s *search) try(ctx context.Context, hash string) ([]report.Check, error) {
	r, err := s.open(ctx, hash)
	if err != nil {
		return nil, err
	}
	first, err := s.judge(ctx, r, "", s.watched)
	if err != nil {
		return nil, err
	}
	failing := where(s.watched, func(id string) bool { return !passed(first[id]) })
	if len(failing) == 0 {
		return nil, nil
	}
	suspect := s.matching(first)
	if len(suspect) == 0 {
		return nil, unjudgeable{fmt.Errorf("%s: %s", failing[0].ID, render.Gist(first[failing[0].ID]))}
	}
	again, err := s.judge(ctx, r, "", where(failing, func(id string) bool {
		return slices.ContainsFunc(suspect, func(c report.Check) bool { return c.ID == id })
	}))
	if failures := s.matching(again); err != nil || len(failures) > 0 {
		return failures, err
	}
	return nil, unjudgeable{fmt.Errorf("%s is flaky here", suspect[0].ID)}
}

func (s *search) narrow(ctx context.Context) error {
	tried := map[string]bool{s.bad: true}
	for skips := 0; ; {
		suspects, err := s.Suspects(ctx, s.bad, s.good)
		if err != nil {
			return err
		}
		untried := slices.DeleteFunc(slices.Clone(suspects), func(hash string) bool { return tried[hash] })
		if len(untried) == 0 || skips == maxSkips {
			return s.conclude(ctx, suspects)
		}
		// The neighbours of a broken commit are mostly broken too, so each skip jumps elsewhere.
		_, jump := math.Modf(float64(skips) * math.Phi)
		hash := untried[int(jump*jump*float64(len(untried)))]
		tried[hash] = true
		fmt.Fprintf(s.out, "%d commits left (steps: about %d). %.12s ", len(suspects), bits.Len(uint(len(untried))), hash)
		failures, err := s.try(ctx, hash)
		_, skipped := errors.AsType[unjudgeable](err)
		switch {
		case err != nil && (!skipped || ctx.Err() != nil):
			fmt.Fprintln(s.out)
			return err
		case skipped:
			fmt.Fprintf(s.out, "cannot be judged: %s\n", render.Line(err.Error()))
			skips++
		case len(failures) > 0:
			fmt.Fprintln(s.out, "is bad.")
			s.bad, s.evidence, skips = hash, failures, 0
		default:
			fmt.Fprintln(s.out, "is good.")
			s.good, skips = append(s.good, hash), 0
		}
	}
}

func (s *search) conclude(ctx context.Context, suspects []string) error {
	fmt.Fprintln(s.out)
	render.Failure(s.out, s.evidence[0])
	if len(suspects) == 1 {
		var ids []string
		for _, c := range s.evidence {
			ids = append(ids, c.ID)
		}
		fmt.Fprintf(s.out, "\nIt breaks %s.\n%s is the first bad commit: %s\n", render.Some(ids), s.bad, render.Line(s.Subject(ctx, s.bad)))
		return nil
	}
	var list strings.Builder
	for _, hash := range suspects[:min(len(suspects), 20)] {
		fmt.Fprintf(&list, "  %s %s\n", hash, render.Line(s.Subject(ctx, hash)))
	}
	return fmt.Errorf("the first bad commit is one of %d, which could not be told apart; among them:\n%s"+
		"Read those commits, or give a --build that mends what keeps them from being judged", len(suspects), &list)
}
