package tap

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

type trap struct {
	spec.Fault
	arrivals atomic.Int64
	released chan struct{}
	once     sync.Once
}

func (t *trap) Arrivals() int { return int(t.arrivals.Load()) }

func (t *trap) Release() { t.once.Do(func() { close(t.released) }) }

func (t *trap) catches(call spec.Call) bool {
	select {
	case <-t.released:
		return false
	default:
		return t.Verb == call.Verb && (t.Container == "" || t.Container == call.Container) && (!t.Sandboxes || !call.Probe)
	}
}

// Inject puts a fault in force.
func (t *Tap) Inject(f spec.Fault) spec.Trap {
	set := &trap{Fault: f, released: make(chan struct{})}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traps = append(t.traps, set)
	return set
}

func (t *Tap) applyFaults(x *exchange) {
	t.mu.Lock()
	traps := t.traps
	t.mu.Unlock()
	for _, trap := range traps {
		if !trap.catches(x.entry.Call) {
			continue
		}
		trap.arrivals.Add(1)
		if trap.Fail != "" {
			x.refuse(http.StatusInternalServerError, "%s", trap.Fail)
			return
		}
		var due <-chan time.Time
		if !trap.Hold {
			due = time.After(trap.Delay)
		}
		select {
		case <-due:
		case <-trap.released:
		case <-t.life.Done():
			x.refuse(http.StatusServiceUnavailable, "held until the check ended")
			return
		}
	}
}
