package spec

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
)

// sharing says that the checks only read what the others of that name read: one
// agent with the same settings and one open, or one dashboard and one login.
func (c Contract) sharing(name string) Contract {
	c.template.Shares = name
	return c
}

// RegisterTogether is [Check.Register] for checks with the same [Check.Shares],
// which then start their agent only once. A pass counts as usual. A failure does
// not, and the check must be run alone: it may only mean that it cannot share.
func RegisterTogether(h Harness, checks []Check) {
	s := &scene{seen: map[string]any{}, asked: map[string]string{}}
	s.counter, _ = h.(actCounter)
	for _, c := range checks {
		It(c.ID, func(ctx SpecContext) {
			if reason := s.try(ctx, h, c.body); reason != "" {
				Fail(reason)
			}
		})
	}
}

// actCounter is a harness that counts what was done to its agents, engine and issuer.
type actCounter interface{ Acts() int }

// scene is a world that outlasts a check. Only the steps given to [once] may
// change it. After any other change it is spoiled, and no check passes in it.
type scene struct {
	world   *World
	counter actCounter
	// seen holds what each step gave, and asked how each exclusive one was asked for.
	seen  map[string]any
	asked map[string]string
	// taken are the exclusive steps of the present check.
	taken map[string]bool
	// acts is the count after the last step, and building is set during one.
	acts     int
	building bool
	spoiled  string
}

// try returns why a check did not pass in the scene, or "".
func (s *scene) try(ctx context.Context, h Harness, body func(*World)) string {
	if s.counter == nil {
		return "the harness cannot tell whether a check only reads"
	}
	if s.spoiled != "" {
		return "an earlier check " + s.spoiled
	}
	t, end := beginTrial()
	defer end()
	if s.world == nil {
		s.world = newWorld(ctx, h, t)
		s.world.scene = s
	}
	w := s.world
	w.ctx, w.trial, w.presumed, s.taken = ctx, t, nil, map[string]bool{}
	failure := attempt(func() {
		body(w)
		w.finish()
	})
	s.audit()
	switch {
	case s.spoiled != "":
		return "it " + s.spoiled
	case failure != nil:
		return failure.String()
	}
	return ""
}

func (s *scene) audit() {
	if s.spoiled == "" && s.counter.Acts() != s.acts {
		s.spoiled = "acted on an agent, the engine or the issuer"
	}
}

// changes notes a change that the harness cannot see.
func (w *World) changes(what string) {
	if s := w.scene; s != nil && !s.building {
		s.spoiled = what
	}
}

// once takes a step, unless an earlier check of the scene has. Outside a scene,
// and within another step, it always does.
func once[T any](w *World, name string, take func() T) T {
	s := w.scene
	if s == nil || s.building {
		return take()
	}
	if _, seen := s.seen[name]; !seen {
		if s.audit(); s.spoiled != "" {
			Fail("it " + s.spoiled)
		}
		s.building, s.spoiled = true, "failed in a step that all share"
		defer func() { s.building = false }()
		s.seen[name] = take()
		s.acts, s.spoiled = s.counter.Acts(), ""
	}
	return s.seen[name].(T)
}

// exclusive is [once] for a step of which a scene has one, such as its agent.
// A check that asks for a second, or for another kind, cannot share.
func exclusive[T any](w *World, name, kind string, take func() T) T {
	if s := w.scene; s != nil && !s.building {
		if first, asked := s.asked[name]; s.taken[name] || asked && first != kind {
			s.spoiled = "asked for another " + name
			Fail("it " + s.spoiled)
		}
		s.asked[name], s.taken[name] = kind, true
	}
	return once(w, name, take)
}
