package revisions

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/survey"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Sides are the revisions that Diff compares.
type Sides struct {
	// Base may end in "...", for its merge base with Head. An empty Head is the work tree.
	Base, Head string
	// All runs every check on both, and compares what no contract covers.
	All bool
}

// comparison is the state of a diff.
type comparison struct {
	*workspace
	report.Diff
	// base has the head's edition. asItWas is the same revision with its own, for All.
	head, base, asItWas *runner.Run
}

// Diff judges the head, and then the base on whatever could be a regression.
// It returns a result together with any failure to clean up.
func Diff(ctx context.Context, o Options, sides Sides) (d *report.Diff, err error) {
	began := time.Now()
	w, err := openWorkspace(ctx, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = w.close(ctx, err) }()
	c := &comparison{workspace: w, Diff: report.Diff{All: sides.All}}
	c.Base.Revision, c.Head.Revision = sides.Base, sides.Head
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	var judged []report.Check
	for _, batch := range batches(c.head.Checks, o.Run.FailFast) {
		ran, err := c.compare(ctx, batch)
		if err != nil {
			return nil, err
		}
		if judged = append(judged, ran...); len(c.Of(report.Regressed)) > 0 {
			break
		}
	}
	c.doubtIfBlind(judged)
	stopped := len(judged) < len(c.head.Checks)
	if shard := o.Run.Shard; c.All && !stopped && (shard == nil || shard.Index == 1) {
		if err := c.upgrade(ctx); err != nil {
			return nil, err
		}
	}
	c.head.Header.Started = began
	c.Run = c.head.Report(judged)
	c.Run.Implementation, c.Run.StoppedEarly = c.Head.Implementation, stopped
	return &c.Diff, nil
}

// batches has the checks all together, or area by area for a run that may stop early.
func batches(checks []spec.Check, byArea bool) (all [][]spec.Check) {
	for i, c := range checks {
		if i == 0 || byArea && c.Area != checks[i-1].Area {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], c)
	}
	return all
}

func (c *comparison) blameHead(err error) error {
	return blame(err, strings.TrimSpace("the head "+c.Head.Revision), "Mend it, or name another --head.")
}

func (c *comparison) blameBase(err error) error {
	return blame(err, "the base "+c.Base.Revision, "Name another --base, or judge the head alone with run.")
}

// open readies both sides, so that a base that is of no use shows before the long run.
func (c *comparison) open(ctx context.Context) error {
	tip, err := c.Resolve(ctx, cmp.Or(c.Head.Revision, "HEAD"))
	if err != nil {
		return err
	}
	name, wantsMergeBase := strings.CutSuffix(c.Base.Revision, "...")
	base, err := c.Resolve(ctx, name)
	if err == nil && wantsMergeBase {
		base, err = c.MergeBase(ctx, base, tip)
	}
	if err != nil {
		return err
	}
	c.Diverged = c.Repo.Diverged(ctx, base, tip)

	head := tip
	if c.Head.Revision == "" {
		head = ""
	}
	o, err := c.checkOut(ctx, head, "head")
	if err == nil {
		c.head, err = c.prepare(ctx, o)
	}
	if err != nil {
		return c.blameHead(err)
	}
	c.Head.Implementation, c.Head.Edition = c.head.Header.Implementation, c.head.Header.Edition
	c.Head.Implementation.Commit = tip
	return c.blameBase(c.openBase(ctx, base))
}

func (c *comparison) openBase(ctx context.Context, hash string) error {
	o, err := c.checkOut(ctx, hash, "base")
	if err != nil {
		return err
	}
	o.Baseline, o.Shard, o.Log, o.MayLack = "", nil, nil, true
	o.MostlyFailing = !c.All
	judgedAsHead := o
	judgedAsHead.Edition = c.Head.Edition
	if c.base, err = c.prepare(ctx, judgedAsHead); err != nil {
		return err
	}
	if c.asItWas = c.base; c.All {
		o.Only, o.Skip = nil, nil // They may match nothing in its edition.
		if c.asItWas, err = c.prepare(ctx, o); err != nil {
			return err
		}
	}
	c.Base.Implementation, c.Base.Edition = c.asItWas.Header.Implementation, c.asItWas.Header.Edition
	c.Base.Implementation.Commit = hash
	return nil
}

// round judges checks on the head, and then on the base those that it has and that are wanted.
func (c *comparison) round(ctx context.Context, suffix string, checks []spec.Check, wanted func(report.Check) bool) (head, base results, err error) {
	if head, err = c.judge(ctx, c.head, "the head"+suffix, checks); err != nil {
		return nil, nil, c.blameHead(err)
	}
	// A base that cannot list its settings or routes answers for all of them with that one result.
	standIn := map[string]string{}
	for id, ran := range head {
		if wanted(ran) {
			standIn[id] = id
			if slices.ContainsFunc(c.base.Checks, func(check spec.Check) bool { return check.ID == ran.Contract && check.OpenWorld() }) {
				standIn[id] = ran.Contract
			}
		}
	}
	needed := slices.Collect(maps.Values(standIn))
	base, err = c.judge(ctx, c.base, "the base"+suffix, where(c.base.Checks, func(id string) bool { return slices.Contains(needed, id) }))
	for id, other := range standIn {
		if ran, judged := base[other]; judged {
			base[id] = ran
		}
	}
	return head, base, c.blameBase(err)
}

