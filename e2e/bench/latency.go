package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// commandsPerRound follow one that is not timed.
const commandsPerRound = 10

// home is a profile whose task has one running container.
type home struct {
	profile   profile
	container string
}

// firstResult times a new process from its start to its first command's result.
func (b *bench) firstResult(ctx context.Context, s subject, p profile, settings ...string) (took time.Duration, err error) {
	began := time.Now()
	err = b.with(ctx, s, p, func(ctx context.Context, session session) error {
		err := b.ready(ctx, session)
		took = time.Since(began)
		return err
	}, settings...)
	return took, err
}

func (b *bench) ready(ctx context.Context, s session) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	return echo(ctx, s, b.image)
}

// soleContainer returns the profile's container, and fails unless there is just one.
func (b *bench) soleContainer(ctx context.Context, p profile) (string, error) {
	ids, err := b.docker.IDs(ctx, p.filter())
	if err != nil {
		return "", err
	} else if len(ids) != 1 {
		return "", fmt.Errorf("the profile has %d containers where it should have one", len(ids))
	}
	return ids[0], nil
}

// newHome has the subject make its own container, and sweep nothing.
func (b *bench) newHome(ctx context.Context, s subject) (h home, err error) {
	h.profile = newProfile()
	if _, err = b.firstResult(ctx, s, h.profile, noReaper); err == nil {
		h.container, err = b.soleContainer(ctx, h.profile)
	}
	return h, err
}

// checkKept fails unless the home's container is the only one in its profile.
func (b *bench) checkKept(ctx context.Context, h home) error {
	id, err := b.soleContainer(ctx, h.profile)
	if err == nil && id != h.container {
		return fmt.Errorf("container %s was replaced by %s", h.container, id)
	}
	return err
}

// atHome interleaves turns on a running container of each subject's own.
func (b *bench) atHome(ctx context.Context, subjects []subject, turn func(subject, home) error) error {
	homes := map[string]home{}
	if err := interleave(1, subjects, func(s subject, _ int) (err error) {
		homes[s.name], err = b.newHome(ctx, s)
		return err
	}); err != nil {
		return err
	}
	return interleave(b.rounds, subjects, func(s subject, _ int) error {
		if err := turn(s, homes[s.name]); err != nil {
			return err
		}
		return b.checkKept(ctx, homes[s.name])
	})
}

func (b *bench) commandRow(ctx context.Context) error {
	l := newLine("One command on an open sandbox")
	err := b.atHome(ctx, b.subjects, func(s subject, h home) error {
		return b.with(ctx, s, h.profile, func(ctx context.Context, session session) error {
			err := errors.Join(b.ready(ctx, session), session.sweep(ctx))
			for n := 0; n < commandsPerRound && err == nil; n++ {
				err = l.time(s.name, func() error { return echo(ctx, session, b.image) })
			}
			return err
		})
	})
	return b.results.keep(err, []*line{l}, fasterThanHermes(l, 30))
}

func (b *bench) warmRow(ctx context.Context) error {
	l := newLine("Start to first result, container running")
	err := b.atHome(ctx, b.subjects, func(s subject, h home) error {
		took, err := b.firstResult(ctx, s, h.profile)
		l.add(s.name, took)
		return err
	})
	return b.results.keep(err, []*line{l}, fasterThanHermes(l, 5))
}

func (b *bench) coldRow(ctx context.Context) error {
	l := newLine("Start to first result, no container yet")
	err := interleave(b.rounds, b.subjects, func(s subject, _ int) error {
		took, err := b.coldStart(ctx, s)
		l.add(s.name, took)
		return err
	})
	return b.results.keep(err, []*line{l}, fasterThanHermes(l, 1.8))
}

func (b *bench) coldStart(ctx context.Context, s subject) (time.Duration, error) {
	p := newProfile()
	took, err := b.firstResult(ctx, s, p)
	if err == nil {
		_, err = b.soleContainer(ctx, p)
	}
	if err != nil {
		return 0, err
	}
	return took, b.remove(ctx, p.filter())
}

// parallelRow times a process's first burst, so both sizes start with one shell.
func (b *bench) parallelRow(ctx context.Context) error {
	sizes := []int{b.parallel, scale * b.parallel}
	var lines []*line
	for _, size := range sizes {
		lines = append(lines, newLine(fmt.Sprintf("%d parallel commands", size)))
	}
	err := b.atHome(ctx, b.subjects[:1], func(s subject, h home) error {
		for n, size := range sizes {
			if err := b.with(ctx, s, h.profile, func(ctx context.Context, session session) error {
				if err := b.ready(ctx, session); err != nil {
					return err
				}
				return lines[n].time(s.name, func() error { return b.burst(ctx, session, size) })
			}, noReaper); err != nil {
				return err
			}
		}
		return nil
	})
	return b.results.keep(err, lines, scales(lines[0], lines[1]))
}

func (b *bench) burst(ctx context.Context, s session, size int) error {
	var group errgroup.Group
	for range size {
		group.Go(func() error { return echo(ctx, s, b.image) })
	}
	return group.Wait()
}
