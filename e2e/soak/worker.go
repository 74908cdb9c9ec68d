package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/adapter"
)

const (
	agents = 16
	tasks  = 4
	// meanLife is how long an agent that is not steady lives, on average.
	meanLife = 20 * time.Second
)

var errStuck = errors.New("no answer")

// role is what one of the agents does for the whole run.
type role struct {
	task   string
	optOut bool
	steady bool // It is never killed, and its usage is sampled.
	holds  bool // It never closes, which could release what it leaks.
}

// roleOf gives each task three persist-mode agents and one that opts out.
func roleOf(agent int) role {
	return role{task: taskName(agent % tasks), optOut: agent >= agents-tasks, steady: agent < 3 || agent == agents-1, holds: agent < 2}
}

func taskName(n int) string { return "task-" + strconv.Itoa(n) }

// worker drives one agent at a time, and replaces it when it ends.
type worker struct {
	*soak
	role
	number int
	random *rand.Rand
	serial atomic.Int64

	agent     *agent
	killed    atomic.Bool // By the soak.
	gone      atomic.Bool
	open      bool
	container string
}

func (w *worker) run(ctx context.Context) error {
	for ctx.Err() == nil && time.Now().Before(w.end) {
		env := append(w.environ(), "TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES="+strconv.FormatBool(!w.optOut))
		agent, err := startAgent(env, w.log)
		if err != nil {
			return err
		}
		w.agent, w.open = agent, false
		w.killed.Store(false)
		w.gone.Store(false)
		w.live(ctx)
	}
	return nil
}

// live works until the agent is killed, which can happen in any step, or exits.
func (w *worker) live(ctx context.Context) {
	until := w.end
	life, fate := time.Duration(w.random.ExpFloat64()*float64(meanLife)), w.random.IntN(5)
	var killer sync.WaitGroup
	alive, end := context.WithCancel(ctx)
	if death := time.Now().Add(life); !w.steady && death.Before(w.end) {
		if fate == 0 {
			until = death
		} else {
			killer.Go(func() { w.killAfter(alive, life, fate == 1) })
		}
	}
	for step := 1; ctx.Err() == nil && !w.gone.Load() && time.Now().Before(until); step++ {
		w.step(ctx)
		if w.steady && step%5 == 0 {
			w.sample()
		}
		pause(ctx, time.Duration(w.random.IntN(200))*time.Millisecond)
	}
	end()
	killer.Wait()
	w.request(ctx, "exit", func(ctx context.Context) error {
		if err := w.agent.exit(ctx); !w.killed.Load() {
			return err
		}
		return nil
	})
}

// killAfter kills the agent, with its docker children or without.
func (w *worker) killAfter(ctx context.Context, life time.Duration, children bool) {
	if !pause(ctx, life) {
		return
	}
	w.killed.Store(true)
	if children {
		w.agent.KillGroup()
	} else {
		_ = w.agent.Signal(syscall.SIGKILL)
	}
	w.ledger.count(kills)
}

// request reports whether call succeeded. It may fail only if the soak killed
// the agent or the daemon was away meanwhile, and may never hang or crash.
func (w *worker) request(ctx context.Context, what string, call func(context.Context) error) bool {
	began := time.Now()
	limited, cancel := context.WithTimeoutCause(ctx, w.stuck, errStuck)
	defer cancel()
	err := call(limited)
	if err == nil || ctx.Err() != nil {
		return err == nil
	}
	ended := errors.Is(err, adapter.ErrEnded)
	if ended {
		w.gone.Store(true)
	}
	culprit := fmt.Sprintf("%s %s (%s)", began.Format("15:04:05.000"), w.newID(), what)
	switch {
	case errors.Is(err, errStuck):
		w.ledger.violate(stuck, culprit, "%v in %s", err, w.stuck)
		w.killed.Store(true)
		w.agent.KillGroup()
	case w.killed.Load() || !ended && w.ledger.outageSince(began):
		w.ledger.count(interrupted)
	default:
		w.ledger.violate(failed, culprit, "%v", err)
	}
	return false
}

func (w *worker) sample() {
	ask := byte(askUsage)
	if w.sabotage {
		ask = askLeak
	}
	u, err := w.agent.usage(ask, w.stuck)
	if err != nil {
		w.ledger.violate(failed, w.newID(), "%v", err)
		return
	}
	w.ledger.update(func() { w.ledger.usage[w.number] = append(w.ledger.usage[w.number], u) })
}

// newID returns a word that is used once in the run.
func (w *worker) newID() string { return fmt.Sprintf("a%d-%d", w.number, w.serial.Add(1)) }

// pause reports whether the whole time passed.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