// compare adds the changes among these checks, and returns the head's results.
func (c *comparison) compare(ctx context.Context, checks []spec.Check) (judged []report.Check, err error) {
	head, base, err := c.round(ctx, "", checks, func(ran report.Check) bool {
		return c.All || !passed(ran) && ran.Outcome != report.KnownFailure
	})
	if err != nil {
		return nil, err
	}
	doubtful := slices.DeleteFunc(slices.Clone(checks), func(check spec.Check) bool {
		kind := classify(base[check.ID], head[check.ID], check.In(c.Base.Edition))
		return kind == "" || kind == report.Failing
	})
	setAside(doubtful, head, base)
	headAgain, baseAgain, err := c.round(ctx, " again", doubtful, func(report.Check) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, check := range checks {
		id, promised := check.ID, check.In(c.Base.Edition)
		change := report.Change{Base: base[id], Head: head[id], Kind: classify(base[id], head[id], promised)}
		again := classify(baseAgain[id], headAgain[id], promised)
		switch {
		case headAgain[id].ID == "" || again == change.Kind:
		case change.Kind == report.Undecided && again == report.Failing:
			change = report.Change{Base: baseAgain[id], Head: headAgain[id], Kind: again}
		case change.Kind == report.Undecided && again == report.Regressed:
			// It has failed twice on the head, but passed only once on the base.
			third, err := c.judge(ctx, c.base, "", []spec.Check{check})
			if err != nil {
				return nil, c.blameBase(err)
			}
			if passed(third[id]) {
				change = report.Change{Base: third[id], Head: headAgain[id], Kind: again}
			}
		default:
			change.Kind = report.Flaky
		}
		if !promised {
			change.From = check.From
		}
		if judged = append(judged, change.Head); change.Kind != "" {
			c.Changes = append(c.Changes, change)
		}
	}
	return judged, nil
}

// setAside frees the names of the folders that --keep left, for a second round.
func setAside(checks []spec.Check, sides ...results) {
	for _, side := range sides {
		for _, check := range checks {
			if c := side[check.ID]; c.Kept != "" && os.Rename(c.Kept, c.Kept+".first") == nil {
				c.Kept += ".first"
				side[c.ID] = c
			}
		}
	}
}

// classify says what one result from each side suggests, or "" for nothing of
// note. promised says whether the base's own edition has the check.
func classify(base, head report.Check, promised bool) report.Kind {
	baseUnjudged := base.Outcome == report.Error || base.Outcome == report.Fail && base.Stage == report.StageSetup && base.BlockedBy == ""
	switch {
	case passed(head) && (base.Outcome == report.Fail || base.Outcome == report.Unsupported || base.Outcome == report.Error):
		return report.Fixed
	case passed(head), head.Outcome.Skipped() && !passed(base):
		return ""
	case head.Outcome == report.KnownFailure:
		return report.Failing
	case head.Outcome == report.NeedsDocker:
		return report.Undecided
	case passed(base), base.ID == "":
		return report.Regressed
	case head.Outcome == report.Error, broken(head) && baseUnjudged && promised:
		return report.Undecided
	}
	return report.Failing
}

// doubtIfBlind withholds the verdict of a run in which no check reached its promise.
func (c *comparison) doubtIfBlind(judged []report.Check) {
	if slices.ContainsFunc(judged, func(ran report.Check) bool { return !ran.Outcome.Skipped() && !ran.Unreached() }) {
		return
	}
	for i, change := range c.Changes {
		if change.Kind == report.Failing {
			c.Changes[i].Kind = report.Undecided
		}
	}
}

// upgrade adds the checks that only the base's edition has, and what no contract covers.
func (c *comparison) upgrade(ctx context.Context) error {
	everyEdition := c.Options.Run
	everyEdition.Edition = ""
	chosen, err := runner.Select(everyEdition)
	if err != nil {
		return err
	}
	ended := where(c.asItWas.Checks, func(id string) bool {
		return slices.ContainsFunc(chosen, func(check spec.Check) bool { return check.ID == id && !check.In(c.Head.Edition) })
	})
	base, err := c.judge(ctx, c.asItWas, "the base by its own edition", ended)
	if err != nil {
		return c.blameBase(err)
	}
	ended = where(ended, func(id string) bool { return base[id].Outcome != report.NotApplicable })
	head, err := c.judge(ctx, c.head, "the head by the base's edition", ended)
	if err != nil {
		return c.blameHead(err)
	}
	for _, id := range slices.Sorted(maps.Keys(head)) {
		c.Changes = append(c.Changes, report.Change{Kind: report.Ended, Base: base[id], Head: head[id].WithoutBaseline()})
	}
	c.Topics = survey.Compare(ctx, c.asItWas.Subject(), c.head.Subject())
	return ctx.Err()
}
