package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
)

const (
	// sweepRounds is low because each round uses up its orphans.
	sweepRounds = 3
	// orphanAge is just past the lowest threshold, which shortLifetime selects.
	orphanAge     = 125 * time.Second
	shortLifetime = "TERMINAL_LIFETIME_SECONDS=60"
)

// orphanage holds each subject's homes with orphans, one for each round.
type orphanage struct {
	homes map[string][]home
	ripe  time.Time
}

// plant leaves exited containers of other tasks in the profile.
func (b *bench) plant(ctx context.Context, p profile, count int) error {
	group, planting := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.NumCPU())
	for n := range count {
		group.Go(func() error {
			_, err := b.docker.Run(planting, slices.Concat([]string{"run", "--network=none"},
				dockercli.Labels(string(p), fmt.Sprint("orphan-", n)), []string{b.image, "true"})...)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("planting orphans: %w", err)
	}
	ids, err := b.docker.IDs(ctx, p.filter(), "status=exited")
	if err == nil && len(ids) != count {
		return fmt.Errorf("%d of %d orphans have exited", len(ids), count)
	}
	return err
}

func (b *bench) plantForSweeps(ctx context.Context) (orphanage, error) {
	rounds, homes := min(b.rounds, sweepRounds), map[string][]home{}
	slog.InfoContext(ctx, "planting", "orphans", rounds*len(b.subjects)*b.orphans)
	err := interleave(rounds, b.subjects, func(s subject, _ int) error {
		h, err := b.newHome(ctx, s)
		if err != nil {
			return err
		}
		homes[s.name] = append(homes[s.name], h)
		return b.plant(ctx, h.profile, b.orphans)
	})
	return orphanage{homes, time.Now().Add(orphanAge)}, err
}

// sweepRow times a first open until it has settled, as no request only sweeps.
// The same again, with the orphans gone, shows the open's share.
func (b *bench) sweepRow(ctx context.Context, o orphanage) error {
	slog.InfoContext(ctx, "letting the orphans age", "left", max(0, time.Until(o.ripe)).Round(time.Second))
	select {
	case <-time.After(time.Until(o.ripe)):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	lines := []*line{newLine(fmt.Sprintf("Open and sweep %d orphans", b.orphans)), newLine("Open and sweep none")}
	err := interleave(min(b.rounds, sweepRounds), b.subjects, func(s subject, round int) error {
		for _, l := range lines {
			if err := b.openAndSweep(ctx, s, o.homes[s.name][round], l); err != nil {
				return err
			}
		}
		return nil
	})
	return b.results.keep(err, lines, fasterThanHermes(lines[0], 7))
}

func (b *bench) openAndSweep(ctx context.Context, s subject, h home, l *line) error {
	return b.with(ctx, s, h.profile, func(ctx context.Context, session session) error {
		if err := session.load(ctx); err != nil {
			return err
		}
		if err := l.time(s.name, func() error {
			if err := session.open(ctx); err != nil {
				return err
			}
			return session.sweep(ctx)
		}); err != nil {
			return err
		}
		// Before the exit, which could finish what the timed part had not.
		return b.checkKept(ctx, h)
	}, shortLifetime)
}

// crowdRow times the reference's lookup and sweep among few containers, many,
// and few again, so that a machine whose speed drifts favours neither.
func (b *bench) crowdRow(ctx context.Context) error {
	h, err := b.newHome(ctx, b.subjects[0])
	few, many := b.orphans, scale*b.orphans
	lookups, sweeps := map[int]*line{}, map[int]*line{}
	for _, size := range []int{few, many} {
		lookups[size] = newLine(fmt.Sprintf("Lookup among %d containers", size))
		sweeps[size] = newLine(fmt.Sprintf("Reap %d containers", size))
	}
	for _, size := range []int{few, many, few} {
		if err == nil {
			err = b.crowd(ctx, h, size, lookups[size], sweeps[size])
		}
	}
	return b.results.keep(err, []*line{lookups[few], lookups[many], sweeps[few], sweeps[many]},
		scales(lookups[few], lookups[many]), scales(sweeps[few], sweeps[many]))
}

func (b *bench) crowd(ctx context.Context, h home, size int, lookup, sweep *line) error {
	slog.InfoContext(ctx, "planting", "orphans", size)
	if err := b.plant(ctx, h.profile, size); err != nil {
		return err
	}
	for range b.rounds {
		// With its memory of the container, the reference would list nothing.
		if err := os.RemoveAll(filepath.Join(b.home(h.profile), ".sandbox-state")); err != nil {
			return err
		}
		if err := b.with(ctx, b.subjects[0], h.profile, func(ctx context.Context, s session) error {
			return lookup.time(reference, func() error { return s.open(ctx) })
		}, noReaper); err != nil {
			return err
		}
	}
	env, err := b.environ(h.profile)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, b.sandbox, "reap", "--older-than", "0")
	cmd.Env = env
	var output []byte
	if err := sweep.time(reference, func() (err error) { output, err = cmd.CombinedOutput(); return err }); err != nil {
		return fmt.Errorf("reap: %w: %s", err, output[max(0, len(output)-2000):])
	}
	return b.checkKept(ctx, h)
}
